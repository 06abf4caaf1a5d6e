"""A signature or a proof is still checked, and covers less."""

from collections.abc import Iterator

from sentry.changes.regressions.losses import Loss, weightiest
from sentry.changes.regressions.matching import EntryChange
from sentry.facts.summary.model import Condition, Effect, Purpose, Summary


def _arguments(subjects: frozenset[str]) -> set[str]:
    return {subject for subject in subjects if subject[0] == "$"}


def _name(summary: Summary, subject: str) -> str:
    position, dot, field = subject[1:].partition(".")
    known = position.isdigit() and int(position) < len(summary.identity.parameters)
    return f"{summary.identity.parameters[int(position)]}{dot}{field}" if known else "msg.sender"


def unsigned_arguments(change: EntryChange) -> Iterator[Loss]:
    """A signature or a proof no longer covers an argument that is still acted on."""
    signatures = change.after.conditions_for(Purpose.SIGNATURE)
    covered = frozenset[str]().union(*(each.subjects for each in signatures))
    roots = {subject.partition(".")[0] for subject in covered}
    parts: list[Condition | Effect] = [*change.after.changes, *change.after.conditions_for(Purpose.DEADLINE)]
    for old in change.conditions.gone if signatures and "$data" not in covered else ():
        for subject in sorted(_arguments(old.subjects) - covered - roots if old.purpose is Purpose.SIGNATURE else ()):
            if subject.partition(".")[0] not in covered and any(subject in part.subjects for part in parts):
                fed = [each for each in change.after.changes if subject in each.subjects] or change.after.changes
                says = f"needed `{_name(change.before, subject)}` to be signed or proven, and now the caller picks it"
                yield Loss("signature_lost", says, old.site, weightiest(fed))
