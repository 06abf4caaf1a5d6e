"""A token's own balances: where they are kept, and how a call moves them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from sentry.facts.bounds import facts_about
from sentry.facts.conditions import can_both_run, facts
from sentry.facts.guards import CALLER, consents
from sentry.facts.impacts import is_spendable
from sentry.facts.origins import from_caller, is_input, payments_in
from sentry.flow.trace.answers import remembered, remembered_by
from sentry.flow.trace.contents import holds, loads
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Read, Write
from sentry.flow.trace.lookup import grouped
from sentry.flow.trace.places import Slot
from sentry.flow.trace.trace import Trace, bits, bits_by_place
from sentry.flow.trace.values import ARGUMENT, STORAGE, Value

_MOST_WRITES = 24  # to one variable, that are weighed against each other


def balance_slots(deployment: Deployment) -> set[Slot]:
    return _answered_from(deployment, "balanceOf")


@remembered_by(lambda getter: getter)
def _answered_from(deployment: Deployment, getter: str) -> set[Slot]:
    """Where a token keeps what this getter of the standard answers."""
    contract = deployment.contract
    if not contract or not deployment.has_function("transfer"):
        return set()
    slots: set[Slot] = {(v,) for base in contract.order for v in base.variables if v.name == getter}
    for view in (deployment.trace(function) for function in contract.entries if function.name == getter):
        reads = (read for read in view.among(view.returned, Read) if read.type.is_integer and read.place.keys)
        slots |= {read.place.slot for read in reads if all(key.op == "input" for key in read.place.keys)}
    return slots


@remembered
def balance_writes(trace: Trace) -> list[Write]:
    slots = balance_slots(trace.deployment) if trace.writes else ()
    return (
        [write for write in trace.writes if write.place.slot in slots and len(write.place.keys) == 1] if slots else []
    )


def credits_to_caller(trace: Trace) -> list[Write]:
    """The additions to a balance that can be spent, of the caller or of an account that the caller names."""
    added = (w for w in trace.writes if w.added and w.place.keys and w.place.is_read_by(w.value.args[0]))
    return [
        write
        for write in added
        if from_caller(trace, write.place.keys[-1])
        if write.place.slot in balance_slots(trace.deployment)
        or (write.place.is_callers and is_spendable(trace.deployment, write.place))
    ]


def handouts(trace: Trace) -> Iterator[Write]:
    """Any amount moves from a fixed account, such as the contract's own, to one of the caller's choice."""
    debits = [write for write in balance_writes(trace) if write.taken]
    if not debits or any(write.place.keys[0].deps & (ARGUMENT | CALLER) for write in debits) or trace.actions:
        return
    for credit in credits_to_caller(trace) if not payments_in(trace) else ():
        limits = (
            read for read in trace.among(trace.tested, Read) if read.place.keys and read.deps & (ARGUMENT | CALLER)
        )
        if is_input(credit.value.args[1]) and not any(limits):
            yield credit


def granted_allowances(trace: Trace) -> Iterator[Write]:
    """The writes that give an allowance over the tokens of an account that the caller names."""
    named = [
        w
        for w in trace.writes
        if len(w.place.keys) == 2 and w.place.keys[0] in w.named_accounts and not w.place.is_callers
    ]
    for write in named:
        grants = write.value.number != 0 and not write.taken and not consents(trace, write, write.place.keys[0])
        if grants and write.place.slot in _answered_from(trace.deployment, "allowance"):
            yield write


def _parties(trace: Trace) -> tuple[int, Value, Value] | None:
    """Of `transfer` and `transferFrom`: the key of who pays, who is paid, and the amount."""
    given = [each.value for each in trace.inputs]
    if trace.function.name == "transfer" and len(given) == 2:
        return Value("sender").key, given[0], given[1]
    if trace.function.name == "transferFrom" and len(given) == 3:
        return given[0].key, given[1], given[2]
    return None


def _is_bulk_of(part: Value, amount: Value) -> bool:
    """The amount, or what is left of it after fees."""
    pending = [part]
    for value in islice(pending, 64):
        if value.key == amount.key:
            return True
        pending += (
            value.args[:1] if value.op in ("-", "cast") else value.args[:2] if value.op in ("select", "either") else ()
        )
    return False


def _sides(trace: Trace) -> tuple[list[Write], list[Write], int]:
    """A transfer's credits to its recipient, its changes to the payer's balance, and the branches for a mint."""
    if not trace.is_entry or trace.opaque or not (parties := _parties(trace)):
        return [], [], 0
    payer, recipient, amount = parties
    writes = balance_writes(trace)
    credits = [w for w in writes if w.place.keys[0].key == recipient.key and w.added and _is_bulk_of(w.added, amount)]
    debits = [w for w in writes if w.taken or any(each.key == payer for each in w.place.keys[0].choices())]
    mints = bits(f.check for f in facts(trace) if f.op == "==" and f.left.key == payer and f.right.number == 0)
    return credits[:_MOST_WRITES], debits, mints


def unfunded_credits(trace: Trace) -> Iterator[tuple[Write, Write]]:
    """The recipient gains the amount on a path on which nobody loses anything. With it, a debit on another path."""
    credits, debits, mints = _sides(trace)
    for credit in credits if debits else ():
        if not trace.always_with(credit, bits(debits) | mints) and not _has_twin_branch(trace, credit, debits):
            yield credit, debits[0]


def _has_twin_branch(trace: Trace, credit: Write, debits: list[Write]) -> bool:
    """A debit stands under the same conditions, tested a second time, or under those that leave only a zero amount."""
    own = {check.condition.key for check in trace.checks if check.bit & credit.dominators}
    for debit in debits:
        others = [c.condition for c in trace.checks if c.bit & debit.dominators and not c.enforced]
        if all(each.key in own or _tests_for_zero(each) for each in others):
            return True
    return False


def _tests_for_zero(condition: Value) -> bool:
    return condition.op in ("!=", "<") and any(arg.number == 0 for arg in condition.args)


def double_credits(trace: Trace) -> Iterator[tuple[Write, Write]]:
    """Two branches that can both run each give the recipient the amount, and the payer loses it once."""
    credits, debits, _ = _sides(trace)
    readings = [(debit, bits(_own_reads(trace, debit))) for debit in debits] if len(credits) > 1 else []
    anew = {first: bits(d for d, reads in readings if trace.following(first, reads)) for first in credits}
    for position, second in enumerate(credits):
        for first in credits[:position]:
            if not first.precedes(second) or first.place.slot != second.place.slot or second.always_follows(first):
                continue
            if not trace.always_with(second, anew[first]) and can_both_run(trace, first, second):
                yield first, second
                break


def surplus_credits(trace: Trace) -> Iterator[tuple[Write, Write]]:
    """A third account is given the whole amount as well as the recipient, and the payer loses it once."""
    credits, debits, _ = _sides(trace)
    if not credits or not (parties := _parties(trace)):
        return
    for extra in balance_writes(trace)[:_MOST_WRITES]:
        if extra in credits or extra.place.keys[0].origins & (ARGUMENT | CALLER):
            continue
        for credit in credits if extra.added and extra.added.key == parties[2].key else ():
            both = trace.on_paths_of(extra) & trace.on_paths_of(credit)
            near = bits(debits) & both
            once = not any(debit.past & near for debit in trace.among(near, Write))
            if (
                credit.bit & both
                and credit.place.slot == extra.place.slot
                and once
                and can_both_run(trace, extra, credit)
            ):
                yield extra, credit
                break


def overwritten_balances(trace: Trace) -> Iterator[Write]:
    """A transfer sets the balance of an address that its arguments steer, whatever that balance was."""
    for write in balance_writes(trace) if trace.is_entry and _parties(trace) else ():
        account = write.place.keys[0]
        if write.value.number and account.deps & ARGUMENT and not is_input(account):
            yield write


def _own_reads(trace: Trace, write: Write) -> list[Read]:
    """The reads of the very entry that its new value is computed from."""
    return list(trace.among(loads(trace)(write.value) & _reads_by_place(trace).get(write.place.key, 0), Read))


@remembered
def _reads_by_place(trace: Trace) -> dict[int, int]:
    return bits_by_place(trace.reads)


def lost_updates(trace: Trace) -> Iterator[tuple[Write, Read, Write]]:
    """One entry is changed, and another that the caller can make the same is then set from an earlier reading."""
    moves = (w for w in trace.writes if w.place.keys and w.how == "=" and w.value.origins & ARGUMENT)
    for writes in grouped((write.place.slot, write) for write in moves).values():
        for position, second in enumerate(writes[:_MOST_WRITES]):
            for first in writes[:position]:
                if first.precedes(second) and _can_be_one(trace, first, second) and _own_reads(trace, first):
                    reads = _own_reads(trace, second)
                    if reads and not any(map(first.precedes, reads)) and _are_opposed(trace, first, second):
                        yield first, reads[0], second


def _can_be_one(trace: Trace, first: Write, second: Write) -> bool:
    differing = [(a, b) for a, b in zip(first.place.keys, second.place.keys, strict=False) if a.key != b.key]
    if len(differing) != 1 or not all(key.op in ("input", "sender") for key in differing[0]):
        return False
    one, other = differing[0]
    compared = any(
        holds(trace, f.left, other) or holds(trace, f.right, other)
        for f in facts_about(trace, one)
        if f.op in ("==", "!=") or f.left.op == f.right.op == "input"
    )
    return not compared and bool((one.origins | other.origins) & (ARGUMENT | CALLER))


def _are_opposed(trace: Trace, first: Write, second: Write) -> bool:
    """One rises as the other falls."""
    ways = [{part.op for part in write.value.parts(STORAGE)} for write in (first, second)]
    return ("-" in ways[0] and "+" in ways[1]) or ("+" in ways[0] and "-" in ways[1])
