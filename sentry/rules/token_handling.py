"""Tokens or Ether are handled as if every token behaved like the plainest one."""

from collections.abc import Iterator

from sentry.findings import Severity, Tier
from sentry.flow.bounds import facts
from sentry.flow.callers import is_open, runs_once
from sentry.flow.events import Call, Event
from sentry.flow.places import loaded_from
from sentry.flow.tokens import (
    Token,
    Transfer,
    is_generic,
    is_meant_to_be_own,
    is_nft,
    measured_around,
    name_of,
    own_balances,
    token_of,
    transfers,
)
from sentry.flow.trace import Trace, bits
from sentry.flow.trust import is_input
from sentry.flow.values import CALLVALUE, RESULT
from sentry.program import behaviour
from sentry.rules import wording
from sentry.rules.claims import Claim, kind, signals

_UNLIMITED = 2**95


def _approvals(trace: Trace) -> list[Call]:
    return [call for call in trace.actions if call.name == "approve" and len(call.arguments) == 2 and not is_nft(call)]


@kind(
    "token_handling/approve_nonzero",
    "An allowance is changed without a reset to zero",
    Severity.MEDIUM,
    "use forceApprove, or approve zero first",
    needs="actions",
)
def approve_nonzero(trace: Trace) -> Iterator[Claim]:
    if trace.is_constructor or runs_once(trace):
        return
    for call in _approvals(trace):
        spender, amount = call.arguments
        token, strict = token_of(trace, call), call.message.refuses_change
        if amount.number == 0 or (token < Token.FIXED and not strict) or getattr(spender.event, "how", "") == "create":
            continue
        unlimited = (amount.number or 0) > _UNLIMITED or amount.op == "~"
        replaced = any(write.value.key in (spender.key, call.target.key) for write in trace.writes)
        resets = [
            c
            for c in _approvals(trace)
            if c.arguments[1].number == 0 and c.target.key == call.target.key and c.shares_path(call)
        ]
        consulted = any(
            c.name == "allowance" and c.bit & trace.tested and c.target.key == call.target.key for c in trace.calls
        )
        claim = Claim(
            call,
            f"approves {wording.callee(call)} again without a reset, which {'safeApprove refuses' if strict else 'tokens such as USDT refuse'} while an allowance remains",
            "reverts unless the old allowance is zero",
            lead=replaced or consulted or not (strict + unlimited + (token >= Token.LISTED) >= 2),
            severity=Severity.MEDIUM if unlimited else Severity.LOW,
            signals=[
                token.name.lower(),
                *signals(unlimited=unlimited, strict=strict, consulted=consulted, replaced=replaced),
            ],
        )
        if not resets:
            yield claim
        elif not claim.lead:
            yield claim._replace(rejected="the allowance is reset to zero")


@kind(
    "token_handling/no_return_token",
    "A token that returns nothing makes the call revert",
    Severity.MEDIUM,
    "use safeTransfer, safeTransferFrom and forceApprove",
    needs="actions",
)
def no_return_token(trace: Trace) -> Iterator[Claim]:
    for call in (*(t.call for t in transfers(trace) if t.standard == "erc20"), *_approvals(trace)):
        inspected = any(call.precedes(note) for note in trace.noted("returndata"))
        # An ignored result is erc20_return's to report, and has the same fix.
        if call.how == "function" and call.message.returns and (call.bit & trace.used or inspected):
            token = token_of(trace, call)
            if token >= Token.FIXED:
                says = f"expects a bool from {wording.called(call)}, so tokens such as USDT always revert"
                yield Claim(
                    call,
                    says,
                    "decoding an empty result reverts",
                    lead=not _meets_any_token(trace, call, token)
                    or call.name == "approve"
                    or call.frame.function.file.version < (0, 5),
                    signals=[token.name.lower()],
                )


@kind(
    "token_handling/msg_value_unchecked",
    "Ether that is sent along is lost or never required",
    Severity.MEDIUM,
    "require the exact msg.value on every path",
    needs="changes_state",
)
def msg_value_unchecked(trace: Trace) -> Iterator[Claim]:
    if trace.function.node.mutability != "payable" or not trace.is_entry:
        return
    counted = bits(
        event for event in (*trace.checks, *trace.writes, *trace.calls, *trace.opaque) if event.deps & CALLVALUE
    )
    pulls = [t for t in transfers(trace) if t.standard == "erc20" and t.source.op == "sender"]
    batched = trace.deployment.has_function("multicall", "batch")  # its parts are all payable
    for pull in pulls if counted or (not batched and is_open(trace, trace.events[0])) else ():
        if not trace.always_with(pull.call, counted):
            says = "keeps any Ether that is sent with a token payment"
            yield Claim(
                pull.call,
                says,
                "msg.value is not required to be zero on this path",
                severity=Severity.LOW,
                signals=["token_path"],
            )
    refunds = any(event.deps & CALLVALUE for event in (*trace.actions, *trace.writes, *trace.opaque))
    for fact in facts(trace):
        if fact.check.enforced and fact.op == "<=" and fact.right.op == "callvalue" and not fact.left.is_constant:
            if not any(t.standard == "ether" and t.recipient.op == "sender" for t in transfers(trace)):
                yield Claim(
                    fact.check,
                    "accepts more Ether than the price and returns none",
                    "an overpayment stays here",
                    lead=True,
                    severity=Severity.LOW,
                    signals=signals(overpaid=True, counted=refunds),
                )
    for write in trace.writes if not counted and not pulls and not trace.actions and not trace.opaque else ():
        if (
            write.place.is_callers
            and write.value.op == "+"
            and is_input(write.value.args[1])
            and len(trace.writes) <= 2
        ):
            if not any(other.value.op == "-" for other in trace.writes):
                says = f"credits {wording.named(trace, write.value.args[1])} and never compares it with msg.value"
                yield Claim(write, says, "credited whatever was paid", severity=Severity.HIGH, frame=trace.root)


def _credit(trace: Trace, pull: Transfer) -> Event | None:
    """Where the amount that was asked for is booked or passed on."""
    amount = pull.amount
    booked = (w for w in trace.writes if w.value.holds(amount) and w.value.op != "-" and w.shares_path(pull.call))
    passed = (c for c in trace.actions if pull.call.precedes(c) and any(a.holds(amount) for a in c.arguments))
    return next(booked, None) or next(passed, None)


@kind(
    "token_handling/fee_on_transfer",
    "The amount asked for is credited, not the amount received",
    Severity.MEDIUM,
    "credit the change in the contract's balance",
    Tier.LEAD,
    needs="actions",
)
def fee_on_transfer(trace: Trace) -> Iterator[Claim]:
    for pull in transfers(trace):
        if pull.standard != "erc20" or pull.is_outgoing or pull.amount.is_constant:
            continue
        token, credit = token_of(trace, pull.call), _credit(trace, pull)
        if (token < Token.FIXED and not is_generic(pull.call)) or not (
            pull.is_incoming or credit or token >= Token.LISTED
        ):
            continue
        booked = credit in trace.writes
        claim = Claim(
            pull.call,
            f"counts on receiving the full amount of {wording.named(trace, pull.call.target)}, though a token with a fee delivers less",
            "less than this may arrive",
            [(credit, "the full amount is counted here")] if credit else [],
            lead=not (
                credit
                and pull.is_incoming
                and trace.is_entry
                and not is_meant_to_be_own(trace, pull.call)
                and (token >= Token.LISTED or (booked and token is Token.FIXED and is_generic(pull.call)))
            ),
            frame=pull.call.frame.outside_libraries(),
            signals=[
                token.name.lower(),
                *signals(
                    generic=is_generic(pull.call),
                    booked=booked,
                    passed_on=credit and not booked,
                    incoming=pull.is_incoming,
                ),
            ],
        )
        later = bits(call for call in trace.calls if pull.call.precedes(call)) & own_balances(trace)
        if not measured_around(trace, pull.call) and (booked or not later):
            yield claim
        elif not claim.lead:
            yield claim._replace(rejected="the balance is measured before and after")
        for fact in facts(trace):
            if fact.op == "==" and fact.check.enforced and fact.check.deps & later and token >= Token.FIXED:
                yield Claim(
                    fact.check,
                    "demands the full amount, so a token with a fee always reverts",
                    "fails for such a token",
                    lead=True,
                    signals=["refused"],
                )


@kind(
    "token_handling/rebasing",
    "A rebasing token is booked by amount",
    Severity.MEDIUM,
    "book shares, or hold the wrapped token",
    Tier.LEAD,
    needs="actions",
)
def rebasing(trace: Trace) -> Iterator[Claim]:
    for payout in transfers(trace):
        recorded = any(w.value.op == "-" and w.value.args[1].key == payout.amount.key for w in trace.writes)
        if (
            (recorded or loaded_from(payout.amount))
            and payout.is_outgoing
            and payout.standard == "erc20"
            and token_of(trace, payout.call) >= Token.LISTED
        ):
            says = f"pays a booked amount of {wording.named(trace, payout.call.target)}, and a rebasing token may have less"
            yield Claim(payout.call, says, "the holding may have changed", lead=True, signals=["payout"])
    for pull in transfers(trace):
        names = name_of(pull.call.target), pull.call.message.receiver.name
        known = any(behaviour.REBASING_TOKEN_NAME.match(name) for name in names)
        measured = token_of(trace, pull.call) is Token.ANY and measured_around(trace, pull.call)
        if (
            pull.is_incoming
            and pull.standard == "erc20"
            and (known or measured)
            and any(w.value.op == "+" for w in trace.writes)
        ):
            says = f"books a fixed amount of {wording.callee(pull.call)}, whose balances can change by themselves"
            yield Claim(pull.call, says, "the holding may grow or shrink", lead=True, signals=signals(known=known))


@kind(
    "token_handling/unsafe_nft_transfer",
    "An NFT can go to a contract that cannot move it",
    Severity.LOW,
    "use safeTransferFrom or _safeMint, after updating state",
    Tier.LEAD,
    needs="changes_state",
)
def unsafe_nft_transfer(trace: Trace) -> Iterator[Claim]:
    for transfer in transfers(trace):
        if transfer.standard == "nft" and transfer.call.name == "transferFrom" and transfer.recipient.op != "this":
            yield Claim(
                transfer.call,
                f"sends an NFT to {wording.named(trace, transfer.recipient)} without asking if it can hold one",
                "no receiver check",
                lead=not (transfer.is_outgoing and is_input(transfer.recipient) and is_open(trace, transfer.call)),
            )
    if not trace.deployment.has_function("ownerOf") or trace.function.name in ("transferFrom", "safeTransferFrom"):
        return
    if not any(call.name in behaviour.RECEIVER_HOOKS for call in trace.calls):
        for frame in trace.frames:
            if frame.function.name in ("_mint", "_transfer") and frame.parent:
                for write in [write for write in trace.writes if write.bit & frame.span][:1]:
                    yield Claim(
                        write,
                        f"uses {frame.function.name}(), which does not ask if the recipient can hold an NFT",
                        "no receiver check",
                        lead=True,
                        frame=frame.parent,
                        signals=["own"],
                    )


def _meets_any_token(trace: Trace, call: Call, token: Token) -> bool:
    """Users name the token, or the owner lists many. One that another contract hands out is of that contract's kind."""
    return (
        token >= Token.LISTED
        and not call.target.origins & RESULT
        and is_open(trace, call)
        and not is_meant_to_be_own(trace, call)
    )
