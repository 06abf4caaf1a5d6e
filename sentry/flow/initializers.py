"""Functions that work only once, or only while the contract is being set up."""

from sentry.flow.places import Place, loaded_from
from sentry.flow.trace import Trace, remembered
from sentry.flow.values import Value
from sentry.program import behaviour


@remembered
def runs_once(trace: Trace) -> bool:
    """An initializer: it demands that something is unset, and leaves it set."""
    if has_initializer_modifier(trace):
        return True
    for check in trace.checks if trace.writes else ():
        for place in demanded_unset(check.condition):
            writes = [write for write in trace.writes if write.place.key == place.key]
            if not writes or not all(key.is_constant for key in place.keys):
                continue
            guarded = check.enforced or all(write.dominators & check.bit for write in trace.writes)
            if guarded and not any(
                w.value.number == 0 or w.value.op == "-" for _, w in trace.deployment.writes_to(place)
            ):
                return True
    return False


@remembered
def has_initializer_modifier(trace: Trace) -> bool:
    names = [frame.function.name for frame in trace.frames if frame.is_modifier] + [o.name for o in trace.opaque]
    return any(behaviour.INITIALIZER_NAME.match(name) for name in names)


def demanded_unset(condition: Value) -> list[Place]:
    if condition.op in ("&&", "||"):
        return [place for arg in condition.args for place in demanded_unset(arg)]
    unset = condition.op == "!" or (condition.op in ("==", "<=") and condition.args[1].number == 0)
    if not unset:
        return []
    subject = condition.args[0]
    place = loaded_from(subject) or (loaded_from(subject.args[0]) if subject.data == "length" else None)
    return [place] if place else []


def in_setup(trace: Trace) -> bool:
    """It works only until anyone ends a set-up phase, for good, with another function."""
    for place in (place for check in trace.requirements for place in demanded_unset(check.condition) if not place.keys):
        writes = trace.deployment.writes_to(place)
        if writes and all(w.value.number and len(t.writes) == 1 and not t.actions for t, w in writes):
            return True
    return False
