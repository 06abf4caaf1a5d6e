"""Two lists of variables compared: a contract's own, or a struct's members."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import takewhile

from sentry.changes.layouts.faults import NO_HEIR, NOT_ON_DISK, Fault, Row
from sentry.changes.layouts.matching import has_moved, is_replaced, is_retired, matched, overlap, with_padding
from sentry.solidity.program.graphs import closure
from sentry.solidity.program.symbols import Contract, File, Scope, Struct
from sentry.solidity.storage.annotations import tags
from sentry.solidity.storage.shapes import WORD, Field, Shape
from sentry.solidity.syntax import nodes

Versions = tuple[Contract, Contract]


class Types:
    """Compares types, each pair of structs once."""

    def __init__(self) -> None:
        self._structs: dict[tuple[Struct, Struct], list[Fault]] = {}
        self.renamed: dict[str, str] = {}  # the old names of variables and members, by their new ones

    def structs(self, old: Shape, new: Shape) -> list[Fault]:
        assert old.struct and new.struct
        if (key := (old.struct, new.struct)) not in self._structs:
            self._structs[key] = []  # what a recursive type sees
            self._structs[key] = list(Comparison(old.fields, new.fields, self, within=new.label).faults())
        return self._structs[key]

    def faults(self, was: Field, now: Field) -> list[Fault]:
        if was.name != now.name:
            self.renamed[now.name] = was.name
        accepted = tags(now.scope.file, now.node).get("oz-retyped-from", "")
        if accepted and _spelt(accepted) == _spelt(was.shape.label):
            return []
        if was.shape.label != now.shape.label and was.shape.size == now.shape.size and is_retired(now):
            return []
        return list(self._faults(was.shape, now.shape, was, now))

    def _faults(self, old: Shape, new: Shape, was: Field, now: Field) -> Iterator[Fault]:
        if old.struct and new.struct:
            yield from self.structs(old, new)
        elif old.enum and new.enum:
            yield from _enum_faults(old.enum, new.enum, now.scope)
        elif old.kind == new.kind and old.element and new.element and _keeps_elements(old, new):
            if old.key and new.key:
                yield from self._faults(old.key, new.key, was, now)
            inner = list(self._faults(old.element, new.element, was, now))
            yield from inner
            if old.kind == "array" and old.length != 1 and has_moved(old.element.size, new.element.size):
                at = inner[0] if inner else _growth(old.element, new.element, now)
                says = f"{new.element.label} changes size, which moves every element of {now.name} after the first"
                yield Fault("storage_moved", at.scope, at.node, at.name, says, [(was, now)])
        elif old.holds != new.holds and not (_is_row_of(old, new) or _is_row_of(new, old)):
            unknown = "unknown" in (old.kind, new.kind) or str in (type(old.length), type(new.length))
            says = f"{was.name} changes from {was.shape.label} to {now.shape.label}"
            if old.label == new.label:
                says = f"{new.label}, the type in {was.name}, changes from {old.holds} to {new.holds}"
            elif now.name != was.name:
                says = f"{now.name} ({now.shape.label}) takes the place of {was.name} ({was.shape.label})"
            says += ", so what is stored there is read as another type"
            yield Fault("storage_retyped", *_edit_of(old, new, now), says, [(was, now)], NOT_ON_DISK * unknown)


def _edit_of(old: Shape, new: Shape, field: Field) -> tuple[Scope, nodes.Node, str]:
    """A type or a constant that many variables share is edited once."""
    if old.sized_by and new.sized_by and old.sized_by.name == new.sized_by.name:
        return _declarer(new.sized_by, field.scope), new.sized_by, new.sized_by.name
    return field.scope, field.node, field.name


def _spelt(label: str) -> str:
    words = label.replace("(", " ( ").replace(")", " ) ").replace("[", " [").replace("=>", " => ").split()
    kept = (word.rpartition(".")[2] for word in words if word not in ("contract", "struct", "enum", "payable"))
    return "".join(f"{word}256" if word in ("uint", "int") else word for word in kept)


def _keeps_elements(old: Shape, new: Shape) -> bool:
    if isinstance(old.length, int) and isinstance(new.length, int):
        return new.length >= old.length
    return old.length == new.length


def _is_row_of(array: Shape, struct: Shape) -> bool:
    """A fixed array, and a struct with as many members of its element's type, lie alike."""
    element = array.element
    if not (element and element.packs and struct.struct and array.length == len(struct.fields)):
        return False
    return all(field.shape.holds == element.holds for field in struct.fields)


def _growth(old: Shape, new: Shape, holder: Field) -> Field:
    """The member whose coming made a type larger."""
    while old.element and new.element and old.length == new.length:
        old, new = old.element, new.element
    for was, now in zip(old.fields, new.fields, strict=False):
        if was.shape.size != now.shape.size:
            return _growth(was.shape, now.shape, now)
    return next(iter(new.fields[len(old.fields) :]), holder)


def _enum_faults(old: nodes.Enum, new: nodes.Enum, user: Scope) -> Iterator[Fault]:
    numbers = {name: number for number, name in enumerate(new.members)}
    moved = [(name, number) for number, name in enumerate(old.members) if numbers.get(name, number) != number]
    if moved:
        name, number = moved[0]
        says = f"{new.name}.{name} was stored as {number} and is now {numbers[name]}, so stored values change meaning"
        yield Fault("storage_retyped", _declarer(new, user), new, new.name, says)
    elif lost := old.members[len(new.members) :]:
        says = f"{new.name} loses {lost[0]}, and reading a stored {lost[0]} now reverts"
        yield Fault("storage_removed", _declarer(new, user), new, new.name, says)


def _declarer(node: nodes.Node, user: Scope) -> Scope:
    def imports(file: File) -> Iterator[File]:
        return filter(None, (file.program.imported(file, statement.path) for statement in file.unit.imports))

    scopes = (scope for file in closure({user.file}, imports) for scope in (file, *file.contracts))
    declared = ((s, (*s.definitions.enums, *s.definitions.value_types, *s.definitions.variables)) for s in scopes)
    return next((scope for scope, own in declared if node in own), user)


class Comparison:
    """Variables that both versions have are anchors. An edit lies between two of them, and moves the later one."""

    def __init__(
        self,
        old: Sequence[Field],
        new: Sequence[Field],
        types: Types,
        *,
        within: str = "",
        contracts: Versions | None = None,
    ) -> None:
        self._old, self._new = with_padding(old, new)
        self._types, self._within, self._contracts = types, within, contracts
        self._pairs = dict(sorted(matched(self._old, self._new).items()))

    def faults(self) -> Iterator[Fault]:
        variables = {at: to for at, to in self._pairs.items() if not self._old[at].is_gap}
        for at, to in variables.items():
            yield from self._types.faults(self._old[at], self._new[to]) or _taken_over(self._old[at], self._new[to])
        if list(variables.values()) != sorted(variables.values()):
            yield from self._reordered(variables)
            return
        anchors = self._anchors(variables)
        for number, (before, after) in enumerate(zip([(-1, -1), *anchors], [*anchors, None], strict=True)):
            gone = self._old[before[0] + 1 : after[0] if after else None]
            come = self._new[before[1] + 1 : after[1] if after else None]
            if after and self._shift(after) not in (self._shift(before), (0, ())):
                yield from self._shifted(before, anchors[number:], gone, come)
            if self._shift(before) == (0, ()) and (not after or self._shift(after) == (0, ())):
                if (
                    before[0] >= 0 and not self._new[before[1]].room
                ):  # what a wider variable covers is part of that edit
                    gone = [was for was in gone if not overlap(was, self._new[before[1]])]
                yield from self._removed(gone, come)

    def _anchors(self, variables: dict[int, int]) -> list[tuple[int, int]]:
        """A gap is one too, by its end, if it is still between the same variables."""
        anchors: list[tuple[int, int]] = []
        limit = len(self._new)
        for at, to in reversed(self._pairs.items()):
            if at in variables:
                while anchors and anchors[-1][1] < to:
                    anchors.pop()
            if at in variables or to < limit:
                anchors.append((at, to))
                limit = to
        return anchors[::-1]

    def _moved(self, anchor: tuple[int, int]) -> bool | None:
        was, now = self._old[anchor[0]], self._new[anchor[1]]
        return has_moved(was.end, now.end) if was.is_gap else has_moved(was.position, now.position)

    def _shift(self, anchor: tuple[int, int]) -> tuple[int, tuple[str, ...]]:
        if anchor[0] < 0 or self._moved(anchor) is False:
            return 0, ()
        was, now = self._old[anchor[0]], self._new[anchor[1]]
        old, new = (was.end, now.end) if was.is_gap else (was.position, now.position)
        return new.at - old.at, tuple(sorted({u.name for u in old.after} ^ {u.name for u in new.after})) or ("",)

    def _shifted(
        self, before: tuple[int, int], later: list[tuple[int, int]], gone: Sequence[Field], come: Sequence[Field]
    ) -> Iterator[Fault]:
        cause = self._cause(before, later[0], gone, come)
        if cause is None:
            return
        run = list(takewhile(lambda anchor: self._moved(anchor) is not False, later))
        if moved := [anchor for anchor in run if not self._old[anchor[0]].is_gap]:
            yield self._moving(cause, moved)
        elif self._contracts and run == later and self._moved(run[-1]) and self._ends_elsewhere(run[-1]):
            says = f"{cause.says}, which moves the variables of any heir"
            rows = [*cause.rows, *((self._old[at], self._new[to]) for at, to in run[:1])]
            doubt = NO_HEIR * self._contracts[1].is_deployable
            yield cause._replace(kind="gap_size", says=says, rows=list(dict.fromkeys(rows)), doubt=doubt)

    def _ends_elsewhere(self, gap: tuple[int, int]) -> bool:
        return not self._old[gap[0]].room and bool(has_moved(self._old[-1].end.aligned(), self._new[-1].end.aligned()))

    def _moving(self, cause: Fault, moved: list[tuple[int, int]]) -> Fault:
        sure = [(at, to) for at, to in moved if self._moved((at, to)) and _holds_state(self._old[at])]
        rows: list[Row] = [(self._old[at], self._new[to]) for at, to in sure or moved]
        first, more = self._old[(sure or moved)[0][0]], len(rows) - 1
        others = f" and {more} more variable{'s' * (more > 1)}" * (more > 0)
        says = f"{cause.says}, which {'moves' if sure else 'may move'} {_named(first)}{others}"
        return cause._replace(says=says, rows=[*cause.rows, *rows], doubt="" if sure else NOT_ON_DISK)

    def _cause(
        self, before: tuple[int, int], after: tuple[int, int], gone: Sequence[Field], come: Sequence[Field]
    ) -> Fault | None:
        """None when the shift only echoes an earlier one, as the packing of slots changes."""
        was, now = self._old[after[0]], self._new[after[1]]
        if bases := self._other_bases([*gone, *come]):
            return bases
        gap: list[Row] = [(was, now)] if was.is_gap and not was.room else []
        inside = f" in {self._within}" if self._within else ""
        advice = _advice(was, now) if gap else ""
        if come:
            rows: list[Row] = [(None, field) for field in come[:2]]
            return _at(come[0], f"{come[0].name} is inserted{inside}{advice}", [*rows, *gap])
        if gone:
            scope, node = self._place_of(gone[0])
            says = f"{gone[0].name} is removed{inside.replace(' in ', ' from ')}{advice}"
            return Fault("storage_moved", scope, node, gone[0].name, says, [(gone[0], None), *gap])
        previous = (self._old[before[0]], self._new[before[1]]) if before[0] >= 0 else None
        if previous and not previous[0].is_gap and previous[0].shape.size != previous[1].shape.size:
            inner = self._types.faults(*previous)
            edit = inner[0] if inner else _growth(previous[0].shape, previous[1].shape, previous[1])
            resized = f"{previous[1].name} changes from {previous[0].shape.label} to {previous[1].shape.label}"
            if previous[0].shape.label == previous[1].shape.label:
                resized = f"{previous[1].name} changes size with its type {previous[1].shape.label}"
            shared = _edit_of(previous[0].shape, previous[1].shape, previous[1])
            place = shared if edit is previous[1] else (edit.scope, edit.node, edit.name)
            return Fault("storage_moved", *place, resized, [previous])
        if gap and was.shape.size != now.shape.size:
            return _at(now, f"{now.name} changes from {was.shape.label} to {now.shape.label}", gap)
        if not previous and self._contracts:
            heir = self._contracts[1]
            return Fault("storage_moved", heir, heir.node, heir.name, f"the layout of {heir.name} starts elsewhere")
        return None

    def _other_bases(self, changed: Sequence[Field]) -> Fault | None:
        """A base with variables has come or gone."""
        if not self._contracts or not changed:
            return None
        owners = [{_owner(field) for field in fields} for fields in (self._old, self._new)]
        old, new = (
            {base.name for base in contract.order} | seen
            for contract, seen in zip(self._contracts, owners, strict=True)
        )
        renamed = {
            _owner(side[at])
            for pair in self._pairs.items()
            for side, at in zip((self._old, self._new), pair, strict=True)
        }
        base = next((name for name in map(_owner, changed) if name in (old ^ new) - renamed), None)
        if base is None:
            return None
        heir = self._edited_heir()
        return Fault(
            "storage_moved",
            heir,
            heir.node,
            heir.name,
            f"{heir.name} {'gains' if base in new else 'loses'} the base {base}",
        )

    def _edited_heir(self) -> Contract:
        """The most basic contract whose list of bases has changed."""
        assert self._contracts
        old, new = self._contracts
        listed = {base.name: [each.path for each in base.node.bases] for base in old.order}
        own = (base for base in reversed(new.order) if not base.file.is_dependency and base.name in listed)
        return next((base for base in own if listed[base.name] != [each.path for each in base.node.bases]), new)

    def _place_of(self, gone: Field) -> tuple[Scope, nodes.Node]:
        """Where a removed variable stood: at the next one in its own contract, else at that contract."""
        after = self._old.index(gone)
        owner = next((b for b in self._contracts[1].order if b.name == gone.owner), None) if self._contracts else None
        for at, to in self._pairs.items():
            if at > after and self._old[at].scope is gone.scope and not self._new[to].room:
                return self._new[to].scope, self._new[to].node
        if self._contracts:
            owner = owner or self._edited_heir()
            return owner, owner.node
        return self._new[-1].scope, self._new[-1].node

    def _reordered(self, variables: dict[int, int]) -> Iterator[Fault]:
        moved = [anchor for anchor in variables.items() if self._moved(anchor) is not False]
        order = list(variables.values())
        blocks = SequenceMatcher(None, order, sorted(order), autojunk=False).get_matching_blocks()
        strays = set(order) - {to for start, _, size in blocks for to in order[start : start + size]}
        at, to = next((at, to) for at, to in variables.items() if to in strays)
        was, now = self._old[at], self._new[to]
        owners = [(_owner(self._old[at]), _owner(self._new[to])) for at, to in sorted(variables.items(), key=_second)]
        old_order = dict.fromkeys(_owner(self._old[at]) for at in variables)
        if self._contracts and all(a == b for a, b in owners) and list(old_order) != list(dict(owners)):
            heir = self._edited_heir()
            cause = Fault("storage_moved", heir, heir.node, heir.name, f"the bases of {heir.name} are reordered")
        else:
            cause = _at(now, f"{was.name} changes places{f' in {self._within}' if self._within else ''}", [])
        if moved:
            yield self._moving(cause, moved)

    def _removed(self, gone: Sequence[Field], come: Sequence[Field]) -> Iterator[Fault]:
        """Nothing moves, but the old values stay in their slots. Neighbours that go together are one edit."""
        lost = {was: [now for now in come if overlap(was, now)] for was in gone if not was.is_gap and not was.room}
        reused = [(was, now) for was in lost for now in lost[was] if not (now.is_gap or now.room or is_retired(now))]
        left = [was for was in lost if not any(each.room or is_retired(each) for each in (was, *lost[was]))]
        if reused:
            was, now = reused[0]
            says = f"{now.name} takes the place of {was.name}, and starts with what is stored there"
            yield Fault("storage_retyped", now.scope, now.node, now.name, says, [(was, None), (None, now)])
        elif left and (self._new or self._contracts):
            more = f" with {len(left) - 1} more" * (len(left) > 1)
            says = f"{left[0].name} is removed{more}, and the next variable to take its slot will start with its value"
            rows = [(was, None) for was in left]
            yield Fault("storage_removed", *self._place_of(left[0]), left[0].name, says, rows)


def _taken_over(was: Field, now: Field) -> Iterator[Fault]:
    if is_replaced(was, now):
        says = f"{now.name} takes the place of {was.name}, and starts with what is stored there"
        yield Fault("storage_removed", now.scope, now.node, now.name, says, [(was, None), (None, now)])


def _second(pair: tuple[int, int]) -> int:
    return pair[1]


def _at(field: Field, says: str, rows: Sequence[Row]) -> Fault:
    return Fault("storage_moved", field.scope, field.node, field.name, says, rows)


def _owner(field: Field) -> str:
    return field.name if field.room else field.owner


def _named(field: Field) -> str:
    return f"the variables of {field.name}" if field.room else field.name


def _holds_state(field: Field) -> bool:
    return field.room is None or field.room.certain


def _advice(was: Field, now: Field) -> str:
    """The length at which a gap would end where it did."""
    element, room = now.shape.element, was.end.at - now.position.at
    if element and element.size.at == WORD and room > 0 and was.end.after == now.position.after:
        return f" and {now.name} has {now.shape.length} slots where it needs {room // WORD}"
    return f" and {now.name} does not make up for it"
