"""Verdicts by the edit that causes them, which is how a reviewer reads a change."""

from collections.abc import Iterable
from typing import NamedTuple

from sentry.changes.behaviour.verdicts import Difference, Edit, EntryVerdict
from sentry.findings import Location


class Group(NamedTuple):
    location: Location
    edits: tuple[Edit, ...]
    verdicts: list[EntryVerdict]
    differences: list[tuple[str, Difference]]  # each with its entry point's name; none where the verdict is unknown

    @property
    def kind(self) -> str:
        first = self.differences[0][1].kind if self.differences else "unknown"
        return first if first in ("added", "removed", "unknown") else "edit"


def by_edit(verdicts: Iterable[EntryVerdict]) -> list[Group]:
    """Edits come first, those that widen access before all; then what is gone, what is new, and what is unknown."""
    groups: dict[object, Group] = {}
    for verdict in verdicts:
        if verdict.answer == "unknown":
            place = verdict.stopped_at or verdict.location
            groups.setdefault((verdict.reason, verdict.stopped_at), Group(place, (), [], [])).verdicts.append(verdict)
        for each in verdict.differences:
            is_whole = each.kind in ("added", "removed")
            place = each.edits[0].location if each.edits and each.kind != "added" else verdict.location
            key = (each.kind, verdict.location.path) if is_whole else each.edits[:1] or place
            group = groups.setdefault(key, Group(place, () if is_whole else each.edits, [], []))
            group.verdicts.append(verdict)
            group.differences.append((verdict.name, each))
    kinds = ("edit", "removed", "added", "unknown")
    return sorted(
        groups.values(),
        key=lambda each: (not any(v.widens_access for v in each.verdicts), kinds.index(each.kind), each.location),
    )
