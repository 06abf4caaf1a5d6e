"""Findings from an earlier JSON report, brought into a fresh audit's."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from sentry.findings import Finding, Location, Severity, Site, Step, Subject, Tier
from sentry.results import Proof, Report, Result, digest_of
from sentry.rules.engine.locate import subject
from sentry.solidity.program.project import Program
from sentry.support.errors import UsageError

_LARGEST = 200 * 2**20


class _Saved(BaseModel):
    rule: str
    severity: Severity
    tier: Tier
    rank: float
    message: str
    location: Location
    label: str
    fingerprint: str
    evidence: list[Step]
    fix: str
    origin: Literal["static", "model"]
    suppression: object = None


class _Document(BaseModel):
    version: Literal[1]
    findings: list[_Saved]
    digests: dict[str, str] = {}


def with_saved(report: Report, path: str) -> tuple[Report, list[Result]]:
    """The report, with the saved findings that it lacked, and those of its results that are to be proven."""
    document = _read(path)
    fresh = {_key(result.finding): result for result in report.results}
    program = Program(report.sources, report.project)
    results, chosen = list(report.results), []
    for saved in document.findings:
        file = saved.location.path
        if saved.suppression or file not in report.files or saved.rule not in report.rules:
            continue
        result = fresh.get((saved.location, saved.rule, saved.fingerprint))
        if file in document.digests and document.digests[file] != digest_of(report.sources, file):
            raise UsageError(f"{file} has changed since the audit in {path}; audit it again")
        if result is None and saved.origin == "static":
            gone = Proof(False, "the audit no longer finds it")
            results.append(Result(_rebuilt(program, saved)._replace(tier=Tier.LEAD), proof=gone))
        elif result is None:
            results.append(result := Result(_rebuilt(program, saved)))
        if result and not result.suppression:
            chosen.append(result)
    return report._replace(results=results), chosen


def _read(path: str) -> _Document:
    try:
        if Path(path).stat().st_size > _LARGEST:
            raise UsageError(f"--from {path}: larger than the limit of {_LARGEST // 2**20} MB")
        return _Document.model_validate_json(Path(path).read_bytes())
    except OSError as error:
        raise UsageError(f"--from {path}: {error.strerror}") from None
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "the file"
        raise UsageError(f"--from {path}: not a report of `audit --format json` ({where}: {first['msg']})") from None


def _key(finding: Finding) -> tuple[Location, str, str]:
    return finding.location, finding.rule, finding.fingerprint


def _rebuilt(program: Program, saved: _Saved) -> Finding:
    place, file = saved.location, program.file(saved.location.path)
    functions = file.all_functions if file else []
    subjects = (subject(function, function.contract) for function in functions)
    holder = next((s for s in subjects if s.location.line <= place.line <= s.location.end_line), Subject("", "", place))
    return Finding(
        saved.rule,
        saved.severity,
        saved.tier,
        saved.rank,
        saved.message,
        saved.label,
        (Site(place, saved.fingerprint),),
        tuple(step for step in saved.evidence if step.location.path in program.own_files),
        saved.fix,
        holder,
        origin=saved.origin,
    )
