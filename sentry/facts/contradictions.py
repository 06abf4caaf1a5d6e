"""Conditions that are decided before they are tested."""

from collections.abc import Iterator
from itertools import combinations

from sentry.facts.bounds import atoms
from sentry.facts.initializers import runs_once
from sentry.facts.origins import written_value
from sentry.facts.switches import is_whole
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Check, Opaque, Write
from sentry.flow.trace.places import Place, loaded_from, per_slot
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import SENDER, UNKNOWN, Value, make, negation

_COMPOUND = ("&&", "||", "!")


def clashes(trace: Trace) -> Iterator[tuple[Check, bool]]:
    """Compound conditions whose parts exclude each other, each with the outcome that it always has."""
    for check in trace.checks:
        if check.condition.op in _COMPOUND and (check.other is None or check.index < check.other.index):
            for condition, outcome in ((check.condition, False), (negation(check.condition), True)):
                certain = [atom for atom, is_certain in atoms(condition) if is_certain]
                if any(_exclude(one, other) for one, other in combinations(certain, 2)) and _is_own(check):
                    yield check, outcome


def _is_own(check: Check) -> bool:
    """It does not only follow from what a caller has passed: a constant, or one value twice."""
    given = check.frame.arguments
    return not any(argument.is_constant for argument in given) and len({each.key for each in given}) == len(given)


def _exclude(one: Value, other: Value) -> bool:
    if one.op == other.op == "==":
        for a, x in (one.args, one.args[::-1]):
            for b, y in (other.args, other.args[::-1]):
                if a.key == b.key and x.key != y.key and not a.is_constant and _differ(a, x, y):
                    return True
    if one.op in ("<", "<=") and other.op in ("<", "<="):
        return _no_room(one, other) or _no_room(other, one)
    return False


def _differ(subject: Value, one: Value, other: Value) -> bool:
    """Two constants, or two accounts that are kept apart and that the one caller is to be."""
    if one.number is not None and other.number is not None:
        return True
    if one.op == other.op == "load" and one.data == other.data:
        return False  # one variable, before and after a change
    return subject.op == "sender" and not any(each.op in ("input", "origin") for each in (one, other))


def _no_room(upper: Value, lower: Value) -> bool:
    """`x < high` and `low < x`."""
    (subject, high), (low, same) = upper.args, lower.args
    if subject.key != same.key or subject.is_constant:
        return False
    if high.number is not None and low.number is not None:
        return high.number - (upper.op == "<") < low.number + (lower.op == "<")
    return high.key == low.key and "<" in (upper.op, lower.op)


def refuted_requirements(trace: Trace) -> Iterator[tuple[Check, Write]]:
    """Requirements that a constant which this very call has stored makes fail, as when it takes a lock twice."""
    for check in trace.requirements if trace.is_entry and trace.writes else ():
        condition = check.condition
        read = condition.args[0] if condition.op in ("!", "==", "!=") else condition
        if read.op != "load" or not read.args or read.args[0].number is None:
            continue
        known = read.args[0] if read is condition else make(condition.op, (read.args[0], *condition.args[1:]))
        if known.number == 0 and _passed_before(trace, check, read.event.version) and not runs_once(trace):
            yield check, read.event.version


def _passed_before(trace: Trace, check: Check, write: Write) -> bool:
    """The same statement has let the write through. Any other may just be a way to refuse on one branch."""
    return write.always_follows(_first_runs(trace)[check.node])


@remembered
def _first_runs(trace: Trace) -> dict[object, Check]:
    return {check.node: check for check in reversed(trace.requirements)}


def opposed_requirements(trace: Trace) -> Iterator[tuple[Check, Check]]:
    """Two requirements on every path, of which one denies the other, with nothing changed in between."""
    if not trace.is_entry or len(trace.requirements) < 2:
        return
    answers = {frame.results[0]: frame for frame in trace.frames if frame.function.is_view and len(frame.results) == 1}
    seen: dict[tuple[object, bool], Check] = {}
    for check in (each for each in trace.requirements if not each.loop):
        for atom in _conjuncts(check.condition):
            holds = atom.op not in ("!", "!=", "<=")
            claim = atom if holds else negation(atom)
            # A view with a loop has a new value at each call, so it goes by its name and its arguments.
            frame = answers.get(claim)
            subject = (frame.function, *[each.key for each in frame.arguments]) if frame else claim.key
            first = seen.get((subject, not holds))
            if first and _is_undisturbed(trace, first, check) and not claim.comes_from(UNKNOWN):
                yield first, check
            elif not claim.is_constant or frame:
                seen[subject, holds] = check


def shut_out_callers(trace: Trace) -> Iterator[tuple[Check, Check]]:
    """One requirement admits either of two accounts, and another on every path admits only one of them."""
    guards = [each for each in trace.requirements if each.condition.deps & SENDER] if trace.is_entry else []
    exact = {each.condition.key: each for each in guards if _names_caller(each.condition)}
    for wide in (each for each in guards if exact and each.condition.op == "||"):
        options = wide.condition.args
        narrow = next((exact[each.key] for each in options if each.key in exact), None)
        if not narrow or not all(map(_names_caller, options)):
            continue
        if all(each.frame.depth <= 1 and trace.always_before(trace.events[0], each.bit) for each in (wide, narrow)):
            yield wide, narrow


def _names_caller(condition: Value) -> bool:
    return condition.op == "==" and any(side.op == "sender" for side in condition.args)


def _conjuncts(condition: Value) -> list[Value]:
    if condition.op == "&&":
        return [atom for part in condition.args for atom in _conjuncts(part)]
    if condition.op == "!" and condition.args[0].op == "||":
        return [atom for part in condition.args[0].args for atom in _conjuncts(negation(part))]
    return [condition]


def _is_undisturbed(trace: Trace, first: Check, second: Check) -> bool:
    between = second.past & ~first.past & (trace.action_bits | trace.of_kind(Write) | trace.of_kind(Opaque))
    return not between and second.always_follows(first) and trace.always_before(trace.events[0], second.bit)


def unmet_states(trace: Trace) -> Iterator[tuple[Check, Place, Value, Write]]:
    """Requirements that a variable hold a constant, where all its writes store other constants."""
    for check in trace.requirements if trace.is_entry else ():
        if check.condition.op == "==" and (wanted := check.condition.args[1]).number and wanted.label:
            place = loaded_from(check.condition.args[0])
            stored = _constants_in(trace.deployment, place) if place and place.variable else {}
            if place and stored and wanted.number not in stored and is_whole(trace.deployment):
                yield check, place, wanted, next(iter(stored.values()))


@per_slot
def _constants_in(deployment: Deployment, place: Place) -> dict[int, Write]:
    """Empty if anything else can be stored."""
    found = {}
    for _, write in deployment.writes_to(place):
        for choice in written_value(write, place).choices() if write.how != "delete" else ():
            if choice.number is None:
                return {}
            found[choice.number] = write
    return found


def stale_positions(trace: Trace) -> Iterator[tuple[Write, Write, Place]]:
    """An array's last element is moved to the place that a mapping names, and that mapping does not learn of it."""
    pops = {(write.place.slot, write.frame): write for write in trace.writes if write.how == "pop"}
    updated = {write.place.slot for write in trace.writes if not write.value.is_constant} if pops else set()
    for move in trace.writes if pops else ():
        pop, source = pops.get((move.place.slot, move.frame)), loaded_from(move.value)
        if not (pop and source and source.slot == move.place.slot and move.place.keys and move.precedes(pop)):
            continue
        index = move.place.keys[-1]
        table = loaded_from(index.args[0] if index.op in ("-", "cast") else index)
        if table and table.keys and table.slot[-1] != "length" and not {table.slot, table.slot[:-1]} & updated:
            yield pop, move, table
