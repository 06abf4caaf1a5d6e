"""What the team takes for granted about tokens and chains: by its settings, or by how its own code behaves."""

from sentry.facts.tokens import is_measured, token_transfers
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Call
from sentry.flow.trace.places import loaded_from
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import ARGUMENT
from sentry.solidity.tables import names


def takes_any_token(trace: Trace) -> bool:
    return trace.deployment.flow.thresholds.tokens == "any"


def runs_on_rollup(trace: Trace) -> bool:
    """By `chains`. Without it, by the networks in the build's settings."""
    flow = trace.deployment.flow
    if flow.thresholds.chains:
        return any(chain == "rollup" or chain in names.ROLLUPS for chain in flow.thresholds.chains)
    return flow.program.deploys_to_rollup(trace.function.file.path)


def expects_fee(trace: Trace, call: Call) -> bool:
    """Another deposit of the same token, or of one from the same list, is measured."""
    return _family(call) in _measured_tokens(trace.deployment)


def expects_no_result(trace: Trace, call: Call) -> bool:
    """The same token is moved through a safe wrapper elsewhere."""
    return _family(call) in _wrapped_tokens(trace.deployment)


def expects_false(trace: Trace, call: Call) -> bool:
    """The result of moving the same token is checked elsewhere."""
    return _family(call) in _checked_tokens(trace.deployment)


def _family(call: Call) -> object:
    """The variable that holds the token. Those that arrive as arguments count as one."""
    place = loaded_from(call.target)
    return place.slot if place else call.target.origins & ARGUMENT or call.target.key


@remembered
def _measured_tokens(deployment: Deployment) -> set[object]:
    pulls = ((trace, t.call) for trace in deployment.transactions for t in token_transfers(trace) if t.is_incoming)
    return {_family(call) for trace, call in pulls if is_measured(trace, call)}


@remembered
def _checked_tokens(deployment: Deployment) -> set[object]:
    moves = ((trace, t.call) for trace in deployment.transactions for t in token_transfers(trace))
    return {_family(call) for trace, call in moves if call.message.wrapper or trace.flows_to(call, "check")}


@remembered
def _wrapped_tokens(deployment: Deployment) -> set[object]:
    return {
        _family(t.call) for trace in deployment.transactions for t in token_transfers(trace) if t.call.message.wrapper
    }
