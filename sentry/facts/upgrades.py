"""How a contract behind a proxy is set up: its initializers, its parents', and the lock on its implementation."""

from typing import TYPE_CHECKING

from sentry.facts.initializers import runs_once
from sentry.facts.origins import guarding_places
from sentry.facts.storage_sharing import refuses_own_address
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Frame, Write
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import ARGUMENT
from sentry.solidity.program.project import Program
from sentry.solidity.program.symbols import Function, Variable
from sentry.solidity.storage.annotations import allows
from sentry.solidity.tables import names

if TYPE_CHECKING:
    from sentry.solidity.storage.proxies import Proxies


def _modifiers(function: Function) -> list[str]:
    return [used.path[-1] for used in function.node.modifiers if names.INITIALIZER_NAME.match(used.path[-1])]


def is_initializer(trace: Trace) -> bool:
    contract = trace.deployment.contract
    if not (trace.is_entry and contract and contract.is_deployable and _modifiers(trace.function)):
        return False
    return runs_once(trace)


def is_first_initializer(trace: Trace) -> bool:
    """A reinitializer runs on a proxy that is set up already."""
    return is_initializer(trace) and "initializer" in _modifiers(trace.function)


def version_of(trace: Trace) -> int | None:
    """The version to which an initializer takes a proxy. None if it has no such modifier, or no fixed version."""
    from sentry.solidity.storage.constants import number_of  # the hook seldom needs it

    for used in trace.function.node.modifiers:
        if used.path[-1].lower() == "initializer":
            return 1
        if used.path[-1] == "reinitializer" and used.arguments:
            return number_of(used.arguments[0], trace.function.scope, trace.deployment.contract)
    return None


def takes_any_version(trace: Trace) -> bool:
    """Its version is an argument, or counts on from the last, so it is never used up."""
    given = [f.arguments for f in trace.frames if f.is_modifier and f.function.name == "reinitializer"]
    given += [each.arguments for each in trace.opaque if each.name == "reinitializer"]
    counted = (v.origins & ARGUMENT or (v.op == "+" and not v.is_constant) for versions in given for v in versions)
    return version_of(trace) is None and any(counted)


def allowed(trace: Trace, fault: str) -> bool:
    """By OpenZeppelin's annotation, on the initializer or on its contract."""
    holders = trace.function, trace.function.contract, trace.deployment.contract
    return any(holder and allows(holder.file, holder.node, fault) for holder in holders)


def may_be_preset(variable: Variable) -> bool:
    """OpenZeppelin's annotation says that its initial value is meant for the implementation alone."""
    return allows(variable.scope.file, variable.node, "state-variable-assignment")


def chosen_writes(trace: Trace) -> list[Write]:
    """Those whose value is not the same for every caller."""
    return [
        write
        for write in own_writes(trace)
        if not write.value.is_constant or not all(k.is_constant for k in write.place.keys)
    ]


def own_writes(trace: Trace) -> list[Write]:
    """Without the flags that the modifiers keep."""
    return [write for write in trace.writes if not any(frame.is_modifier for frame in write.frame.stack())]


def _is_parent_initializer(function: Function) -> bool:
    return (
        function.has_body
        and function.node.visibility != "private"
        and bool(set(_modifiers(function)) - {"reinitializer"})
    )


def _matters(write: Write) -> bool:
    """A lock or a pause of a library works from zero too."""
    return not write.value.is_constant or (write.value.number != 0 and not write.frame.function.file.is_dependency)


@remembered
def skipped_parents(deployment: Deployment) -> list[tuple[Function, Write]]:
    """Each parent's initializer that nothing runs, with a write that nothing makes up for."""
    contract = deployment.contract
    if not contract or contract.has_missing_base:
        return []
    set_up = [*(trace for trace in deployment.entries if runs_once(trace)), *deployment.construction]
    reached = {frame.function for trace in (*deployment.entries, *set_up) for frame in trace.frames}
    written = [write.place for trace in set_up for write in trace.writes]
    guarding = [place for _, _, place in guarding_places(deployment).values() if not place.keys]
    found = []
    for base in reversed(contract.order[1:]):
        own = [function for function in base.functions if _is_parent_initializer(function)]
        if own and reached.isdisjoint(own) and contract.dispatch(own[0]) is own[0]:
            writes = [write for write in own_writes(deployment.trace(own[0])) if _matters(write)]
            # An owner who is never set is uninitialized_storage/never_written.
            unset = [w for w in writes if not any(place.overlaps(w.place) for place in (*written, *guarding))]
            found += [(own[0], write) for write in unset if deployment.reads_of(write.place) or _is_public(write)][:1]
    return found


def _is_public(write: Write) -> bool:
    return bool(write.place.variable and write.place.variable.node.visibility == "public")


def repeated_parents(trace: Trace) -> list[tuple[Function, Write, Write]]:
    """A parent's initializer, and the same write in two runs of it on one path."""
    found = []
    first: dict[object, tuple[Frame, Write]] = {}
    for write in filter(_matters, own_writes(trace)):
        run = next((frame for frame in write.frame.stack() if _is_parent_initializer(frame.function)), None)
        if run and run.parent and not run.foreign:
            earlier_run, earlier = first.setdefault((run.function.contract, write.place.key), (run, write))
            same = _stem(earlier_run.function) == _stem(run.function)
            if same and earlier_run is not run and write.past & earlier.bit:
                found.append((run.function, earlier, write))
    return found


def _stem(initializer: Function) -> str:
    return initializer.name.removesuffix("_unchained")


def is_left_open(trace: Trace) -> bool:
    """No constructor touches what the initializer tests, and the contract is meant for a proxy."""
    deployment, contract = trace.deployment, trace.deployment.contract
    if not contract or contract.has_missing_base or trace.opaque:
        return False
    tested = [read.place for read in trace.reads if read.bit & trace.tested]
    closing = [write.place for each in deployment.construction for write in each.writes]
    if any(place.overlaps(flag) for place in closing for flag in tested) or any(
        t.opaque for t in deployment.construction
    ):
        return False
    deployment.rests_on_more = True
    return _proxies(deployment.flow.program).evidence(contract) is not None


@remembered
def _proxies(program: Program) -> "Proxies":
    from sentry.solidity.storage.proxies import Proxies

    return Proxies(program)


def can_be_destroyed(deployment: Deployment) -> bool:
    """At its own address it can run another's code or destroy itself. UUPS upgrades run only behind a proxy."""
    return any(
        call.how == "selfdestruct" or (call.how == "delegatecall" and call.target.op != "this")
        for trace in deployment.transactions
        if not refuses_own_address(trace)
        for call in trace.calls
    )
