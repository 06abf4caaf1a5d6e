"""The JSON report. docs/report.schema.json describes it."""

import json

from sentry import __version__
from sentry.findings import Finding, Location, Problem
from sentry.reports.behaviour import outline_changes, verdict_members
from sentry.reports.wording import problem_fix
from sentry.results import Ignore, Proof, Report, Result, Review, digest_of
from sentry.workspace.tree import is_contract

VERSION = 1


def render_json(report: Report, indent: int | None = 2) -> str:
    # A digest of a short file such as .env could confirm a guess at what it holds.
    contracts = sorted({result.path for result in report.results if is_contract(result.path)})
    document = {
        "version": VERSION,
        "tool": {"name": "sol-sentry", "version": __version__},
        "mode": report.mode,
        "review": report.review and review_members(report.review),
        "base": report.base,
        "files": report.files,
        "digests": {path: digest_of(report.sources, path) for path in contracts},
        "findings": [_result(result) for result in report.results],
        "fixed": [_finding(finding) for finding in report.fixed],
        "hidden_leads": report.hidden_leads,
        "problems": list(map(_problem, report.problems)),
        "unused_ignores": [_ignore(ignore) for ignore in report.unused_ignores],
        "added_ignores": [_ignore(ignore) for ignore in report.added_ignores],
    }
    if report.not_judged:
        document["not_judged"] = [_problem(each) | {"fix": problem_fix(each)} for each in report.not_judged]
    if report.notes:
        document["notes"] = report.notes
    if report.undecided:
        document["undecided"] = {"findings": len(report.undecided), "packages": report.missing_packages}
    if report.verdicts:
        document["behaviour"] = [verdict_members(each) for each in report.verdicts]
    if differences := outline_changes(report.verdicts):
        document["differences"] = differences
    if report.new_leads:
        document["new_leads"] = len(report.new_leads)
    return json.dumps(document, indent=indent) + "\n"


def review_members(review: Review) -> dict[str, object]:
    members = review._asdict() | {"unreviewed": [each._asdict() for each in review.unreviewed]}
    del members["transcripts"]
    return members


def _result(result: Result) -> dict[str, object]:
    suppression = result.suppression and result.suppression._asdict()
    verdict = result.verdict and result.verdict._asdict()
    members: dict[str, object] = {"state": result.state, "suppression": suppression, "verdict": verdict}
    if result.new_entries:
        members["new_entries"] = result.new_entries
    return _finding(result.finding) | members | {"proof": result.proof and _proof(result.proof)}


def _proof(proof: Proof) -> dict[str, object]:
    return {
        "status": proof.status,
        "reason": proof.reason,
        "author": proof.author or None,
        "test": {"path": proof.test_path, "source": proof.test} if proof.test else None,
        "patch": proof.patch and {"summary": proof.patch.summary, "diff": proof.diff},
        "runs": [execution._asdict() for execution in proof.executions],
        "transcript": proof.transcript,
        "seconds": proof.seconds,
        "fixture": proof.fixture or None,
        "printed": list(proof.printed),
        "poses": list(proof.poses),
        "notes": list(proof.notes),
    }


def _finding(finding: Finding) -> dict[str, object]:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "tier": finding.tier,
        "rank": finding.rank,
        "message": finding.message,
        "contract": finding.subject.contract,
        "function": finding.subject.function,
        "location": _location(finding.location),
        "label": finding.label,
        "fingerprint": finding.fingerprint,
        "sites": [{"location": _location(site.location), "fingerprint": site.fingerprint} for site in finding.sites],
        "evidence": [{"location": _location(step.location), "label": step.label} for step in finding.evidence],
        "fix": finding.fix,
        "origin": finding.origin,
        "rejected": finding.rejected,
        **({"table": finding.table} if finding.table else {}),
        **({"removed": [quote._asdict() for quote in finding.removed]} if finding.removed else {}),
        **({"reaches": finding.reaches} if finding.reaches else {}),
    } | ({"lead_reason": finding.lead_reason} if finding.lead_reason else {})


def _location(location: Location) -> dict[str, object]:
    return location._asdict()


def _problem(problem: Problem) -> dict[str, object]:
    members = {"kind": problem.kind, "path": problem.path, "line": problem.line, "message": problem.message}
    return {**members, **({"accepted": problem.accepted} if problem.accepted else {})}


def _ignore(ignore: Ignore) -> dict[str, object]:
    return {"path": ignore.path, "line": ignore.line, "rules": ignore.names, "reason": ignore.reason}
