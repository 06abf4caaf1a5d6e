"""Which variable of the new version is which of the old, and whether it has moved."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Sequence

from sentry.solidity.storage.annotations import tags
from sentry.solidity.storage.code import without_comments
from sentry.solidity.storage.shapes import Field, Position
from sentry.solidity.tables import names

Key = Callable[[Field], Hashable | None]


def matched(old: Sequence[Field], new: Sequence[Field]) -> dict[int, int]:
    """Indexes in `new` by those in `old`. A name is better evidence than a place, unless the author says otherwise."""
    known = {field.name for field in old}
    pairs: dict[int, int] = {}

    def match(before: Key, after: Key | None = None) -> None:
        taken = set(pairs.values())
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for at, field in enumerate(new):
            if at not in taken and (key := (after or before)(field)) is not None:
                waiting[key].append(at)
        for at, field in enumerate(old):
            if at not in pairs and (candidates := waiting.get(before(field))):
                pairs[at] = candidates.popleft()

    def retired(field: Field) -> Hashable | None:
        return _place(field) if field.name not in known and is_retired(field) and not field.is_gap else None

    match(lambda field: field.name, lambda field: _renamed_from(field, known))
    match(lambda field: (_place(field), field.shape.label), lambda field: (retired(field), field.shape.label))
    match(lambda field: (field.owner, field.name))
    match(lambda field: (field.name, _place(field)))
    match(lambda field: None if field.is_gap else field.name)
    match(lambda field: field.name.strip("_").lower() if not field.is_gap else None)
    match(lambda field: None if field.is_gap or field.room or _is_placeholder(field) else _place(field))
    return pairs


def _renamed_from(field: Field, known: set[str]) -> str | None:
    """The annotation stays in the code after the upgrade, when it no longer applies."""
    return None if field.name in known else tags(field.scope.file, field.node).get("oz-renamed-from")


def _place(field: Field) -> Hashable:
    return field.position.at, tuple(unknown.name for unknown in field.position.after)


def is_retired(field: Field) -> bool:
    """It only holds its place."""
    if names.FORMER_VARIABLE.search(field.name) and not names.RETIRED_VARIABLE.search(field.name):
        return re.findall(r"[\w$]+", without_comments(field.scope.file.text)).count(field.name) == 1
    return bool(names.RETIRED_VARIABLE.search(field.name))


def _is_placeholder(field: Field) -> bool:
    return is_retired(field) and (field.shape.length is not None or field.shape.kind == "struct")


def has_moved(old: Position, new: Position) -> bool | None:
    """None when that depends on the size of code that is not on disk."""
    before, after = (Counter(unknown.name for unknown in position.after) for position in (old, new))
    lost, gained = before - after, after - before
    if not lost and not gained:
        return old.at != new.at
    if lost and gained:
        return None
    step, changed, holder = (new.at - old.at, gained, new) if gained else (old.at - new.at, lost, old)
    certain = any(unknown.certain for unknown in holder.after if unknown.name in changed)
    return True if step > 0 or (step == 0 and certain) else None
