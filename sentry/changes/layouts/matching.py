"""Which variable of the new version is which of the old, and whether it has moved."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Sequence

from sentry.solidity.program.symbols import Function
from sentry.solidity.storage.annotations import tags
from sentry.solidity.storage.code import code_of
from sentry.solidity.storage.shapes import Field, Position
from sentry.solidity.storage.usage import users_of
from sentry.solidity.tables import names
from sentry.support.text import words_in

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
        """The author says so, and at most a migration still reads it. Its old name is then free for a new one."""
        is_declared = field.name not in known and not field.room and _is_called_retired(field)
        return _place(field) if is_declared and not _daily_users(field) else None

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
    if field.room:
        return False
    if _is_called_retired(field):  # a getter is often kept for old clients
        return not users_of(field.scope, field.node)
    return field.is_unused(if_unseen=False)


def _is_called_retired(field: Field) -> bool:
    return bool(names.RETIRED_VARIABLE.search(field.name) or names.PLACEHOLDER.search(field.name))


def _daily_users(field: Field) -> list[Function]:
    def sets_up(function: Function) -> bool:
        once = any(names.INITIALIZER_NAME.match(used.path[-1]) for used in function.node.modifiers)
        return once or bool(names.SET_UP_NAME.match(function.name))

    return [function for function in users_of(field.scope, field.node) if not sets_up(function)]


def with_padding(old: Sequence[Field], new: Sequence[Field]) -> tuple[list[Field], list[Field]]:
    """Marks what no code uses, and what shrinks or goes so that new variables can have its room."""
    known, kept = {field.name for field in old}, {field.name: field for field in new}
    added = [field for field in new if field.name not in known and not field.room]

    def gives_room(was: Field) -> bool:
        rest = kept.get(was.name)
        shrinks = rest is not None and rest.shape.size.at < was.shape.size.at
        if not was.shape.packs or (rest and not shrinks) or names.RETIRED_VARIABLE.search(was.name):
            return False
        return any(overlap(was, now) for now in added) and was.is_unused(if_unseen=shrinks)

    padding = {was.name for was in old if gives_room(was)}
    before, after = ([f._replace(gives_room=True) if f.name in padding else f for f in side] for side in (old, new))
    return before, after


def is_replaced(was: Field, now: Field) -> bool:
    """Another variable has its place and type. After a mere rename, the same functions would use it."""
    old_name, new_name = (field.name.strip("_").lower() for field in (was, now))
    if was.room or now.room or old_name in new_name or new_name in old_name or _renamed_from(now, set()) == was.name:
        return False
    if names.RETIRED_VARIABLE.search(was.name) and not users_of(was.scope, was.node):
        return bool(users_of(now.scope, now.node))
    before, after = {function.name for function in _daily_users(was)}, _daily_users(now)
    if not before or any(function.name in before for function in after):
        return False
    files = ((function.name, was.scope.file.program.file(function.file.path)) for function in after)
    earlier = [f for name, file in files if file for f in file.all_functions if f.name == name and f.has_body]
    return bool(earlier) and all(before.isdisjoint(words_in(code_of(each.file, each.node))) for each in earlier)


def overlap(was: Field, now: Field) -> bool:
    if was.position.after != now.position.after:
        return bool(now.room)
    ends = [field.end.at if field.end.after == field.position.after else float("inf") for field in (was, now)]
    return was.position.at < ends[1] and now.position.at < ends[0]


def _is_placeholder(field: Field) -> bool:
    return (field.shape.length is not None or field.shape.kind == "struct") and is_retired(field)


def _extent(position: Position, changed: Collection[str]) -> tuple[float, float]:
    """The first and the last slot at which it can lie, without the unknown room that both versions have."""
    rooms = [unknown for unknown in position.after if unknown.name in changed]
    most = sum(float("inf") if room.most is None else room.most for room in rooms)
    return position.slot + sum(room.least for room in rooms), position.slot + most


def has_moved(old: Position, new: Position) -> bool | None:
    """None when that depends on the size of code that is not on disk."""
    before, after = (Counter(unknown.name for unknown in position.after) for position in (old, new))
    lost, gained = before - after, after - before
    if not lost and not gained:
        return old.at != new.at
    if lost and gained:
        (least, most), (at_least, at_most) = _extent(old, lost), _extent(new, gained)
        return True if most < at_least or at_most < least else None
    step, changed, holder = (new.at - old.at, gained, new) if gained else (old.at - new.at, lost, old)
    certain = any(unknown.certain for unknown in holder.after if unknown.name in changed)
    return True if step > 0 or (step == 0 and certain) else None
