"""Where a stranger's code gets to run in the middle of a function."""

from sentry.facts.initializers import runs_once
from sentry.facts.locks import mutexes
from sentry.facts.origins import from_caller, inputs_of, users_choose
from sentry.facts.tokens import Token, token_of, transfer_by_call
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Call
from sentry.flow.trace.places import Place, per_slot
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import ARGUMENT, SENDER, Value
from sentry.solidity.tables import names
from sentry.support.records import Record


class UntrustedCall(Record):
    call: Call
    way: str  # direct, hook (an NFT's receiver), token (a user's token) or erc777 (only if the token has hooks)
    account: Value  # who takes control


@remembered
def untrusted_calls(trace: Trace) -> list[UntrustedCall]:
    return [
        untrusted for call in trace.calls if (untrusted := _untrusted(trace, call) or _through_project(trace, call))
    ]


def _untrusted(trace: Trace, call: Call) -> UntrustedCall | None:
    # Before 0.5 a view was called like any other function.
    static = call.message.is_view and (call.frame.function.file.version >= (0, 5) or call.name == "balanceOf")
    if static or call.message.gas_limited or call.how in ("delegatecall", "selfdestruct", "create"):
        return None
    if call.name in names.RECEIVER_HOOKS:
        return UntrustedCall(call, "hook", call.target) if users_choose(trace, call.target) else None
    transfer = None if call.sends_ether else transfer_by_call(trace).get(call)
    if (
        transfer
        and transfer.standard == "nft"
        and call.name.startswith("safe")
        and users_choose(trace, transfer.recipient)
    ):
        return UntrustedCall(call, "hook", transfer.recipient)
    if call.name in names.TOKEN_CALLS or transfer:
        token = token_of(trace, call)
        if token is Token.ANY:
            return UntrustedCall(call, "token", call.target)
        parties = (transfer.recipient, transfer.source) if transfer and token >= Token.FIXED else ()
        return next((UntrustedCall(call, "erc777", party) for party in parties if users_choose(trace, party)), None)
    return UntrustedCall(call, "direct", call.target) if users_choose(trace, call.target) else None


def _through_project(trace: Trace, call: Call) -> UntrustedCall | None:
    """A call to one of the project's contracts that passes control on to an address that it is given."""
    suspects = [argument for argument in call.arguments if argument.origins & (ARGUMENT | SENDER)]
    targets = trace.deployment.targets(call) if suspects and not call.message.is_view else []
    passed_on = [_passed_on(trace, call, callee) for callee in targets]
    return passed_on[0] if passed_on and all(passed_on) else None


def _passed_on(trace: Trace, call: Call, callee: Trace) -> UntrustedCall | None:
    for inner in callee.actions:
        if inner.message.gas_limited or inner.name in names.TOKEN_CALLS or inner.target.op != "input":
            continue
        for given in inputs_of(callee, inner.target):
            account = call.arguments[given.position]
            if from_caller(trace, account) and from_caller(callee, inner.target):
                return UntrustedCall(call, "hook" if inner.name in names.RECEIVER_HOOKS else "direct", account)
    return None


@remembered
def locked_siblings(trace: Trace) -> list[Trace]:
    """The other functions that write what this one writes and hand over control, if every one of them holds a lock."""
    siblings: dict[Trace, None] = {}
    for place in {write.place.slot: write.place for write in trace.writes}.values():
        for other in _exposed_writers(trace.deployment, place):
            if other is not trace:
                if not mutexes(other):
                    return []
                siblings[other] = None
    return list(siblings) if len(siblings) > 1 else []


@per_slot
def _exposed_writers(deployment: Deployment, place: Place) -> list[Trace]:
    writers = dict.fromkeys(writer for writer, _ in deployment.writes_to(place))
    return [writer for writer in writers if writer.is_entry and untrusted_calls(writer) and not runs_once(writer)]
