"""An edited internal function that is the same for all arguments is the same for all its callers.

One small proof then stands for a run of each entry point.
"""

from sentry.changes.behaviour.budget import Budget
from sentry.changes.behaviour.executor.subject import Subject
from sentry.changes.behaviour.executor.types import Type
from sentry.changes.behaviour.pair import Pair, Side
from sentry.changes.behaviour.reach import Reach
from sentry.solidity.program.symbols import Function

_DEEPEST = 6  # only a struct that holds itself goes further


class Lemmas:
    def __init__(self, edited: list[tuple[Function, Function]], budget: Budget) -> None:
        self._edited = [(old, new) for old, new in edited if old.node.kind == "function" and not new.is_entry]
        self._budget = budget
        self._notes: dict[tuple[object, ...], str | None] = {}  # None where the proof failed

    def note_if_same(self, old: Side, new: Side, *, may_prove: bool) -> str | None:
        """None unless the two entry points differ only in functions that are proved the same."""
        ours, theirs = old.subject.reach, new.subject.reach
        proved: list[tuple[Function, Function, str]] = []
        for was, now in self._edited:
            if was in ours.closure(old.entry) and now in theirs.closure(new.entry):
                keys: tuple[object, ...] = ours.key(was), theirs.key(now)
                keys = (*keys, ours) if (*keys, ours) in self._notes else keys
                if keys not in self._notes and may_prove and not self._budget.is_spent:
                    note = self._proved(Side(old.subject, was), Side(new.subject, now))
                    keys = (*keys, ours) if ours.rests_on_others or theirs.rests_on_others else keys
                    self._notes[keys] = note
                if (note := self._notes.get(keys)) is not None:
                    proved.append((was, now, note))
        if not proved:
            return None
        before: Reach = ours.taking_for_granted([was for was, _, _ in proved])
        after = theirs.taking_for_granted([now for _, now, _ in proved])
        return max(note for _, _, note in proved) if before.key(old.entry) == after.key(new.entry) else None

    def _proved(self, old: Side, new: Side) -> str | None:
        if _header(old.subject, old.entry) != _header(new.subject, new.entry):
            return None
        return Pair(old, new, (), self._budget).note_if_proved_for_any_caller()


def _header(subject: Subject, function: object) -> list[object]:
    """What its callers' own code depends on."""
    assert isinstance(function, Function)
    node, name = function.node, subject.earlier_name
    sides = (node.parameters, node.returns)
    kinds = [[(name(subject.types.of(v.type, function.scope).name), v.location) for v in side] for side in sides]
    layouts = [_layout(subject.types.of(v.type, function.scope), 0) for side in sides for v in side]
    return [kinds, layouts, [name(each.name) for each in node.parameters], node.visibility in ("public", "external")]


def _layout(kind: Type, depth: int) -> object:
    fields = [(each.shared_name, _layout(each.type, depth + 1)) for each in kind.fields] if depth < _DEEPEST else []
    return kind.abi_name(), kind.high, kind.detail, fields, [_layout(each, depth) for each in kind.parts]
