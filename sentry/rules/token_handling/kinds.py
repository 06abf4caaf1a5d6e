"""Tokens or Ether are handled as if every token behaved like the plainest one."""

from collections.abc import Iterator

from sentry.facts.assumptions import expects_fee, expects_no_result, takes_any_token
from sentry.facts.conditions import facts
from sentry.facts.custody import is_funded, is_router
from sentry.facts.guards import is_open
from sentry.facts.initializers import runs_once
from sentry.facts.origins import is_input
from sentry.facts.tokens import (
    Token,
    Transfer,
    is_generic,
    is_meant_to_be_own,
    is_measured,
    name_of,
    token_of,
    token_transfers,
    transfers,
)
from sentry.findings import Severity, Tier
from sentry.flow.trace.events import Call, Check, Event, Write
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.uses import (
    first_write_in,
    writes_computed_by,
)
from sentry.flow.trace.values import CALLVALUE, RESULT
from sentry.rules import wording
from sentry.rules.claims import Claim, doubt, in_contract, kind, signals
from sentry.rules.token_handling.token_calls import (
    approvals,
    balances_read_after,
    consults_allowance,
    credit_for,
    exact_demands_on,
    is_first_approval,
    is_handed_on,
    is_measured_on_other_arm,
    is_reset,
    reads_raw_result,
    uses_of_callvalue,
)
from sentry.solidity.tables import names

_UNLIMITED = 2**95


@kind(
    "token_handling/approve_nonzero",
    "An allowance is changed without a reset to zero",
    Severity.MEDIUM,
    "use forceApprove, or approve zero first",
    needs="actions",
)
def approve_nonzero(trace: Trace) -> Iterator[Claim]:
    """An approval that can meet an allowance which is left over."""
    for call in approvals(trace) if not (trace.is_constructor or runs_once(trace)) else ():
        spender, amount = call.arguments
        token, strict = token_of(trace, call), call.message.refuses_change
        if amount.number == 0 or (token < Token.FIXED and not strict) or getattr(spender.event, "how", "") == "create":
            continue
        reset, consulted = is_reset(trace, call), consults_allowance(trace, call)
        unlimited = (amount.number or 0) > _UNLIMITED or amount.op == "~"
        replaced = is_first_approval(trace, call)
        # An amount that is handed straight on is taken whole, as a rule, and leaves no allowance.
        spent = not unlimited and is_handed_on(trace, call)
        # One sign alone is common in code that works.
        odd_tokens = token >= Token.LISTED and takes_any_token(trace)
        left_standing = not trace.following(call, trace.action_bits)  # no later call can spend it
        likely = (strict and (unlimited or left_standing or token >= Token.LISTED)) or (unlimited and odd_tokens)
        refuser = "safeApprove refuses" if strict else "tokens such as USDT refuse"
        yield Claim(
            call,
            f"approves {wording.callee(call)} again without a reset, which {refuser} while an allowance remains",
            "reverts unless the old allowance is zero",
            lead=doubt(no_loss_shown=spent or replaced, outcome_checked=consulted, depends_on_token=not likely),
            rejected="the allowance is reset to zero" if reset else None,
            severity=Severity.MEDIUM if unlimited else Severity.LOW,
            signals=[
                token.name.lower(),
                *signals(unlimited=unlimited, strict=strict, consulted=consulted, replaced=replaced),
            ],
        )


@kind(
    "token_handling/no_return_token",
    "A token that returns nothing makes the call revert",
    Severity.MEDIUM,
    "use safeTransfer, safeTransferFrom and forceApprove",
    needs="actions",
)
def no_return_token(trace: Trace) -> Iterator[Claim]:
    """A typed call that decodes a bool from a token which may return nothing."""
    for call in (*(transfer.call for transfer in token_transfers(trace)), *approvals(trace)):
        # An ignored result is erc20_return's to report, and has the same fix.
        tolerant = reads_raw_result(trace, call)
        inspected = trace.flows_to(call, "anything") or tolerant
        if (
            call.how == "function"
            and call.message.returns
            and inspected
            and (token := token_of(trace, call)) >= Token.FIXED
        ):
            says = f"expects a bool from {wording.called(call)}, so tokens such as USDT always revert"
            expected = token is Token.ANY or takes_any_token(trace) or expects_no_result(trace, call)
            certain = tolerant or (expected and _meets_any_token(trace, call, token) and call.name != "approve")
            # Older compilers did not check the size.
            lead = doubt(depends_on_token=not certain, old_compiler=call.frame.function.file.version < (0, 5))
            claim = Claim(call, says, "decoding an empty result reverts", lead=lead, signals=[token.name.lower()])
            yield claim._replace(choice=in_contract(trace))


@kind(
    "token_handling/msg_value_unchecked",
    "Ether that is sent along is lost or never required",
    Severity.MEDIUM,
    "require the exact msg.value on every path",
    needs="changes_state",
)
def msg_value_unchecked(trace: Trace) -> Iterator[Claim]:
    """A payable function with a path that ignores `msg.value`, or keeps too much of it."""
    if trace.function.node.mutability != "payable" or not trace.is_entry:
        return
    counted = uses_of_callvalue(trace)
    batched = trace.deployment.has_function(*names.BATCH_FUNCTIONS)  # its parts are all payable
    for pull in token_transfers(trace) if counted or (not batched and is_open(trace, trace.events[0])) else ():
        if pull.source.op == "sender" and not trace.always_with(pull.call, counted):
            says, label = (
                "keeps any Ether that is sent with a token payment",
                "msg.value is not required to be zero on this path",
            )
            yield Claim(
                pull.call,
                says,
                label,
                severity=Severity.LOW,
                signals=["token_path"],
                choice=in_contract(trace),
                lead=doubt(no_loss_shown=is_router(trace.deployment)),
            )
    yield from _overpayments(trace) if counted else _unpaid_credits(trace)


@kind(
    "token_handling/fee_on_transfer",
    "The amount asked for is credited, not the amount received",
    Severity.MEDIUM,
    "credit the change in the contract's balance",
    Tier.LEAD,
    needs="actions",
)
def fee_on_transfer(trace: Trace) -> Iterator[Claim]:
    """A deposit that is credited by the amount asked for."""
    reported: set[Check] = set()
    for pull in token_transfers(trace):
        if pull.is_outgoing or pull.amount.is_constant:
            continue
        token, credit = token_of(trace, pull.call), credit_for(trace, pull)
        if (token >= Token.FIXED or is_generic(pull.call)) and (pull.is_incoming or credit or token >= Token.LISTED):
            later = balances_read_after(trace, pull.call)
            yield _short_delivery(trace, pull, token, credit, bool(later))
            for check in exact_demands_on(trace, later, reported) if later and token >= Token.FIXED else ():
                reported.add(check)
                says = "demands the full amount, so a token with a fee always reverts"
                yield Claim(check, says, "fails for such a token", lead="depends_on_token", signals=["refused"])


@kind(
    "token_handling/rebasing",
    "A rebasing token is booked by amount",
    Severity.MEDIUM,
    "book shares, or hold the wrapped token",
    Tier.LEAD,
    needs="actions",
)
def rebasing(trace: Trace) -> Iterator[Claim]:
    """A fixed amount that is booked for a token whose balances can change by themselves."""
    for transfer in token_transfers(trace):
        call, token = transfer.call, token_of(trace, transfer.call)
        if transfer.is_incoming and writes_computed_by(trace, "+"):
            known = any(map(names.REBASING_TOKEN_NAME.match, (name_of(call.target), call.message.receiver.name)))
            if known or (token is Token.ANY and is_measured(trace, call)):
                says = f"books a fixed amount of {wording.callee(call)}, whose balances can change by themselves"
                yield Claim(
                    call, says, "the holding may grow or shrink", lead="depends_on_token", signals=signals(known=known)
                )


@kind(
    "token_handling/unsafe_nft_transfer",
    "An NFT can go to a contract that cannot move it",
    Severity.LOW,
    "use safeTransferFrom or _safeMint, after updating state",
    Tier.LEAD,
    needs="changes_state",
)
def unsafe_nft_transfer(trace: Trace) -> Iterator[Claim]:
    """An NFT that is sent or minted without asking the recipient."""
    for transfer in transfers(trace):
        call, recipient = transfer.call, transfer.recipient
        if transfer.standard == "nft" and call.name == "transferFrom" and recipient.op != "this":
            says = f"sends an NFT to {wording.quoted(trace, recipient)} without asking if it can hold one"
            anywhere = transfer.is_outgoing and is_input(recipient) and is_open(trace, call)
            yield Claim(call, says, "no receiver check", lead=doubt(not_caller_controlled=not anywhere))
    asks = trace.function.name in names.NFT_TRANSFERS or any(call.name in names.RECEIVER_HOOKS for call in trace.calls)
    for frame in trace.frames if trace.deployment.has_function("ownerOf") and not asks else ():
        write = first_write_in(trace, frame) if frame.function.name in names.UNSAFE_NFT_MOVES else None
        # An override that calls its base is one use, not two.
        if write and write.live and frame.parent and frame.parent.function.name != frame.function.name:
            says = f"uses {frame.function.name}(), which does not ask if the recipient can hold an NFT"
            promised = trace.is_entry and trace.function.name.startswith("safe") and not trace.opaque
            yield Claim(
                write,
                says,
                "no receiver check",
                lead=doubt(may_be_intended=not promised),
                frame=frame.parent,
                signals=["own"],
            )


def _meets_any_token(trace: Trace, call: Call, token: Token) -> bool:
    """Users name the token, or the owner lists many. One that another contract hands out is of that contract's kind."""
    return (
        token >= Token.LISTED
        and not call.target.comes_from(RESULT)
        and is_open(trace, call)
        and not is_meant_to_be_own(trace, call)
    )


def _overpayments(trace: Trace) -> Iterator[Claim]:
    if any(transfer.standard == "ether" and transfer.recipient.op == "sender" for transfer in transfers(trace)):
        return
    present = signals(overpaid=True, counted=trace.flows_to(CALLVALUE, "effect"))
    for fact in facts(trace):
        if fact.check.enforced and fact.op == "<=" and fact.right.op == "callvalue" and not fact.left.is_constant:
            says = "accepts more Ether than the price and returns none"
            yield Claim(
                fact.check,
                says,
                "an overpayment stays here",
                lead=doubt(
                    may_be_intended=trace.flows_to(CALLVALUE, "effect", "arithmetic") or not is_open(trace, fact.check)
                ),
                severity=Severity.LOW,
                signals=present,
            )


def _unpaid_credits(trace: Trace) -> Iterator[Claim]:
    if trace.actions or trace.opaque or len(trace.writes) > 2 or any(write.taken for write in trace.writes):
        return
    for write in trace.writes:
        if write.place.is_callers and write.added and is_input(write.added):
            says = f"credits {wording.quoted(trace, write.added)} and never compares it with msg.value"
            yield Claim(write, says, "credited whatever was paid", severity=Severity.HIGH, frame=trace.root)


def _short_delivery(trace: Trace, pull: Transfer, token: Token, credit: Event | None, looks_again: bool) -> Claim:
    call, booked, generic = pull.call, isinstance(credit, Write), is_generic(pull.call)
    measured = is_measured(trace, call) or (looks_again and not booked) or is_measured_on_other_arm(trace, pull)
    many_tokens = token >= Token.LISTED or (booked and token is Token.FIXED and generic)
    expected = (
        takes_any_token(trace) or expects_fee(trace, call) or (booked and token is Token.ANY and is_open(trace, call))
    )
    present = signals(generic=generic, booked=booked, passed_on=credit and not booked, incoming=pull.is_incoming)
    name = wording.quoted(trace, call.target)
    return Claim(
        call,
        f"counts on receiving the full amount of {name}, though a token with a fee delivers less",
        "less than this may arrive",
        [(credit, "the full amount is counted here")] if credit else [],
        lead=doubt(
            depends_on_token=not (credit and pull.is_incoming and trace.is_entry and many_tokens)
            or is_meant_to_be_own(trace, call)
            or not expected,
            no_loss_shown=not booked and not is_funded(trace.deployment),
        ),
        choice=in_contract(trace),
        rejected="the balance is measured before and after" if measured else None,
        frame=call.frame.supplier(call.payload).outside_libraries(),
        signals=[token.name.lower(), *present],
    )
