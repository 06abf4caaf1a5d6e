"""Where a function's values go, indexed once for all the rules that ask."""

from collections.abc import Iterable

from sentry.flow.trace.answers import remembered
from sentry.flow.trace.contents import expression_mark, expressions
from sentry.flow.trace.events import Call, Event, Frame, Input, Note, Read, Write
from sentry.flow.trace.lookup import Lookup, by_deps, grouped, masks_by
from sentry.flow.trace.places import Place, per_slot
from sentry.flow.trace.trace import Trace, bits, depended_on
from sentry.flow.trace.values import Value


@remembered
def writes_fed(trace: Trace) -> Lookup[Write]:
    """Finds the writes whose value depends on something."""
    return Lookup((write, write.value.deps, write.bit) for write in trace.writes)


@remembered
def actions_fed(trace: Trace) -> Lookup[Call]:
    return by_deps(trace.actions)


@per_slot
def writes_over(trace: Trace, place: Place) -> int:
    """The bits of the writes that can touch the place, whatever the keys."""
    return bits(write for write in _writes_by_variable(trace).get(place.slot[0], ()) if write.place.overlaps(place))


@remembered
def _writes_by_variable(trace: Trace) -> dict[object, list[Write]]:
    return grouped((write.place.slot[0], write) for write in trace.writes)


@per_slot
def reads_over(trace: Trace, place: Place) -> list[Read]:
    return [read for read in _reads_by_variable(trace).get(place.slot[0], ()) if read.place.overlaps(place)]


@remembered
def _reads_by_variable(trace: Trace) -> dict[object, list[Read]]:
    return grouped((read.place.slot[0], read) for read in trace.reads)


def first_write_holding(trace: Trace, part: Value, within: int = -1) -> Write | None:
    return _writes_by_contents(trace).first(expression_mark(trace, part), within)


@remembered
def _writes_by_contents(trace: Trace) -> Lookup[Write]:
    return Lookup((write, expressions(trace)(write.value), write.bit) for write in trace.writes)


def first_action_holding(trace: Trace, part: Value, within: int) -> Call | None:
    return _actions_by_contents(trace).first(expression_mark(trace, part), within)


@remembered
def _actions_by_contents(trace: Trace) -> Lookup[Call]:
    return Lookup((call, expressions(trace).of_all(call.arguments), call.bit) for call in trace.actions)


def writes_computed_by(trace: Trace, op: str) -> int:
    """The bits of the writes whose value is the result of this operation."""
    return _writes_by_op(trace).get(op, 0)


@remembered
def _writes_by_op(trace: Trace) -> dict[str, int]:
    return masks_by((write.value.op, write.bit) for write in trace.writes)


def calls_to(trace: Trace, target: Value) -> int:
    return _calls_by_target(trace).get(target.key, 0)


@remembered
def _calls_by_target(trace: Trace) -> dict[int, int]:
    return masks_by((call.target.key, call.bit) for call in trace.calls)


def calls_named(trace: Trace, name: str) -> int:
    return _calls_by_name(trace).get(name, 0)


@remembered
def _calls_by_name(trace: Trace) -> dict[str, int]:
    return masks_by((call.name, call.bit) for call in trace.calls)


def calls_given(trace: Trace, argument: Value) -> int:
    return _calls_by_argument(trace).get(argument.key, 0)


@remembered
def _calls_by_argument(trace: Trace) -> dict[int, int]:
    return masks_by((argument.key, call.bit) for call in trace.calls for argument in call.arguments)


@remembered
def stored_keys(trace: Trace) -> set[int]:
    """The keys of the values that are written as they are."""
    return {write.value.key for write in trace.writes}


@remembered
def raw_results(trace: Trace) -> int:
    """The bits of the places where assembly looks at what the last call returned."""
    return bits(trace.noted("returndata"))


@remembered
def _effects(trace: Trace) -> int:
    return trace.action_bits | bits(trace.writes)


def has_effects_after(trace: Trace, event: Event) -> bool:
    return bool(trace.following(event, _effects(trace)))


def first_write_in(trace: Trace, frame: Frame) -> Write | None:
    return trace.first(frame.span, Write)


def first_write_through(trace: Trace, pointer: Note) -> Write | None:
    return next(
        (write for write in _writes_by_variable(trace).get(pointer.value.key, ()) if pointer.feeds(write)), None
    )


def is_passed_around(trace: Trace, event: Event) -> bool:
    """Its outcome goes into an internal call, or comes out of one."""
    return bool(event.bit & _passed_around(trace))


@remembered
def _passed_around(trace: Trace) -> int:
    return depended_on(value for frame in trace.frames for value in (*frame.arguments, *frame.results))


def first_to_use(trace: Trace, event: Event, origin: int) -> bool:
    return event.live and bool(event.deps & origin) and not any(e.deps & origin for e in trace.among(event.deps, Event))


def arguments_behind(trace: Trace, value: Value) -> tuple[Input, ...]:
    return tuple(trace.among(value.deps, Input))


def shares_path_with(trace: Trace, event: Event, others: Iterable[Event]) -> bool:
    return trace.shares_path(event, bits(others))
