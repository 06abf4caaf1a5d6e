"""What a condition is for."""

from sentry.facts.initializers import runs_once
from sentry.facts.locks import mutexes
from sentry.facts.signatures import signatures
from sentry.facts.summary.model import CALLER, SIGNER, TIME, Clause, Comparison, Purpose
from sentry.flow.trace.events import Call, Check, Event, Opaque, Read
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.uses import writes_over
from sentry.solidity.tables import names, unread


def purpose_of(trace: Trace, event: Event, clause: Clause, reads: list[Read], *, is_guard: bool) -> Purpose:
    """`reads` are those that the condition is computed from."""
    if any(SIGNER in test.subjects for test in clause):
        return Purpose.SIGNATURE
    if isinstance(event, Opaque) and (purpose := _by_name(event.name)):
        return purpose
    if is_guard:
        return Purpose.GUARD
    if any(map(_is_deadline, clause)):
        return Purpose.DEADLINE
    if not isinstance(event, Check):
        return (
            Purpose.PAUSE
            if isinstance(event, Call) and not event.arguments and unread.PAUSE_NAME.search(event.name)
            else Purpose.OTHER
        )
    is_fixed = not any(test.left.is_from_arguments or test.right.is_from_arguments for test in clause)
    rewritten = [read for read in reads if writes_over(trace, read.place)]
    if is_fixed and any(read.place.slot in mutexes(trace) for read in reads):
        return Purpose.LOCK
    if is_fixed and rewritten and runs_once(trace):
        return Purpose.ONCE
    if rewritten and signatures(trace) and any(map(_uses_up, clause)):
        return Purpose.NONCE
    if any(
        f"call:{call.name or call.how}" in test.subjects for call in _actions_behind(trace, event) for test in clause
    ):
        return Purpose.RESULT
    if is_fixed and all(map(_is_switch, clause)) and not rewritten and _is_switched(trace, reads):
        return Purpose.PAUSE
    if is_fixed and all(_is_switch(test) and _asks_of_a_pause(test) for test in clause):
        return Purpose.PAUSE
    return Purpose.OTHER


def _asks_of_a_pause(test: Comparison) -> bool:
    return any(subject.startswith("call:") and unread.PAUSE_GETTER_NAME.search(subject) for subject in test.subjects)


def _by_name(name: str) -> Purpose | None:
    if names.LOCK_NAME.search(name):
        return Purpose.LOCK
    if names.INITIALIZER_NAME.match(name):
        return Purpose.ONCE
    return Purpose.PAUSE if unread.PAUSE_NAME.search(name) else None


def _is_deadline(test: Comparison) -> bool:
    """The time may not be past one that comes with the call."""
    now, limit = test.left, test.right
    given = bool(limit.subjects) and all(subject[0] == "$" for subject in limit.subjects)
    return test.is_order and now.subjects == {TIME} and given


def _uses_up(test: Comparison) -> bool:
    """An entry must be unused, or a counter must have the value that was signed."""
    return test.relation == "==" and (
        test.right.number == 0 or test.left.is_from_arguments or test.right.is_from_arguments
    )


def _actions_behind(trace: Trace, check: Check) -> list[Call]:
    """The calls whose own flag of success is tested."""
    calls = trace.among(check.deps & trace.action_bits, Call)
    return [
        call
        for call in calls
        if call.is_low_level or not call.message.returns or call.message.returns[0].kind == "bool"
    ]


def _is_switch(test: Comparison) -> bool:
    """A flag is down, or one bit of a word of flags is."""
    is_down = test.relation == "==" and test.right.number == 0
    is_bit_down = test.relation == "!=" and test.left.form.op == "&" and bool(test.right.number)
    return (is_down or is_bit_down) and not test.subjects & {CALLER, TIME, "callvalue"}


def _is_switched(trace: Trace, reads: list[Read]) -> bool:
    """Some function does little else than set it."""
    return any(
        writer.is_entry and len(writer.writes) <= 2
        for read in reads
        for writer, _ in trace.deployment.writes_to(read.place)
    )
