"""Which write a load of storage sees."""

from sentry.flow.trace.events import Event, Write
from sentry.flow.trace.places import Place
from sentry.flow.trace.values import ARGUMENT, FIRST_EVENT

_MOST_COMPARED = 8  # of the latest writes to other entries of a variable


class Versions:
    def __init__(self) -> None:
        self._writes: dict[int, Write] = {}  # by the length of their bit
        self._by_place: dict[int, int] = {}
        self._by_variable: dict[object, list[Write]] = {}

    def record(self, write: Write) -> None:
        place = write.place
        self._writes[write.index + FIRST_EVENT + 1] = write
        self._by_place[place.key] = self._by_place.get(place.key, 0) | write.bit
        self._by_variable.setdefault(place.slot[0], []).append(write)

    def seen_by(self, read: Event, place: Place) -> Write | None:
        """The last write on the way here that can have changed the entry."""
        if not (near := self._by_variable.get(place.slot[0])):
            return None
        changes = self._by_place.get(place.key, 0)
        for write in near[-_MOST_COMPARED:]:
            if _reaches(write, place):
                changes |= write.bit
        return self._writes.get((changes & read.past).bit_length())


def _reaches(write: Write, place: Place) -> bool:
    """Whether it changes a whole that holds the place, a part of it, or an entry that the caller can make the same."""
    written = write.place
    if write.how in ("push", "pop"):
        return place.slot == (*written.slot, "length") and written.same_entry(place)
    if not written.overlaps(place) or (len(written.keys) > len(place.keys) and place.slot[-1] == "length"):
        return False
    others = [(a, b) for a, b in zip(written.keys, place.keys, strict=False) if a.key != b.key]
    # A transfer moves an amount between two entries, and its checks hold when they are one.
    return not others or (
        write.value.op not in ("+", "-") and all((a.origins | b.origins) & ARGUMENT for a, b in others)
    )
