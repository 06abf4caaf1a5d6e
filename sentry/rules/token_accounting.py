"""A token's balances change by more, or by less, than was moved."""

from collections.abc import Iterator
from itertools import islice

from sentry.facts.guards import is_open
from sentry.facts.initializers import runs_once
from sentry.facts.ledgers import (
    double_credits,
    lost_updates,
    overwritten_balances,
    surplus_credits,
    unfunded_credits,
)
from sentry.facts.pools import pool_debits
from sentry.findings import Severity
from sentry.flow.trace.trace import Trace
from sentry.rules import wording
from sentry.rules.claims import Claim, doubt, kind


@kind(
    "token_accounting/not_conserved",
    "A transfer creates or destroys balance",
    Severity.HIGH,
    "debit once, and credit exactly that amount on every path",
    needs="writes",
)
def not_conserved(trace: Trace) -> Iterator[Claim]:
    """A path through a transfer that credits without a debit, credits twice, or overwrites a balance."""
    for credit, debit in islice(unfunded_credits(trace), 1):
        says = f"raises {wording.written(credit)} on a path that lowers no balance"
        yield Claim(credit, says, "nobody pays for this", [(debit, "not on this path")], within=[debit])
    for first, second in double_credits(trace):
        says = f"raises {wording.written(second)} in two branches that can both run, for one debit"
        yield Claim(second, says, "credited again", [(first, "credited here")], within=[first])
    for extra, credit in surplus_credits(trace):
        says = f"gives the amount to {wording.written(extra)} as well as to the recipient, for one debit"
        yield Claim(extra, says, "nobody pays for this", [(credit, "credited here too")], within=[credit])
    for write in overwritten_balances(trace):
        says = f"overwrites {wording.written(write)}, whose address the caller can steer"
        yield Claim(write, says, "what it held is lost")


@kind(
    "token_accounting/self_transfer",
    "A transfer to oneself changes the balance",
    Severity.HIGH,
    "read the second entry after writing the first, or refuse equal keys",
    needs="writes",
)
def self_transfer(trace: Trace) -> Iterator[Claim]:
    """Two entries that are read first and written back, though the caller can make them one."""
    for first, read, second in islice(lost_updates(trace), 1) if trace.is_entry else ():
        one, other = wording.written(first), wording.written(second)
        yield Claim(
            second,
            f"sets {other} from a reading taken before {one} changed, which undoes that change when the two are one",
            "overwrites the first write",
            [(read, "read here"), (first, "may change the same entry")],
            lead=doubt(privileged_caller=not is_open(trace, second)),
            within=[first],
        )


@kind(
    "token_accounting/pool_debit",
    "Anyone's call takes tokens out of a pool",
    Severity.HIGH,
    "take fees and burns from the amount that is moved, never from the pool's balance",
    needs="changes_state",
)
def pool_debit(trace: Trace) -> Iterator[Claim]:
    """An open call that lowers a pair's balance without a trade, which raises the token's price for free."""
    for debit, pool, sync in pool_debits(trace) if trace.is_entry else ():
        if is_open(trace, debit) and not runs_once(trace):
            where = "its own reserve" if pool.op == "this" else f"the pool {wording.quoted(trace, pool)}"
            yield Claim(
                debit,
                f"takes tokens out of {where} on any account's call, which moves its price",
                "the pool gets nothing for this",
                [(sync, "the pool takes the new price here")] if sync else [],
                within=[sync] if sync else [],
                frame=None if sync else debit.frame.supplier(pool),
            )
