"""A module that keeps no state of its own, and the contracts that run its functions on theirs."""

from itertools import islice

from sentry.facts.initializers import runs_once
from sentry.facts.storage_sharing import sets_up_no_storage
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Call
from sentry.flow.trace.trace import Trace
from sentry.solidity.program.symbols import Scope

_MOST_SHARERS = 32


def routes_to(trace: Trace) -> list[tuple[Trace, Call]]:
    """The delegatecalls by which contracts that share a module's storage can run this function of it."""
    function, found = trace.function, []
    for router in _routers(trace.deployment) if trace.reads or trace.writes else ():
        for entry in router.entries:
            forwards = entry.function.signature == function.signature or entry.function.name == "fallback"
            delegations = (call for call in entry.calls if call.how == "delegatecall" and call.target.op != "this")
            found += [(entry, c) for c in delegations if c.name == function.name or (forwards and c.name in ("", "?"))]
    return found


@remembered
def _routers(module: Deployment) -> list[Deployment]:
    """The contracts that delegate, and that keep their state where this one, which sets up none, looks for its own."""
    own, program = module.contract, module.flow.program
    if not (own and program.index.has_proxies(own.file.path) and sets_up_no_storage(module)):
        return []
    if any(map(runs_once, module.transactions)):  # it sets up a storage of its own
        return []
    homes = _storage_homes(module)
    files = dict.fromkeys(home.file for home in homes if not home.file.is_dependency)
    users = (user for file in files for user in islice(program.users(file), _MOST_SHARERS))
    leaves = dict.fromkeys(leaf for user in users for leaf in program.leaves(user, _MOST_SHARERS) if leaf is not own)
    delegating = (leaf for leaf in leaves if any(base.file.may_delegate for base in leaf.order))
    return [router for router in map(module.other, delegating) if homes.keys() & _storage_homes(router)]


@remembered
def _storage_homes(deployment: Deployment) -> dict[Scope, None]:
    """The bases that declare its variables, and the libraries that point its structs at their slots."""
    contract = deployment.contract
    bases = [base for base in contract.order if any(not v.node.mutability for v in base.variables)] if contract else []
    functions = (frame.function for trace in deployment.entries for frame in trace.frames)
    pointing = [
        f.scope for f in functions if f.mentions(b"slot") and any(r.location == "storage" for r in f.node.returns)
    ]
    return {home: None for home in (*bases, *pointing) if not home.file.is_dependency}
