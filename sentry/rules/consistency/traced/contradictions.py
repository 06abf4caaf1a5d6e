"""Conditions that are decided before they are tested."""

from collections.abc import Iterator

from sentry.facts.conditions import claim_of, conjuncts, is_impossible
from sentry.facts.initializers import runs_once
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.events import Check, Opaque, Write
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import SENDER, UNKNOWN, Value, make, negation

_COMPOUND = ("&&", "||", "!")


def clashes(trace: Trace) -> Iterator[tuple[Check, bool]]:
    """Compound conditions whose parts exclude each other, each with the outcome that it always has."""
    for check in trace.checks:
        if check.condition.op in _COMPOUND and (check.other is None or check.index < check.other.index):
            for condition, outcome in ((check.condition, False), (negation(check.condition), True)):
                if is_impossible(condition) and _is_own(check):
                    yield check, outcome


def _is_own(check: Check) -> bool:
    """It does not only follow from what a caller has passed: a constant, or one value twice."""
    given = check.frame.arguments
    return not any(argument.is_constant for argument in given) and len({each.key for each in given}) == len(given)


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
        for claim, holds in map(claim_of, conjuncts(check.condition)):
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


def _is_undisturbed(trace: Trace, first: Check, second: Check) -> bool:
    between = second.past & ~first.past & (trace.action_bits | trace.of_kind(Write) | trace.of_kind(Opaque))
    return not between and second.always_follows(first) and trace.always_before(trace.events[0], second.bit)
