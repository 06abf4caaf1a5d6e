"""Functions that work only once, or only while the contract is being set up."""

from sentry.facts.dry_run import Storage, dry_run
from sentry.flow.trace.answers import remembered, remembered_by
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Check, Event
from sentry.flow.trace.places import Place, loaded_from, per_slot
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import ARGUMENT, SENDER, Value
from sentry.solidity.program.symbols import Function
from sentry.solidity.tables import names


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
    conditions = [check.condition for check in trace.requirements] if written else []
    return any(_steps_version(each, written) or _leaves_given_stage(trace, each, written) for each in conditions)


def _leaves_given_stage(trace: Trace, condition: Value, written: set[int]) -> bool:
    """It ends a stage that nothing here begins, so only the set-up of a proxy can have begun it."""
    if condition.op != "==" or not (stage := condition.args[1].number):
        return False
    place = loaded_from(condition.args[0])
    if place is None or place.keys or place.key not in written:
        return False
    return all(write.value.number not in (None, stage) for _, write in trace.deployment.writes_to(place))


def _steps_version(condition: Value, written: set[int]) -> bool:
    """A fixed number must be the next after a stored one, and is then stored."""
    if condition.op != "==" or not condition.args[1].number or (step := condition.args[0]).op != "+":
        return False
    place = loaded_from(step.args[0])
    return step.args[1].number == 1 and place is not None and not place.keys and place.key in written


@per_slot
def _is_reset(deployment: Deployment, place: Place) -> bool:
    later = (write for trace, write in deployment.writes_to(place) if not trace.is_constructor)
    return any(write.value.number == 0 or write.value.op == "-" for write in later)


@remembered
def has_initializer_modifier(trace: Trace) -> bool:
    """A modifier that can be read is judged by what it does, and any other by its name."""
    modifiers = {frame.function for frame in trace.frames if frame.is_modifier and not frame.foreign}
    return any(names.INITIALIZER_NAME.match(opaque.name) for opaque in trace.opaque) or any(
        _closes_for_good(trace.deployment, modifier) or _needs_set_up_running(trace.deployment, modifier)
        for modifier in modifiers
    )


@remembered_by(id)
def _after_only_call(deployment: Deployment, modifier: Function) -> Storage | None:
    """What a modifier leaves in storage, if it lets a first call through and no second one."""
    trace = deployment.trace(modifier)
    after = dry_run(trace, {}) if trace.writes and trace.checks else None
    return after if after and dry_run(trace, after) is None else None


@remembered_by(id)
def _closes_for_good(deployment: Deployment, modifier: Function) -> bool:
    if _after_only_call(deployment, modifier) is None:
        return False
    last_writes = {write.place.key: write for write in deployment.trace(modifier).writes}.values()
    flags = [write.place for write in last_writes if write.value.number != 0]
    return not all(_is_reopened(deployment, flag) for flag in flags)


def _is_reopened(deployment: Deployment, flag: Place) -> bool:
    return any(trace.is_entry and write.value.number == 0 for trace, write in deployment.writes_to(flag))


@remembered_by(id)
def _needs_set_up_running(deployment: Deployment, modifier: Function) -> bool:
    """It passes neither before nor after an initializer of its contract, whose flags it reads."""
    trace = deployment.trace(modifier)
    if trace.writes or not trace.reads or trace.tested & (SENDER | ARGUMENT) or dry_run(trace, {}) is not None:
        return False
    read = {each.place.slot for each in trace.reads}
    return any(
        read <= {write.place.slot for write in deployment.trace(sibling).writes} and dry_run(trace, after) is None
        for sibling in modifier.scope.functions
        if sibling.node.kind == "modifier" and sibling.has_body and (after := _after_only_call(deployment, sibling))
    )


def demanded_unset(condition: Value) -> list[Place]:
    if condition.op in ("&&", "||"):
        return [place for arg in condition.args for place in demanded_unset(arg)]
    unset = condition.op == "!" or (condition.op in ("==", "<=") and condition.args[1].number == 0)
    if not unset:
        return []
    subject = condition.args[0]
    place = loaded_from(subject) or (loaded_from(subject.args[0]) if subject.data == "length" else None)
    return [place] if place else []


def only_before_launch(trace: Trace, event: Event) -> bool:
    """It lies in a branch that is taken only until a flag is raised, and nothing lowers that flag again."""
    branches = (check.condition for check in trace.among(event.dominators, Check) if not check.enforced)
    flags = [place for condition in branches for place in _shown_unset(condition) if not place.keys]
    later = ([w for t, w in trace.deployment.writes_to(flag) if not t.is_constructor] for flag in flags)
    return any(writes and all(write.value.number for write in writes) for writes in later)


def _shown_unset(condition: Value) -> list[Place]:
    if condition.op == "!=" and condition.args[1].number == 1 and (place := loaded_from(condition.args[0])):
        return [place] if place.variable and place.variable.type.kind == "bool" else []
    return demanded_unset(condition) if condition.op != "||" else []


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
