"""What bounds a loop, and who can make it longer."""

from collections.abc import Iterator

from sentry.facts.bounds import facts_about
from sentry.facts.conditions import atoms, facts
from sentry.facts.guards import Access, access, partly_guarded
from sentry.facts.initializers import demanded_unset
from sentry.facts.origins import Writer, writer_of
from sentry.flow.trace.answers import remembered, remembered_by
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Call, Loop, Write
from sentry.flow.trace.lookup import masks_by
from sentry.flow.trace.places import Place, Slot, loaded_from, per_slot
from sentry.flow.trace.trace import Trace, bits
from sentry.flow.trace.values import ARGUMENT, CARRIED, NUMBER, RESULT, TIME, Value
from sentry.support.records import Record


class Bound(Record):
    place: Place
    grower: Writer = Writer.NOBODY
    growth: tuple[Trace, Write] | None = None
    capped: bool = False

    @property
    def by_anyone(self) -> bool:
        """A stranger can lengthen a list that is not just their own, and it stays long after the transaction."""
        if not self.growth or self.grower is not Writer.ANYONE:
            return False
        trace, write = self.growth
        if write.loop and write.loop.condition and write.loop.condition.origins & RESULT:
            return False  # it copies another contract's list
        scratch = trace.shares_path(write, _clearings(trace).get(write.place.slot, 0))
        return access(trace, write) is Access.ANYONE and not (
            write.place.is_callers or scratch or (partly_guarded(trace, write) and write.place.keys[1:])
        )


@remembered
def _clearings(trace: Trace) -> dict[Slot, int]:
    emptying = (w for w in trace.writes if w.how == "delete" or w.value.op == "blank" or _drains(w))
    return masks_by((write.place.slot, write.bit) for write in emptying)


def _drains(write: Write) -> bool:
    """It pops in a loop that goes by the list's own length."""
    condition = write.loop.condition if write.how == "pop" and write.loop else None
    lengths = filter(None, map(loaded_from, condition.parts())) if condition else ()
    return bool(condition and any(side.number == 0 for side in condition.args)) and any(
        map(write.place.overlaps, lengths)
    )


@remembered
def loop_bounds(trace: Trace) -> dict[Loop, Bound]:
    """The loops whose length is kept in storage."""
    return {
        loop: bound
        for loop in trace.loops
        if loop.condition and loop in _touching_state(trace) and (bound := _bound(trace, loop.condition))
    }


def _bound(trace: Trace, condition: Value) -> Bound | None:
    limits = [side for atom, _ in atoms(condition) for side in atom.args if atom.op in ("<", "<=", "!=")]
    limits = [limit.args[0] if limit.op == "carried" else limit for limit in limits]
    if (
        any(limit.op in ("/", ">>") for limit in limits if not limit.origins & TIME)
        or sum(bool(s.origins & CARRIED) for atom, _ in atoms(condition) for s in atom.args) > 1
    ):
        return None  # a search that halves its range
    for limit in limits:
        while limit.op in ("+", "-", "cast") and (limit.op == "cast" or limit.args[1].is_constant):
            limit = limit.args[0]
        if limit.op == "min" or (limit.origins & ARGUMENT and not loaded_from(limit)):
            return None
        if place := loaded_from(limit):
            if bound := _growth(trace, place):
                return bound
        elif limit.origins & (TIME | NUMBER) or any(isinstance(part.event, Call) for part in (limit, *limit.args[:1])):
            return None
    return None


def _growth(trace: Trace, place: Place) -> Bound | None:
    bound = _variable_growth(trace.deployment, place)
    return bound and bound._replace(place=place)


@per_slot
def _variable_growth(deployment: Deployment, place: Place) -> Bound | None:
    is_length = place.slot[-1] == "length"
    growth = [
        (writer_of(other, write), other, write)
        for other, write in deployment.writes_to(place)
        if (is_length and write.how == "push" and write.place.slot == place.slot[:-1])
        or (
            write.place.slot == place.slot
            and write.value.op == "+"
            and write.place.is_read_by(write.value.args[0])
            and write.value.args[1].number == 1
        )
    ]
    growth = [entry for entry in growth if not entry[2].dominators & _demands_empty(entry[1], place)]
    if not growth:
        return Bound(place, Writer.PRIVILEGED) if is_length and deployment.writes_to(place) else None
    grower, other, write = max(growth, key=lambda entry: (entry[0], not entry[2].place.is_callers))
    return Bound(place, grower, (other, write), _is_capped(other, place) or _is_filled_at_once(other, write))


def _is_filled_at_once(trace: Trace, write: Write) -> bool:
    """A record's list is filled by one loop, whose number of rounds is held below a constant."""
    condition = write.loop.condition if write.loop and len(write.place.keys) > 1 else None
    limits = [atom.args[1] for atom, _ in atoms(condition) if atom.op == "<"] if condition else []
    caps = [f.check for limit in limits for f in facts_about(trace, limit) if f.op[0] == "<" and f.right.number]
    return trace.always_after(write, bits(caps))


def _is_capped(trace: Trace, size: Place) -> bool:
    for fact in facts(trace):
        sides = (fact.left, fact.right)
        for one, other in (sides, sides[::-1]):
            read = loaded_from(one) or (loaded_from(one.args[0]) if one.op == "+" else None)
            fixed = not other.origins & (ARGUMENT | CARRIED) and other.number not in (0, 1)
            if read and read.slot == size.slot and fixed:
                return True
    return False


@remembered
def _touching_state(trace: Trace) -> set[Loop]:
    return {loop for event in (*trace.reads, *trace.calls, *trace.writes) for loop in event.loops()}


@remembered_by(lambda length: (length.slot, len(length.keys)))
def can_shrink(deployment: Deployment, length: Place) -> bool:
    writes = [
        write
        for _, write in deployment.writes_to(length)
        if len(write.place.keys) <= len(length.keys) + (write.how == "pop")
    ]
    return any(write.how in ("pop", "delete", "-=") or (write.how == "=" and write.value.op != "+") for write in writes)


def wipes(trace: Trace) -> Iterator[tuple[Write, Bound]]:
    """Clearing a whole array is a loop that the compiler writes."""
    for write in trace.writes if not trace.is_constructor else ():
        if write.how == "delete" or write.value.op == "blank":
            bound = _growth(trace, write.place.field("length"))
            if bound and bound.growth and len(bound.growth[1].place.keys) == len(write.place.keys) + 1:
                yield write, bound


def has_provable_bound(trace: Trace, loop: Loop) -> bool:
    """A counter meets a constant, a value that every path caps, or the length of a capped list."""
    for atom, certain in atoms(loop.condition) if loop.condition else ():
        if certain and atom.op in ("<", "<=") and sum(side.op == "carried" for side in atom.args) == 1:
            low, high = atom.args
            limit = high.args[0] if high.op == "carried" else high  # counting down starts from the limit
            bound = loop_bounds(trace).get(loop)
            if (limit.is_constant and (low.op == "carried" or low.is_constant)) or (bound and bound.capped):
                return True
            caps = [
                f.check
                for f in facts_about(trace, limit)
                if f.op != "!=" and f.left.key == limit.key and f.right.is_constant
            ]
            if trace.always_after(loop, bits(caps)):
                return True
    return False


@per_slot
def _demands_empty(trace: Trace, size: Place) -> int:
    checks = [check for check in trace.checks if check.condition.op != "||"]
    return bits(check for check in checks if any(place.overlaps(size) for place in demanded_unset(check.condition)))


@remembered
def loops_that_call(trace: Trace) -> set[Loop]:
    return {loop for call in trace.calls for loop in call.loops()}


@remembered
def loops_that_act(trace: Trace) -> set[Loop]:
    return {loop for call in trace.actions for loop in call.loops()}


@remembered
def caps_a_list(deployment: Deployment) -> bool:
    return any(bound.capped for trace in deployment.transactions for bound in loop_bounds(trace).values())
