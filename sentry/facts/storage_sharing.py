"""Storage that is shared: by the facets of a diamond, by a module and its hosts, and by variables in one slot."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from sentry.facts.conditions import conjuncts
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Call
from sentry.flow.trace.places import Place, loaded_from
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import ARGUMENT, Value
from sentry.solidity.program.symbols import Contract, Variable
from sentry.solidity.syntax import nodes

if TYPE_CHECKING:
    from sentry.solidity.storage.shapes import Position

_MOST_FACETS = 32


def facets_sharing(trace: Trace, place: Place) -> Iterator[tuple[Deployment, Place]]:
    """The hosts and the other facets that can reach the place, each with the place as it names it.

    Facets keep their state in a struct that is declared outside them, at a fixed slot or as their first variable.
    """
    deployment, variable = trace.deployment, place.variable
    own = deployment.contract
    for host in dict.fromkeys(proxy.deployment for proxy, _, _ in delegations_to(deployment)):
        if variable is None:
            yield host, place
        elif twin := next(
            (v for v, at in _positions(host).items() if at == _positions(deployment).get(variable)), None
        ):
            yield host, Place((twin, *place.slot[1:]), place.keys, place.name, twin)
    if not own or not sets_up_no_storage(deployment):
        return
    if variable is None:
        homes = [
            f.function.scope for f in trace.frames if any(r.location == "storage" for r in f.function.node.returns)
        ]
    else:
        homes = [variable.type.struct.scope] if variable.type.struct and variable is _first_variable(own) else []
    program = deployment.flow.program
    users = (user for home in dict.fromkeys(homes) if not home.file.is_dependency for user in program.users(home.file))
    leaves = dict.fromkeys(leaf for user in islice(users, _MOST_FACETS) for leaf in program.leaves(user, _MOST_FACETS))
    for facet in filter(
        sets_up_no_storage, map(deployment.other, islice((c for c in leaves if c is not own), _MOST_FACETS))
    ):
        if variable is None:
            yield facet, place
        elif facet.contract and (twin := _first_variable(facet.contract)) and twin.type is variable.type:
            yield facet, Place((twin, *place.slot[1:]), place.keys, place.name, twin)


def _first_variable(contract: Contract) -> Variable | None:
    return next((v for base in reversed(contract.order) for v in base.variables if not v.node.mutability), None)


@remembered
def sets_up_no_storage(deployment: Deployment) -> bool:
    """As a facet or the template of a clone."""
    written = (write.place.variable for trace in deployment.construction for write in trace.writes)
    return all(variable and variable.node.mutability == "immutable" for variable in written)


def is_behind_proxy(deployment: Deployment) -> bool:
    """It refuses to run at its own address, or sets up no storage in a project that has proxies."""
    contract = deployment.contract
    proxies = bool(contract and deployment.flow.program.index.has_proxies(contract.file.path))
    return any(map(refuses_own_address, deployment.entries)) or (proxies and sets_up_no_storage(deployment))


def fellow_facets(deployment: Deployment) -> Iterator[Deployment]:
    """The contracts that share some of its storage, and so its address and its balance."""
    for trace in deployment.entries:
        for place in {read.place.slot[0]: read.place for read in trace.reads}.values():
            yield from (facet for facet, _ in facets_sharing(trace, place))


@remembered
def refuses_own_address(trace: Trace) -> bool:
    """It reverts unless it is reached by delegatecall."""
    required = (atom for check in trace.requirements for atom in conjuncts(check.condition))
    refusals = (atom for atom in required if atom.op == "!=" and not atom.deps & ARGUMENT)
    return any(side.op == "this" for atom in refusals for side in atom.args)


@remembered
def delegations_to(deployment: Deployment) -> list[tuple[Trace, Call, Place]]:
    """Where the contracts that create this one delegate to it, with the variable that holds its address.

    Empty if one of them also calls it in the ordinary way.
    """
    contract, found = deployment.contract, []
    for creator in deployment.flow.program.creators(contract) if contract and contract.is_deployable else ():
        host = deployment.other(creator)
        holders = {w.place.slot for trace in host.construction for w in trace.writes if _creates(w.value, contract)}
        for trace in host.entries if holders else ():
            for call in trace.calls:
                for place in filter(None, map(loaded_from, call.target.choices())):
                    if place.slot in holders:
                        found.append((trace, call, place))
    return found if all(call.how == "delegatecall" for _, call, _ in found) else []


def _creates(value: Value, contract: Contract | None) -> bool:
    call = value.event
    return isinstance(call, Call) and call.how == "create" and call.message.receiver.contract is contract


def runs_on_host_storage(trace: Trace) -> bool:
    """Its variables are those of whoever delegates to it."""
    return refuses_own_address(trace) or bool(delegations_to(trace.deployment))


@remembered
def written_as_whole_slots(deployment: Deployment) -> set[Variable]:
    """The variables in the slots that assembly writes by a variable's name. `sstore` sets all that is packed there."""
    writes = (write for trace in (*deployment.entries, *deployment.construction) for write in trace.writes)
    named = {write.place.variable for write in writes if isinstance(write.node, nodes.YulCall) and not write.place.keys}
    positions = _positions(deployment) if named - {None} else {}
    written = {(at.slot, at.after) for variable, at in positions.items() if variable in named}
    return {variable for variable, at in positions.items() if (at.slot, at.after) in written}


@remembered
def _positions(deployment: Deployment) -> dict[Variable, Position]:
    from sentry.solidity.storage.layout import storage_of  # the hook seldom needs it

    if not (contract := deployment.contract):
        return {}
    deployment.rests_on_more = True  # the release of a library
    by_node = {field.node: field.position for field in storage_of(contract)}
    return {each: by_node[each.node] for base in contract.order for each in base.variables if each.node in by_node}
