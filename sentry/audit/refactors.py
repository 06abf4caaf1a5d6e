"""A change that claims to leave behaviour alone is held to that."""

from collections.abc import Iterator, Sequence

from sentry.changes.behaviour.groups import Group, by_edit
from sentry.changes.behaviour.verdicts import EntryVerdict
from sentry.facts.summary.sites import span
from sentry.findings import REGRESSION, Finding, Location, Site, Step, Subject, Tier
from sentry.rules.catalogue import KINDS
from sentry.rules.engine import fingerprints
from sentry.solidity.program.project import Program
from sentry.solidity.program.symbols import Contract, Function

_RANKS = {"differs": 98.0, "unknown": 80.0}


def broken_claims(verdicts: Sequence[EntryVerdict], program: Program) -> Iterator[Finding]:
    """One for each edit that makes a difference, and for each place where the comparison stopped."""
    for group in by_edit(verdicts):
        first = group.verdicts[0]
        kind = KINDS[f"{REGRESSION}/refactor_{first.answer}"]
        place = group.location if program.file(group.location.path) else group.location._replace(line=1, end_line=1)
        subject = _holder(place, program) or Subject(first.contract, "", place)
        edited = " ".join(edit.was + edit.now for edit in group.edits)
        yield Finding(
            rule=kind.id,
            severity=kind.severity,
            tier=Tier.ALERT,
            rank=_RANKS[first.answer],
            message=_message(group),
            label="edited here" if group.edits else "",
            sites=(Site(place, fingerprints.digest(kind.id, first.contract, first.signature, edited)),),
            evidence=(Step(place, "edited here" if group.edits else "not decided"),),
            fix=kind.fix,
            subject=subject,
            reaches=tuple(dict.fromkeys(f"{each.contract}.{each.name}" for each in group.verdicts)),
        )


def _message(group: Group) -> str:
    first = group.verdicts[0]
    if not group.differences:
        return f"{first.name}() is meant to behave as before, and that could not be proved: {first.reason}"
    name, difference = group.differences[0]
    return f"{name}() is meant to behave as before, but {difference.text}"


def _holder(place: Location, program: Program) -> Subject | None:
    """The function or the contract above which a comment accepts it."""
    file = program.file(place.path)
    holders: list[Function | Contract] = [*file.all_functions, *file.contracts] if file else []
    for each in holders:
        extent = span(each.file, each.node.start, each.node.end)
        if extent.line <= place.line <= extent.end_line:
            if isinstance(each, Contract):
                return Subject(each.name, "", extent)
            return Subject(each.contract.name if each.contract else "", each.name, extent)
    return None
