"""State is read that was never set, or is set where nothing reads it."""

from collections.abc import Iterator

from sentry.facts import upgrades
from sentry.facts.guards import is_open
from sentry.facts.initializers import has_initializer_modifier, runs_once
from sentry.facts.origins import guarding_places
from sentry.facts.storage_sharing import runs_on_host_storage, written_as_whole_slots
from sentry.findings import Severity
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Note, Read
from sentry.flow.trace.places import Place, loaded_from
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.uses import first_write_through, is_passed_around, writes_over
from sentry.flow.trace.values import Value
from sentry.rules import wording
from sentry.rules.claims import Claim, doubt, in_contract, kind, signals
from sentry.solidity.program.symbols import Contract


@kind(
    "uninitialized_storage/storage_pointer",
    "An unset storage pointer overwrites slot 0",
    Severity.HIGH,
    "declare it memory, or point it at storage",
    needs="notes",
)
def storage_pointer(trace: Trace) -> Iterator[Claim]:
    """A write through a storage pointer that was never set."""
    for note in trace.noted("unset_pointer"):
        if write := first_write_through(trace, note):
            says = f"writes through {wording.text(note)}, which points at the contract's first variables"
            yield Claim(note, says, "points at slot 0", [(note, "points at slot 0"), (write, "overwrites them")])


@remembered
def _is_fully_known(deployment: Deployment) -> bool:
    """No code that we cannot read, and no computed slot, could write its variables."""
    contract = deployment.contract
    if not contract or not contract.is_deployable or contract.has_missing_base or contract.file.unit.syntax_errors:
        return False
    traces = [*deployment.entries, *deployment.construction]
    return not any(
        any(not opaque.is_modifier for opaque in trace.opaque)
        or any(call.how == "delegatecall" for call in trace.calls)
        or any(
            write.place.variable is None
            and write.frame.body.uses_assembly
            and not write.frame.function.file.is_dependency
            for write in trace.writes
        )
        for trace in traces
    )


@remembered
def _written_by_spare_code(deployment: Deployment) -> set[object]:
    return {write.place.slot[0] for spare in deployment.unreached for write in spare.writes}


def _is_factor(trace: Trace, read: Read) -> bool:
    """Zero makes the whole result zero, or makes the function revert."""
    return read.value in _factors(trace)


@remembered
def _factors(trace: Trace) -> set[Value]:
    scalings = [c for c in trace.computations if c.operator in ("*", "/") and c.value in trace.root.results]
    return {side for compute in scalings for side in (compute.left, compute.right)}


def _never_set(trace: Trace, read: Read) -> bool:
    variable, flow = read.place.variable, trace.deployment.flow
    if not variable or not isinstance(variable.scope, Contract) or variable.scope.file.is_dependency:
        return False
    if variable.type.struct and variable.type.struct.scope is not variable.scope:
        return False  # a struct at slot 0 is how a diamond's facets share storage
    whole = read.place.whole()
    if trace.deployment.writes_to(whole) or not _is_fully_known(trace.deployment):
        return False
    if runs_on_host_storage(trace) or variable in written_as_whole_slots(trace.deployment):
        return False
    if whole.slot[0] in _written_by_spare_code(trace.deployment):
        return False  # it waits for a contract that is not written yet
    if (
        not variable.scope.functions
        and not any(map(runs_once, trace.deployment.entries))
        and len(flow.program.leaves(variable.scope, 3)) < 3
    ):
        return False  # a bare layout, for a proxy whose other parts are elsewhere
    # Contracts that share a storage base may run behind one proxy.
    return not any(
        other.writes_to(whole) or not _is_fully_known(other)
        for other in map(trace.deployment.other, flow.program.leaves(variable.scope, 12))
    )


@kind(
    "uninitialized_storage/never_written",
    "A variable is read and never set",
    Severity.MEDIUM,
    "set it, or make it a constant",
    needs="reads",
)
def never_written(trace: Trace) -> Iterator[Claim]:
    """A variable that an entry point relies on and that no code sets."""
    yield from _unreachable_role(trace)
    for read in trace.reads if trace.is_entry else ():
        if trace.flows_to(read, "check", "effect", "result") and _never_set(trace, read):
            reported_only = any(result.key == read.value.key for result in trace.root.results)
            harmless = (
                reported_only
                or read.type.is_reference
                or not (trace.changes_state or trace.flows_to(read, "check") or _is_factor(trace, read))
            )
            says = f"relies on {read.place.name}, which nothing ever sets"
            yield Claim(
                read,
                says,
                "always zero",
                lead=doubt(no_loss_shown=harmless),
                signals=signals(keyed=read.place.keys),
                choice=in_contract(trace, read.place.name),
                facts={"variable": read.place.name},
            )


@kind(
    "uninitialized_storage/memory_copy",
    "A change to a copy in memory is never stored",
    Severity.HIGH,
    "declare the variable storage, or write the copy back",
    needs="notes",
)
def memory_copy(trace: Trace) -> Iterator[Claim]:
    """A change to a copy of storage that nothing stores or reads."""
    for note in trace.noted("memory_write") if not trace.function.is_view else ():
        place = loaded_from(note.operands[0])
        if not place or note.frame.function.is_view:
            continue
        if (trace.flows_to(note, "anything") or is_passed_around(trace, note)) and not _is_only_announced(trace, note):
            continue
        is_parameter = any(argument.event is note.operands[0].event for argument in note.frame.arguments)
        if not is_parameter and not writes_over(trace, place):
            says = f"changes a memory copy of {place.name} and never stores it"
            yield Claim(note, says, "lost when the function ends", [(note.operands[0].event, "copied here")])


def _is_only_announced(trace: Trace, change: Note) -> bool:
    """An event tells of the change, and it goes into no condition, write or call."""
    acts = trace.flows_to(change, "check", "effect") or any(change.feeds(call) for call in trace.calls)
    return trace.is_entry and not acts and any(change.feeds(emit) for emit in trace.emits)


def _is_upgradeable(deployment: Deployment) -> bool:
    return (
        any(base.name.startswith("Initializable") for base in deployment.contract.order)
        if deployment.contract
        else False
    )


@kind(
    "uninitialized_storage/constructor_in_proxy",
    "A constructor sets state that a proxy will not have",
    Severity.MEDIUM,
    "set it in the initializer, or make it immutable",
    needs="writes",
)
def constructor_in_proxy(trace: Trace) -> Iterator[Claim]:
    """State that only the constructor of an upgradeable contract sets."""
    deployment = trace.deployment
    if not trace.is_constructor or not _is_upgradeable(deployment) or not any(map(runs_once, deployment.entries)):
        return
    for write in trace.writes:
        variable = write.place.variable
        if not variable or variable.node.mutability or write.value.number == 0 or variable.scope.file.is_dependency:
            continue
        readers = [reader for reader, _ in deployment.reads_of(write.place) if not runs_once(reader)]
        setters = [writer for writer, _ in deployment.writes_to(write.place) if writer.is_entry]
        if readers and not any(map(runs_once, setters)) and not upgrades.may_be_preset(variable):
            reader = wording.function(readers[0])
            says = f"sets {write.place.name} in the implementation only, so {reader} reads zero behind a proxy"
            yield Claim(
                write,
                says,
                "not in the proxy's storage",
                lead=doubt(may_be_intended=setters),
                choice=in_contract(trace),
            )


def _unreachable_role(trace: Trace) -> Iterator[Claim]:
    """An owner whom only the owner can appoint, in an initializer that appoints nobody."""
    deployment = trace.deployment
    if not trace.is_entry or not has_initializer_modifier(trace) or not _is_fully_known(deployment):
        return
    for _, _, place in guarding_places(deployment).values():
        writes = [(writer, write) for writer, write in deployment.writes_to(place) if writer.is_entry]
        users = [
            t
            for t, read in deployment.reads_of(place)
            if t.flows_to(read, "check") and not t.function.file.is_dependency
        ]
        closed = all(not runs_once(w) and not is_open(w, write) and _relies_on(w, place) for w, write in writes)
        if users and writes and closed and not place.keys:
            says = f"never sets {place.name}, so behind a proxy nobody can call {wording.function(users[0])}"
            yield Claim(trace.events[0], says, "leaves it at zero", frame=trace.root, facts={"variable": place.name})


def _relies_on(writer: Trace, place: Place) -> bool:
    """Every variable that guards the writer is this one, or starts unset too, as a pending owner does."""
    for read in writer.among(writer.tested, Read):
        setters = [setter for setter, _ in writer.deployment.writes_to(read.place)]
        if not read.place.overlaps(place) and (any(map(runs_once, setters)) or not any(s.is_entry for s in setters)):
            return False
    return not any(writer.flows_to(call, "check") for call in writer.calls)
