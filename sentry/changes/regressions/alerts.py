"""Regressions as findings: one edit is one alert, however many entry points it reaches."""

from collections.abc import Iterable, Iterator

from sentry.changes.regressions.edits import Edit
from sentry.changes.regressions.finding import Regression
from sentry.facts.summary.model import Link, Routine
from sentry.findings import REGRESSION, Finding, Severity, Site, Step, Subject, Tier
from sentry.flow.trace.lookup import grouped
from sentry.rules.catalogue import KINDS
from sentry.rules.engine import fingerprints
from sentry.solidity.syntax.code import tokens

_RANKS = {Severity.HIGH: 99.0, Severity.MEDIUM: 90.0, Severity.LOW: 60.0}
_ORDER = {rule: position for position, rule in enumerate(KINDS)}
_MOST_QUOTES = 6


def as_findings(regressions: Iterable[Regression]) -> list[Finding]:
    by_hunk = grouped(((each.edit.routine, each.edit.hunk), each) for each in sorted(regressions, key=_precedence))
    by_kind = grouped(((routine, group[0].loss.kind), group) for (routine, _), group in by_hunk.items())
    return [_finding([each for group in groups for each in group]) for groups in by_kind.values()]


def _rule(regression: Regression) -> str:
    return f"{REGRESSION}/{regression.loss.kind}"


def _severity(regression: Regression) -> Severity:
    return regression.loss.severity or KINDS[_rule(regression)].severity


def _precedence(regression: Regression) -> tuple[object, ...]:
    """The gravest first, as told by the edited function itself where that is an entry point."""
    loss, edit, entry = regression.loss, regression.edit, regression.entry
    acts = loss.effect is not None and loss.effect.changes_state
    indirect = entry.routine != edit.routine, entry.contract != edit.routine.contract
    return (
        -_RANKS[_severity(regression)],
        _ORDER[_rule(regression)],
        not acts,
        indirect,
        len(loss.site),
        entry.name,
        loss.says,
    )


def _finding(group: list[Regression]) -> Finding:
    first = group[0]
    rule, loss, edit, entry = _rule(first), first.loss, first.edit, first.entry
    reaches = tuple(dict.fromkeys(each.entry.name for each in group))
    removed = tuple(sorted({quote for each in group for quote in each.edit.removed}))[:_MOST_QUOTES]
    others = {each.loss.kind: each.loss.says for each in reversed(group) if _is_another_loss(each, first)}
    message = f"{entry.routine.name}() {loss.says}" + "".join(f"; it also {says}" for says in list(others.values())[:2])
    quoted = " ".join(tokens("\n".join(quote.text for quote in edit.removed)))
    return Finding(
        rule=rule,
        severity=_severity(first),
        tier=Tier.ALERT,
        rank=_RANKS[_severity(first)],
        message=message,
        label=_label(edit),
        sites=(Site(edit.location, fingerprints.digest(rule, edit.routine.contract, edit.routine.signature, quoted)),),
        evidence=tuple(_evidence(first)),
        fix=KINDS[rule].fix,
        subject=_subject(edit.routine, edit.routine.contract),
        entry=_subject(entry.routine, entry.contract),
        facts={"entry_signature": entry.routine.signature, **({"base_code": edit.base_code} if edit.base_code else {})},
        choice=loss.cause,
        removed=removed,
        reaches=reaches,
        stands_for=tuple(sorted({*map(_rule, group)} - {rule})),
    )


def _is_another_loss(other: Regression, first: Regression) -> bool:
    """And not one more consequence of the same removed code."""
    steps = zip(other.loss.site, first.loss.site, strict=False)
    in_edit = next(((a, b) for a, b in steps if a.routine.name == first.edit.routine.name), None)
    return (
        other.entry == first.entry and other.loss.kind != first.loss.kind and bool(in_edit and in_edit[0] != in_edit[1])
    )


def _label(edit: Edit) -> str:
    return "edited here" if edit.removed else "added here"


def _subject(routine: Routine, contract: str) -> Subject:
    return Subject(contract, routine.name, routine.extent)


def _evidence(regression: Regression) -> Iterator[Step]:
    loss, edit = regression.loss, regression.edit
    yield Step(edit.location, _label(edit))
    shown = [
        (loss.effect.site if loss.effect else (), "what is at stake"),
        (loss.witness, _WITNESSES.get(loss.kind, "")),
    ]
    for site, label in shown:
        if (link := _deepest_own(site)) and link.location[:2] != edit.location[:2]:
            yield Step(link.location, label or "still relied on here")


_WITNESSES = {"new_open_entry": "the old way to it", "habit_skipped": "as is done here"}


def _deepest_own(site: tuple[Link, ...]) -> Link | None:
    return next((link for link in reversed(site) if link.routine.is_own), None)
