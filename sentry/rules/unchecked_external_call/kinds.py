"""A call can fail and the function goes on as if it had not."""

from collections.abc import Iterator

from sentry.facts.assumptions import expects_false, takes_any_token
from sentry.facts.guards import is_open
from sentry.facts.stale import bookings
from sentry.facts.tokens import Token, is_generic, measured_around, token_of, token_transfers, transfers
from sentry.findings import Severity, Tier
from sentry.flow.trace.events import Call, Frame, Opaque
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.uses import raw_results, shares_path_with
from sentry.rules import wording
from sentry.rules.claims import Claim, doubt, in_contract, kind, signals
from sentry.rules.unchecked_external_call.call_results import (
    can_collide,
    first_results_used,
    is_raw_creation,
    is_shown_to_have_code,
)
from sentry.solidity.program.types import UNKNOWN
from sentry.solidity.tables import names


def _dropped_in(call: Call) -> Frame | None:
    """A helper that returns the result has done its part: the fault is in the caller that drops it."""
    frame = call.frame
    while frame.parent and any(call.feeds(result) for result in frame.results):
        frame = frame.parent
    return frame if frame is not call.frame else None


def _ignored(trace: Trace, call: Call) -> bool:
    return not trace.flows_to(call, "anything") and not call.message.wrapper


@kind(
    "unchecked_external_call/low_level_call",
    "A low-level call's failure is ignored",
    Severity.MEDIUM,
    "require that the call succeeded",
)
def low_level_call(trace: Trace) -> Iterator[Claim]:
    """A low-level call whose result is dropped, or that is prepared and never made."""
    for call in trace.calls:
        if call.is_low_level and call.how != "staticcall" and _ignored(trace, call):
            loss = "the Ether is not sent" if call.sends_ether else "the call fails"
            catches = call.how == "call" and call.target.op == "this" and call.loop  # `try`, before there was one
            deliberate = catches or call.frame.body.uses_assembly or (call.message.gas_limited and call.how != "send")
            yield Claim(
                call,
                f"goes on when {loss}: it ignores the result of {wording.called(call)}",
                "returns false and does not revert",
                lead=doubt(may_be_intended=deliberate, outcome_checked=measured_around(trace, call, trace.tested)),
                frame=_dropped_in(call),
                signals=signals(ether=call.sends_ether),
            )
        elif call.is_low_level and call.sends_ether and _is_only_logged(trace, call):
            says = f"goes on when the Ether is not sent: the result of {wording.called(call)} goes only into an event"
            yield Claim(call, says, "returns false and does not revert", signals=["ether"])
        elif is_raw_creation(call) and not trace.flows_to(call, "check") and not _is_called(trace, call):
            says = "goes on with address zero when a creation in assembly fails"
            yield Claim(
                call,
                says,
                "returns zero and does not revert",
                lead=doubt(unknown_caller=not trace.is_entry, extreme_values=not can_collide(call)),
            )
    for note in trace.noted("call_not_made"):
        yield Claim(note, "prepares a call and never makes it", "the argument list is missing")


@kind(
    "unchecked_external_call/erc20_return",
    "A token transfer's result is ignored",
    Severity.MEDIUM,
    "use safeTransfer and safeTransferFrom",
    needs="actions",
)
def erc20_return(trace: Trace) -> Iterator[Claim]:
    """A token call whose bool is dropped."""
    calls = [transfer.call for transfer in token_transfers(trace)]
    calls += [call for call in trace.actions if call.name == "approve" and call.message.returns]
    for call in calls:
        if call.how != "function" or call.message.returns == () or not _ignored(trace, call):
            continue
        if trace.following(call, raw_results(trace)):
            continue
        token, relied_on = token_of(trace, call), _is_relied_on(trace, call)
        is_sweep = trace.is_entry and call.name == "transfer" and not (relied_on or is_open(trace, call))
        claim = Claim(
            call,
            f"ignores the result of {wording.called(call)}",
            "some tokens return false and do not revert",
            lead=doubt(
                depends_on_token=call.name == "approve" or token is Token.PLAIN or _is_one_known(trace, call, token),
                no_loss_shown=is_sweep or call.arguments[-1].number == 0,
                depends_on_other_contract=_may_be_library(call),
            ),
            frame=_dropped_in(call),
            signals=[token.name.lower(), call.name, *signals(relied_on=relied_on)],
            choice=in_contract(trace),
        )
        if token is Token.OWN and not _can_return_false(trace, call):
            seen = trace.deployment.behind(call)  # otherwise only its use suggests that it is the project's
            claim = (
                claim._replace(rejected="the token is the project's own and reverts on failure")
                if seen
                else claim._replace(lead="depends_on_token")
            )
        elif measured_around(trace, call, trace.used):
            claim = claim._replace(lead="outcome_checked")
        yield claim


def _is_only_logged(trace: Trace, call: Call) -> bool:
    is_used = trace.flows_to(call, "check", "effect", "result") or call.message.wrapper
    return trace.is_entry and not is_used and any(map(call.feeds, trace.emits))


def _is_called(trace: Trace, creation: Call) -> bool:
    """A call to the new contract reverts if there is none."""
    return any(creation.feeds(call.target) and not call.is_low_level for call in trace.calls)


def _is_relied_on(trace: Trace, call: Call) -> bool:
    """The books change, or something else is paid, as if the tokens had moved. A failed sweep can just be repeated."""
    others = (transfer.call for transfer in transfers(trace) if transfer.call is not call)
    return trace.shares_path(call, bookings(trace)) or shares_path_with(trace, call, others)


def _may_be_library(call: Call) -> bool:
    """A type that is not on disk, and not named as a token is, may have a `transfer` of its own attached to it."""
    receiver = call.message.receiver
    named = names.STANDARD_INTERFACE.search(receiver.name) or names.TOKEN_TYPE.search(receiver.name)
    wrapped = isinstance(call.target.event, Opaque)
    return not call.message.declaration and not named and (wrapped or receiver is not UNKNOWN)


def _is_one_known(trace: Trace, call: Call, token: Token) -> bool:
    """The code is written for one token, which it calls by name and never checks, so the team knows how it fails."""
    doubted = takes_any_token(trace) or is_generic(call) or expects_false(trace, call)
    return token is Token.FIXED and not doubted and call.frame.function.file.version >= (0, 5)


def _can_return_false(trace: Trace, call: Call) -> bool:
    results = [result for callee in trace.deployment.targets(call) for result in callee.root.results]
    return any(choice.number == 0 for result in results for choice in result.choices())


@kind(
    "unchecked_external_call/error_code",
    "A returned error code is ignored",
    Severity.MEDIUM,
    "require that the code means success",
    needs="calls",
)
def error_code(trace: Trace) -> Iterator[Claim]:
    """A call whose error code or flag of success is dropped."""
    for call in trace.calls:
        returns, declaration = call.message.returns, call.message.declaration
        if call.how != "function" or returns == () or call.name in names.ERC20_CALLS:
            continue
        compound = (call.name, len(call.arguments)) in names.ERROR_CODE_CALLS
        if compound and names.ERROR_CODE_TYPE.search(call.message.receiver.name) and _ignored(trace, call):
            yield Claim(call, f"ignores the error code of {wording.called(call)}", "a failure comes back as a number")
        elif declaration and returns and returns[0].kind == "bool" and (len(returns) > 1 or not call.message.is_view):
            flag_unused = _ignored(trace, call) or (len(returns) > 1 and not call.is_among(first_results_used(trace)))
            if flag_unused and (_can_return_false(trace, call) or not trace.deployment.targets(call)):
                says = f"ignores whether {wording.called(call)} succeeded"
                yield Claim(
                    call,
                    says,
                    "returns a flag",
                    lead="depends_on_other_contract",
                    signals=signals(value_used=trace.flows_to(call, "anything")),
                )


@kind(
    "unchecked_external_call/no_code_check",
    "A call to an address with no code counts as a success",
    Severity.MEDIUM,
    "require that the address has code",
    Tier.LEAD,
    needs="actions",
)
def no_code_check(trace: Trace) -> Iterator[Claim]:
    """A low-level call with data to an address that is not shown to have code."""
    for call in trace.actions:
        solmate = call.message.wrapper and call.name.startswith("transfer") and call.frame.function.file.uses_solmate
        raw = (
            call.is_low_level
            and not call.message.wrapper
            and call.payload
            and call.payload.op not in ("constant", "blank")
        )
        if not (raw or solmate) or call.target.op == "this" or is_shown_to_have_code(trace, call):
            continue
        token = token_of(trace, call)
        if token > (Token.FIXED if solmate else Token.PLAIN):
            says = f"takes a call to {wording.callee(call)} as done even if no contract is there"
            yield Claim(
                call,
                says,
                "succeeds on an empty address",
                lead="depends_on_other_contract",
                signals=[token.name.lower(), *signals(token_call=call.name)],
            )
