"""Who can write a variable, and who chooses a value."""

from __future__ import annotations

from enum import IntEnum
from itertools import islice

from sentry.facts.guards import CALLER, Access, equals, guards, is_caller, is_open, leaves_guard_to_dispatcher
from sentry.facts.initializers import runs_once
from sentry.flow.trace import values
from sentry.flow.trace.answers import per_expression, remembered
from sentry.flow.trace.contents import holds
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Call, Check, Event, Input, Write
from sentry.flow.trace.lookup import masks_by
from sentry.flow.trace.places import Place, loaded_from, per_slot
from sentry.flow.trace.trace import Trace, bits, depended_on
from sentry.flow.trace.values import ARGUMENT, CALLVALUE, SENDER, Value
from sentry.solidity.tables import names

_MOST_DEMANDS = 256
_AS_GIVEN = ("input", "field", "index", "item", "decode", "calldata")


class Writer(IntEnum):
    NOBODY = 0
    CONSTRUCTOR = 1  # or an initializer
    PRIVILEGED = 2
    ANYONE = 3


def writer_of(trace: Trace, write: Write) -> Writer:
    if trace.is_constructor or runs_once(trace):
        return Writer.CONSTRUCTOR
    behind_guard = not is_open(trace, write) or leaves_guard_to_dispatcher(trace.deployment)
    return Writer.PRIVILEGED if behind_guard else Writer.ANYONE


@per_slot
def who_writes(deployment: Deployment, place: Place) -> Writer:
    return max((writer_of(trace, write) for trace, write in deployment.writes_to(place)), default=Writer.NOBODY)


def written_value(write: Write, place: Place) -> Value:
    """What a write, perhaps of a whole struct, puts in one field."""
    value = write.value
    for name in place.slot[len(write.place.slot) :]:
        value = values.make("field", (value,), name)
    return value


def is_input(value: Value) -> bool:
    """Taken from the arguments as it is."""
    if value.later:
        return any(is_input(choice) for choice in value.choices() if not choice.later)
    return value.origins & ~values.CARRIED == ARGUMENT and (value.op == "cast" or value.unpacked().op in _AS_GIVEN)


def named_by_caller(value: Value) -> Value | None:
    """The argument that it is: always, or on a path that any caller can take, as in `to == 0 ? msg.sender : to`."""
    if is_input(value):
        return value
    if value.op != "select" or value.args[2].deps & (CALLER | values.SIGNED | values.UNKNOWN):
        return None
    return named_by_caller(value.args[0]) or named_by_caller(value.args[1])


def from_caller(trace: Trace, value: Value) -> bool:
    """The caller's address or an argument, with no list that it must be on."""
    for choice in map(Value.settled, value.choices()):
        given = choice.origins & ~values.CARRIED
        if given and not given & ~(ARGUMENT | CALLER) and (given & CALLER or not is_vetted(trace, choice)):
            return True
    return False


def users_choose(trace: Trace, value: Value) -> bool:
    """Whether someone with no privilege picks this address: now, or earlier through storage."""
    return from_caller(trace, value) or any(_chosen_earlier(trace, choice) for choice in value.choices())


def _chosen_earlier(trace: Trace, value: Value) -> bool:
    if place := loaded_from(value.unpacked()):
        return users_fill(trace.deployment, place)
    source = (value.args[0] if value.op in ("item", "field") else value).event
    if isinstance(source, Call) and source.how == "function":
        return source.name == "ownerOf" or from_caller(trace, source.target)
    return False


@per_slot
def users_fill(deployment: Deployment, place: Place) -> bool:
    """Whether someone with no privilege can put an address of their choice there."""
    return any(
        writer_of(trace, write) is Writer.ANYONE and from_caller(trace, written_value(write, place))
        for trace, write in deployment.writes_to(place)
    )


def is_assigned_to_caller(trace: Trace, value: Value) -> bool:
    """It is what the privileged have recorded for the caller, so for a stranger it is zero."""
    places = filter(None, map(loaded_from, (value, *equals(trace, value))))
    return any(p.is_callers and Writer.NOBODY < who_writes(trace.deployment, p) < Writer.ANYONE for p in places)


def is_vetted(trace: Trace, value: Value) -> bool:
    return value.key in _vetted(trace)


def is_free_at(trace: Trace, value: Value, event: Event) -> bool:
    """Like `from_caller`, but a list that is asked only on another branch does not count."""
    vetting = _vetted(trace).get(value.key, 0)
    elsewhere = is_input(value) and not trace.shares_path(event, vetting)
    return from_caller(trace, value) or (bool(vetting) and elsewhere)


@remembered
def _vetted(trace: Trace) -> dict[int, int]:
    """Arguments that must be on a list that users cannot extend, or equal to something that they do not pick.
    Each has the bits of the events that see to it."""
    found: list[tuple[int, int]] = []
    required = 0
    for check in trace.checks:
        if not check.deps & ARGUMENT or not (check.enforced or (trace.actions and _gates_everything(trace, check))):
            continue
        demanded = _demands(check.condition)
        required |= depended_on(demanded)
        for part in (part for atom in demanded for part in atom.parts(ARGUMENT, conditions=True)):
            if part.op == "==":
                pairs = (part.args, part.args[::-1])
                found += [(a.key, check.bit) for a, b in pairs if b.number != 0 and not b.origins & (ARGUMENT | CALLER)]
            elif part.op == "load" and who_writes(trace.deployment, part.event.place) is not Writer.ANYONE:
                found += [(key.key, check.bit) for key in part.event.place.keys]
    for call in trace.calls:
        asks = call.message.is_query and (call.bit & required or not (call.bit & trace.used or _may_fail(trace, call)))
        if asks and not call.target.origins & ARGUMENT and call.name not in names.TOKEN_AMOUNT_CALLS:
            found += [(argument.key, call.bit) for argument in call.arguments]
    for opaque in trace.opaque:
        if opaque in guards(trace):
            found += [(argument.key, opaque.bit) for argument in opaque.arguments]
    return masks_by(found)


def _demands(condition: Value) -> list[Value]:
    """Its parts with the negations pushed in, without those that only want something to be off a list."""
    found, pending = [], [(condition, True)]
    for value, holds_true in islice(pending, _MOST_DEMANDS):
        if value.op == "!":
            pending.append((value.args[0], not holds_true))
        elif value.op in ("&&", "||"):
            pending += [(arg, holds_true) for arg in value.args]
        elif (atom := value if holds_true else values.negation(value)).op != "!":
            found.append(atom)
    return found


def _may_fail(trace: Trace, call: Call) -> bool:
    """It is inside `try`, and the function can go on to act after a `catch`."""
    outcomes = (c for c in trace.checks if c.condition.op == "succeeded" and c.condition.event is call)
    return call.message.caught and not any(_gates_everything(trace, check) for check in outcomes)


def inputs_of(trace: Trace, value: Value) -> list[Input]:
    """The arguments that a value is made of."""
    if not value.origins & ARGUMENT:
        return []
    return [given for given in trace.among(value.deps, Input) if holds(trace, value, given.value)]


@remembered
def payments_in(trace: Trace) -> int:
    """The bits of the events by which the caller gives something up."""
    paid: list[Event] = [
        check for check in trace.checks if check.deps & CALLVALUE and not _wants_no_value(check.condition)
    ]
    paid += [
        write for write in trace.writes if write.value.deps & CALLVALUE or (write.place.is_callers and _lowers(write))
    ]
    for call in trace.actions:
        pulls = call.arguments and call.arguments[0].origins & SENDER and call.name not in names.PAYING_CALLS
        if (pulls and _may_charge(trace, call)) or call.sent.deps & CALLVALUE:
            paid.append(call)
    return bits(paid)


def _may_charge(trace: Trace, call: Call) -> bool:
    """A call that is only told who the caller is, or whose code takes nothing from anyone, is no payment."""
    if len(call.arguments) < 2 and not call.bit & trace.used:
        return False
    targets = trace.deployment.targets(call)
    return not targets or any(t.actions or t.opaque or t.requirements or any(map(_lowers, t.writes)) for t in targets)


def _wants_no_value(condition: Value) -> bool:
    return condition.op == "==" and condition.args[0].op == "callvalue" and condition.args[1].number == 0


def _lowers(write: Write) -> bool:
    return write.value.op == "-" or write.value.number == 0


@remembered
def guarding_places(deployment: Deployment) -> dict[object, tuple[Trace, Event, Place]]:
    """By slot, the variables that decide who is privileged, each with one check that relies on it."""
    found: dict[object, tuple[Trace, Event, Place]] = {}
    for trace in (*deployment.transactions, *deployment.unused_modifiers):
        for event, level in guards(trace).items():
            if level is Access.PRIVILEGED and isinstance(event, Check) and _gates_everything(trace, event):
                for place in _identities(event.condition):
                    found.setdefault(place.slot, (trace, event, place))
    return found


def _identities(condition: Value) -> list[Place]:
    parts = list(condition.parts(CALLER, conditions=True))
    compared = [
        arg for part in parts if part.op in ("==", "!=") and any(map(is_caller, part.args)) for arg in part.args
    ]
    listed = [part for part in parts if part.op == "load" and part.event.place.is_callers]
    return [place for value in (*compared, *listed) if (place := loaded_from(value.unpacked()))]


def _gates_everything(trace: Trace, check: Check) -> bool:
    """A requirement, or a branch that holds all that the function does, as `if (...) _;` does."""
    return check.enforced or all(event.dominators & check.bit for event in (*trace.writes, *trace.actions))


@per_expression
def given_in(trace: Trace, value: Value) -> dict[int, Value]:
    """By key, the arguments or their fields that a value is made of. An index or a condition only steers."""
    found, pending, seen = {}, [value], set()
    while pending:
        part = pending.pop()
        if part.origins & ARGUMENT and part not in seen and part.data != "length":
            seen.add(part)
            if part.op != "cast" and part.op in _AS_GIVEN and is_input(part):
                found[part.key] = part
            else:
                pending += part.args[: 1 if part.op == "index" else 2 if part.op in ("select", "with") else None]
    return found
