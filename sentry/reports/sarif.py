"""SARIF 2.1.0, shaped for GitHub's code scanning."""

import json
import os
import re
from collections import Counter
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

import attr
import sarif_om as om

from sentry import __version__
from sentry.findings import Location, Severity, Tier
from sentry.reports.json_report import review_members
from sentry.reports.wording import (
    acceptance,
    not_judged_text,
    problem_text,
    proof_text,
    reach_text,
    removed_lines,
    table_lines,
    undecided_text,
    unreviewed_text,
    unused_text,
    verdict_text,
)
from sentry.results import Patch, Proof, Report, Result
from sentry.rules.catalogue import KINDS
from sentry.rules.skills import description_of, skill_of
from sentry.support.terminal import printable

TOOL = "sol-sentry"
# GitHub's API gives an alert's message and not its hash, so the message tells which of the two hashes it has.
HASHED_ELSEWHERE = "sol-sentry fingerprint: "
_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_LEVELS = {Severity.HIGH: "error", Severity.MEDIUM: "warning", Severity.LOW: "note"}
_SCORES = {Severity.HIGH: "8.0", Severity.MEDIUM: "5.5", Severity.LOW: "2.0"}
_STATES = {"new": "new", "existing": "unchanged", None: None}
_MAX_DESCRIPTION = 1000
_MAX_PLACES = 100


def render_sarif(report: Report, category: str | None = None) -> str:
    return _serialised(_run(report, category))


def render_upload(
    report: Report, category: str, leaves_hash: Callable[[Result], bool] = lambda _: False, pull: int | None = None
) -> str:
    """`for_code_scanning`'s report as GitHub needs it. `leaves_hash` picks the results that upload-sarif is to hash."""
    run = _run(report, category)
    # GitHub rejects an unsuccessful execution whole. The notifications still say what was not read.
    run.invocations[0].execution_successful = True
    for rule in run.tool.driver.rules:
        # GitHub shows a rule's score for all of its alerts, and each alert's own level only if there is no score.
        severities = {result.finding.severity for result in report.results if result.finding.rule == rule.id}
        if len(severities) == 1:
            rule.properties["security-severity"] = _SCORES[severities.pop()]
        elif severities:
            del rule.properties["security-severity"]
    for result, written in zip(report.results, run.results, strict=True):
        if result.finding.is_regression:
            # GitHub applies a dismissal to every branch with the same hash.
            written.partial_fingerprints["primaryLocationLineHash"] = (
                f"{pull}-" + written.partial_fingerprints["primaryLocationLineHash"]
            )
        elif leaves_hash(result):
            del written.partial_fingerprints["primaryLocationLineHash"]
            written.message.text += f"\n\n{HASHED_ELSEWHERE}{result.finding.fingerprint}"
    return _serialised(run)


def _serialised(run: Any) -> str:
    return json.dumps(_plain(om.SarifLog([run], "2.1.0", schema_uri=_SCHEMA)), indent=1) + "\n"


def _run(report: Report, category: str | None) -> Any:
    rules = sorted({*report.rules, *(result.finding.rule for result in report.results)})
    occurrences: Counter[tuple[str, str, str]] = Counter()
    numbered = {}
    # Twins are numbered in the order of the file, which a change of rank does not disturb.
    for result in sorted(report.results, key=lambda result: result.finding.location):
        occurrences[key := (result.path, result.finding.rule, result.finding.fingerprint)] += 1
        numbered[id(result)] = occurrences[key]
    return om.Run(
        tool=om.Tool(
            om.ToolComponent(TOOL, semantic_version=__version__, rules=[_rule(rule, report) for rule in rules])
        ),
        automation_details=category and om.RunAutomationDetails(id=category.rstrip("/") + "/"),
        column_kind="unicodeCodePoints",
        invocations=[_invocation(report)],
        results=[_result(r, rules.index(r.finding.rule), numbered[id(r)]) for r in report.results],
        properties={"mode": report.mode}
        | ({"behaviour": report.behaviour} if report.base else {})
        | ({"review": review_members(report.review)} if report.review else {}),
    )


def for_code_scanning(report: Report, *, of_pull_request: bool = False) -> Report:
    """Code scanning opens an alert for every result, suppressed or not; and leads would come and go.

    So would a regression on a branch, where the next push has another base.
    """
    lasting = [result for result in report.alerts if of_pull_request or not result.finding.is_regression]
    static = [result for result in lasting if result.finding.origin == "static"]
    return report._replace(results=static, fail_on="never")  # it refuses the upload of a run that failed


def message_of(result: Result) -> str:
    """The first line of a result's message. Brackets are escaped, because SARIF uses them for links."""
    return _escape(result.finding.message)


def _escape(text: str) -> str:
    return re.sub(r"([\\\[\]])", r"\\\1", printable(text))


def _rule(rule: str, report: Report) -> Any:
    kind = KINDS[rule]
    for policy in (each for each in report.policies if each.id == rule):
        kind = kind._replace(title=printable(policy.message), severity=policy.severity)
    return om.ReportingDescriptor(
        id=rule,
        name=rule.replace("/", "_").title().replace("_", ""),
        short_description=om.MultiformatMessageString(kind.title),
        full_description=om.MultiformatMessageString(description_of(rule)[:_MAX_DESCRIPTION]),
        help=om.MultiformatMessageString(skill_of(rule), markdown=skill_of(rule)),
        default_configuration=om.ReportingConfiguration(level=_LEVELS[kind.severity]),
        properties={
            "tags": ["security", rule.partition("/")[0]],
            "precision": "high" if kind.tier is Tier.ALERT else "medium",
            "security-severity": _SCORES[kind.severity],
        },
    )


def _result(result: Result, rule_index: int, occurrence: int) -> Any:
    finding = result.finding
    steps = [(step.location, step.label) for step in finding.evidence[:_MAX_PLACES]]
    others = [(site.location, "and here") for site in finding.sites[1:_MAX_PLACES]]
    related = [(place, label) for place, label in dict.fromkeys([*steps, *others]) if place != finding.location]
    links = ", ".join(f"[{_escape(label)}]({number})" for number, (_, label) in enumerate(related, 1))
    parts = [message_of(result), links and f"Evidence: {links}.", finding.fix and f"Fix: {_escape(finding.fix)}"]
    parts.insert(1, "\n".join(map(_escape, table_lines(finding.table))))
    parts.insert(1, "\n".join(map(_escape, [*removed_lines(finding), *filter(None, [reach_text(result)])])))
    parts.append(_escape(f"If it is meant, {': '.join(acceptance(finding))}") if finding.is_regression else "")
    parts.append(f"Model: {_escape(verdict_text(result.verdict))}" if result.verdict else "")
    proof = result.proof
    parts.append(f"{proof.status.capitalize()}: {_escape(proof_text(proof))}" if proof else "")
    flow = om.ThreadFlow([om.ThreadFlowLocation(location=_location(place, label)) for place, label in steps])
    name = finding.subject.name
    primary = _location(finding.location, finding.label)
    primary.logical_locations = [om.LogicalLocation(fully_qualified_name=name)] if name else None
    return om.Result(
        rule_id=finding.rule,
        rule_index=rule_index,
        level="note" if finding.tier is Tier.LEAD else _LEVELS[finding.severity],
        rank=finding.rank,
        message=om.Message(text="\n\n".join(filter(None, parts))),
        locations=[primary],
        related_locations=[_location(place, label, n) for n, (place, label) in enumerate(related, 1)] or None,
        code_flows=[om.CodeFlow([flow])] if steps else None,
        partial_fingerprints={
            "primaryLocationLineHash": f"{finding.fingerprint}:{occurrence}",
            "solSentry/v1": finding.fingerprint,
        },
        fixes=[_fix(proof.patch)] if proof and proof.proven and proof.patch else None,
        baseline_state=_STATES[result.state],
        suppressions=result.suppression and [_suppression(*result.suppression)],
        properties={"severity": finding.severity, "tier": finding.tier, "origin": finding.origin}
        | ({"verdict": result.verdict._asdict()} if result.verdict else {})
        | ({"proof": _proof(proof)} if proof else {}),
    )


def _proof(proof: Proof) -> dict[str, str]:
    test = {"testPath": proof.test_path, "test": proof.test} if proof.proven else {}
    return {"status": proof.status, "reason": proof.reason} | test


def _fix(patch: Patch) -> Any:
    by_path: dict[str, list[Any]] = {}
    # The last first, so that no replacement moves a later one's region.
    for place, text in sorted(patch.edits, reverse=True):
        by_path.setdefault(place.path, []).append(om.Replacement(_region(place), om.ArtifactContent(text=text)))
    changes = [om.ArtifactChange(_physical(path, None).artifact_location, each) for path, each in by_path.items()]
    return om.Fix(changes, om.Message(text=_escape(patch.summary)))


def _region(place: Location) -> Any:
    return om.Region(
        start_line=place.line, start_column=place.column, end_line=place.end_line, end_column=place.end_column
    )


def _suppression(kind: str, reason: str) -> Any:
    return om.Suppression("inSource" if kind == "ignore" else "external", justification=reason, properties={"by": kind})


def _location(place: Location, label: str, number: int = -1) -> Any:
    message = om.Message(text=_escape(label)) if label else None
    return om.Location(id=number, physical_location=_physical(place.path, _region(place)), message=message)


def _physical(path: str, region: Any) -> Any:
    return om.PhysicalLocation(artifact_location=om.ArtifactLocation(uri=quote(os.fsencode(path))), region=region)


def _invocation(report: Report) -> Any:
    notes: list[tuple[str, str, int | None, str]] = [
        (p.kind, p.path, p.line, problem_text(p)) for p in report.problems if p.path
    ]
    notes += [("unused-ignore", i.path, i.line, unused_text(i)) for i in report.unused_ignores]
    if report.review:
        notes += [("unreviewed", left.path, None, unreviewed_text(left)) for left in report.review.unreviewed]
    notifications = [
        om.Notification(
            om.Message(text=_escape(text)),
            descriptor=om.ReportingDescriptorReference(id=kind),
            level="error" if kind in ("unreadable", "internal") else "warning",
            locations=[om.Location(physical_location=_physical(path, om.Region(start_line=line) if line else None))],
        )
        for kind, path, line, text in notes
    ]
    verdict = [("not-judged", "error", not_judged_text(report))]
    others = [("undecided", "warning", undecided_text(report)), *(("note", "note", note) for note in report.notes)]
    notifications = [*_of_the_run(verdict), *notifications, *_of_the_run(others)]
    return om.Invocation(
        execution_successful=not (report.unreadable or report.not_judged), tool_execution_notifications=notifications
    )


def _of_the_run(notes: list[tuple[str, str, str]]) -> list[Any]:
    return [
        om.Notification(
            om.Message(text=_escape(text)), descriptor=om.ReportingDescriptorReference(id=kind), level=level
        )
        for kind, level, text in notes
        if text
    ]


def _plain(value: Any) -> Any:
    """sarif-om has no serialiser. Defaults are left out, but a level is always stated."""
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if not attr.has(type(value)):
        return value
    members = {}
    for field in attr.fields(type(value)):
        member = getattr(value, field.name)
        default = field.default.factory() if hasattr(field.default, "factory") else field.default
        if member is not None and (member != default or field.name == "level"):
            members[field.metadata["schema_property_name"]] = _plain(member)
    return members
