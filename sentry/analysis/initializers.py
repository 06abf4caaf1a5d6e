"""Functions that work only once, or only while the contract is being set up."""

from sentry.protocols import names
from sentry.trace.answers import remembered
from sentry.trace.deployment import Deployment
from sentry.trace.places import Place, loaded_from, per_slot
from sentry.trace.trace import Trace
from sentry.trace.values import Value


@remembered
def runs_once(trace: Trace) -> bool:
    """An initializer: it demands that something is unset, and leaves it set."""
    if has_initializer_modifier(trace):
        return True
    written = {write.place.key for write in trace.writes}
    for check in trace.checks if written else ():
        for place in demanded_unset(check.condition):
            if place.key not in written or not all(key.is_constant for key in place.keys):
                continue
            guarded = check.enforced or all(write.dominators & check.bit for write in trace.writes)
            if guarded and not _is_reset(trace.deployment, place):
                return True
    return False


@per_slot
def _is_reset(deployment: Deployment, place: Place) -> bool:
    return any(write.value.number == 0 or write.value.op == "-" for _, write in deployment.writes_to(place))


@remembered
def has_initializer_modifier(trace: Trace) -> bool:
    used = [frame.function.name for frame in trace.frames if frame.is_modifier] + [o.name for o in trace.opaque]
    return any(names.INITIALIZER_NAME.match(name) for name in used)


def demanded_unset(condition: Value) -> list[Place]:
    if condition.op in ("&&", "||"):
        return [place for arg in condition.args for place in demanded_unset(arg)]
    unset = condition.op == "!" or (condition.op in ("==", "<=") and condition.args[1].number == 0)
    if not unset:
        return []
    subject = condition.args[0]
    place = loaded_from(subject) or (loaded_from(subject.args[0]) if subject.data == "length" else None)
    return [place] if place else []


@remembered
def required_unset(trace: Trace) -> list[Place]:
    places = (place for check in trace.requirements for place in demanded_unset(check.condition))
    return list({place.key: place for place in places}.values())


@remembered
def in_setup(trace: Trace) -> bool:
    """It works only until anyone ends a set-up phase, for good, with another function."""
    for place in (place for place in required_unset(trace) if not place.keys):
        writes = trace.deployment.writes_to(place)
        if writes and all(w.value.number and len(t.writes) == 1 and not t.actions for t, w in writes):
            return True
    return False
