"""Flags that stop a contract, and lists that admit callers: whether anything can set them."""

from collections.abc import Iterator

from sentry.facts.guards import Access, guards, is_open
from sentry.facts.initializers import demanded_unset, has_initializer_modifier, runs_once
from sentry.facts.storage_sharing import runs_on_host_storage
from sentry.facts.writes import changes, reads_of_slot
from sentry.flow.trace.answers import remembered, remembered_by
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Check, Read, Write
from sentry.flow.trace.lookup import grouped
from sentry.flow.trace.places import Place, per_slot
from sentry.flow.trace.trace import Trace
from sentry.solidity.program.symbols import Contract, Function
from sentry.solidity.tables import conventions


@per_slot
def is_switch(deployment: Deployment, place: Place) -> bool:
    """A flag that only the privileged set, in functions that do little else, and that they can clear again."""
    writes = [(trace, write) for trace, write in deployment.writes_to(place) if trace.is_entry and not runs_once(trace)]
    if not writes or not all(key.is_constant for key in place.keys) or not _is_flag(place):
        return False
    small = all(len(trace.writes) <= 3 and not is_open(trace, write) for trace, write in writes)
    return small and any(not write.value.number for _, write in writes)


def _is_flag(place: Place) -> bool:
    declared = place.variable.type if place.variable else None
    for field in place.slot[1:] if declared else ():
        while declared and declared.element:
            declared = declared.element
        declared = declared.struct.fields.get(str(field)) if declared and declared.struct else None
    while declared and declared.element:
        declared = declared.element
    return declared.kind == "bool" if declared else bool(conventions.PAUSE_FLAG.search(place.name))


@remembered
def is_whole(deployment: Deployment) -> bool:
    """All the code that can write its storage is in view."""
    contract, traces = deployment.contract, (*deployment.entries, *deployment.construction)
    if not contract or not contract.is_deployable or contract.has_missing_base:
        return False
    return not _may_be_module(deployment) and not any(
        trace.failure
        or runs_on_host_storage(trace)
        or any(call.how == "delegatecall" and call.target.op != "this" and _is_module(trace) for call in trace.calls)
        or any(not opaque.is_modifier and opaque.name.startswith("_") for opaque in trace.opaque)
        for trace in traces
    )


def _is_module(trace: Trace) -> bool:
    """A fallback hands whole calls on. An upgrade or a named call runs code that is meant for it."""
    return trace.function.node.kind == "fallback"


@remembered
def _in_order(deployment: Deployment) -> list[Trace]:
    """The project's own entry points: the deployed contract's first, as they are written."""
    order = deployment.contract.order if deployment.contract else ()
    own = [trace for trace in deployment.entries if not trace.function.file.is_dependency]
    return sorted(own, key=lambda trace: (order.index(trace.function.scope), trace.function.node.start))


@remembered
def _stops(trace: Trace) -> dict[object, tuple[Check, Place]]:
    """By flag, the requirement that it be off."""
    found = [(check, place) for check in trace.requirements for place in demanded_unset(check.condition)]
    written = {write.place.slot for write in trace.writes}
    return {p.slot: (check, p) for check, p in found if not p.keys and p.slot not in written and _is_flag(p)}


@per_slot
def stopped_by(deployment: Deployment, place: Place) -> list[tuple[Trace, Check]]:
    return [(trace, _stops(trace)[place.slot][0]) for trace in _in_order(deployment) if place.slot in _stops(trace)]


def unsettable_pauses(trace: Trace) -> Iterator[tuple[Check, Place, Function]]:
    """Flags that this, before all other entry points, waits on, and whose internal setter nothing calls."""
    deployment = trace.deployment
    for check, place in _stops(trace).values():
        if _is_never_set(deployment, place) and is_whole(deployment):
            users = stopped_by(deployment, place)
            if users and users[0][0] is trace and (setter := _idle_setter(deployment, place, on=True)):
                yield check, place, setter


@per_slot
def _is_never_set(deployment: Deployment, place: Place) -> bool:
    return all(write.value.number == 0 for _, write in deployment.writes_to(place))


@remembered_by(lambda place, on: (place.slot, on))
def _idle_setter(deployment: Deployment, place: Place, *, on: bool) -> Function | None:
    home = place.variable.scope if place.variable else None
    for function in home.functions if isinstance(home, Contract) else ():
        if function.has_body and function.node.kind == "function" and not function.is_entry and not function.is_view:
            writes = deployment.trace(function).writes
            if any(write.place.slot == place.slot and write.value.data is on for write in writes):
                return function
    return None


def pausings(trace: Trace) -> Iterator[Write]:
    """Where a privileged entry point does little else than set a flag that is named as a pause."""
    for write in trace.writes if trace.is_entry and len(trace.writes) <= 2 else ():
        place = write.place
        if place.keys or write.value.number == 0 or not (conventions.PAUSE_FLAG.search(place.name) and _is_flag(place)):
            continue
        if not (has_initializer_modifier(trace) or is_open(trace, write)) and is_whole(trace.deployment):
            yield write


@per_slot
def is_never_cleared(deployment: Deployment, place: Place) -> Function | None:
    """The function that would clear the flag, if nothing does."""
    later = (
        write for trace, write in deployment.writes_to(place) if trace.is_entry and not has_initializer_modifier(trace)
    )
    return _idle_setter(deployment, place, on=False) if all(write.value.number for write in later) else None


@per_slot
def is_never_tested(deployment: Deployment, place: Place) -> bool:
    """Apart from its own setters and its getter."""
    return not any(
        (trace.flows_to(read, "check", "effect") or len(trace.reads) > 1)
        and not any(write.place.slot == place.slot for write in trace.writes)
        for trace, read in deployment.reads_of(place)
    ) and not any(opaque.is_modifier for trace in deployment.transactions for opaque in trace.opaque)


@remembered
def open_business(deployment: Deployment) -> list[Trace]:
    """The project's own transactions that anyone can make."""
    return [t for t in _in_order(deployment) if t.changes_state and t.exits and is_open(t, t.exits[-1])]


@remembered
def _memberships(trace: Trace) -> list[tuple[Check, Read]]:
    """The guards that only look the caller up in one list."""
    found = []
    for check, level in guards(trace).items():
        if isinstance(check, Check) and check.enforced and level is Access.PRIVILEGED:
            subject = check.condition.args[0] if check.condition.op == "!=" else check.condition
            if isinstance(read := subject.event, Read) and subject.op == "load" and read.place.is_callers:
                found.append((check, read))
    return found


def ungrantable_roles(trace: Trace) -> Iterator[tuple[Check, Read, tuple[Trace, Write]]]:
    """Lists that this, before all other entry points, demands the caller be on, and that nobody can be put on."""
    deployment = trace.deployment
    for check, read in _memberships(trace) if trace.is_entry and not trace.function.file.is_dependency else ():
        if _first_users(deployment).get(read.place.key) is not trace:
            continue
        grants = [(writer, write) for writer, write in deployment.writes_to(read.place) if write.value.number != 0]
        if (
            not grants
            or not read.place.variable
            or any(_can_grant(writer, write, read.place) for writer, write in grants)
        ):
            continue
        if is_whole(deployment) and not _has_appointed_admins(deployment, grants):
            yield check, read, grants[0]


@remembered
def _first_users(deployment: Deployment) -> dict[int, Trace]:
    return {read.place.key: trace for trace in reversed(_in_order(deployment)) for _, read in _memberships(trace)}


def _can_grant(writer: Trace, write: Write, role: Place) -> bool:
    """It needs no place on the list itself, and it gives this role or the one that administers all."""
    tested = (check.condition.event for check in writer.requirements if write.always_follows(check))
    if any(isinstance(read, Read) and read.place.slot == role.slot and read.place.is_callers for read in tested):
        return len(role.keys) > 1 and _needs_named_role(writer, role)
    given, wanted = write.place.keys[0] if write.place.keys else None, role.keys[0]
    if given is None or len(role.keys) < 2 or not (given.is_constant and wanted.is_constant):
        return True
    return given.key == wanted.key or given.number == 0


def _needs_named_role(writer: Trace, role: Place) -> bool:
    """Its guard is another role than this one, and some account starts with a role."""
    others = any(
        r.place.slot == role.slot and r.place.key != role.key and r.place.keys[0].is_constant
        for _, r in _memberships(writer)
    )
    return others and any(each.is_constructor or runs_once(each) for each, _ in writer.deployment.writes_to(role))


def _has_appointed_admins(deployment: Deployment, grants: list[tuple[Trace, Write]]) -> bool:
    """Some role is made the administrator of another, and some account has a role from the start."""
    started = any(writer.is_constructor or runs_once(writer) for writer, _ in grants)
    tables = [r.place for w, write in grants for r in w.reads if r.place.slot != write.place.slot and r.place.keys]
    return started and any(deployment.writes_to(table) for table in tables)


def is_asked_by_others(deployment: Deployment, place: Place) -> bool:
    """An interface of the project that the contract has declares the flag's getter."""
    order = deployment.contract.order if deployment.contract else ()
    interfaces = [each for each in order if each.node.kind == "interface" and not each.file.is_dependency]
    return any(place.name.strip("_") in each.declared for each in interfaces)


def _may_be_module(deployment: Deployment) -> bool:
    """It works on storage at a fixed slot, and nothing sets it up: that is done by whoever delegates to it."""
    set_up = (write for trace in deployment.construction for write in trace.writes if not write.value.is_constant)
    if any(not write.place.variable or not write.place.variable.node.mutability for write in set_up):
        return False
    shared = any(write.place.variable is None for trace in deployment.transactions for write in trace.writes)
    return shared and not any(map(runs_once, deployment.transactions))


def pausable_wrappers(trace: Trace) -> Iterator[tuple[Trace, Check, Place]]:
    """The entry points that test a switch and then do nothing but call this open one, which does not test it."""
    if not (changes(trace) and trace.function.node.visibility == "public" and trace.inputs):
        return
    for other in _wrappers(trace.deployment).get(trace.function, ()):
        for check in other.requirements:
            for place in demanded_unset(check.condition):
                unread = not reads_of_slot(trace, place.slot) and not any(o.is_modifier for o in trace.opaque)
                if unread and is_switch(trace.deployment, place) and is_open(trace, trace.writes[-1]):
                    yield other, check, place


@remembered
def _wrappers(deployment: Deployment) -> dict[Function, list[Trace]]:
    return grouped(
        (frame.function, trace)
        for trace in deployment.transactions
        for frame in trace.frames
        if frame.parent is trace.root and frame.function.is_entry and changes(trace)
        if all(found[0].write.bit & frame.span for found in changes(trace).values())
        and not trace.action_bits & ~frame.span
    )
