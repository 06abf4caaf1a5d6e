"""Chance is drawn from something that a player can foresee or try again."""

from collections.abc import Iterator

from sentry.findings import Severity, Tier
from sentry.flow.bounds import facts
from sentry.flow.callers import is_open
from sentry.flow.events import Event
from sentry.flow.handoffs import handoffs
from sentry.flow.trace import Trace, remembered
from sentry.flow.values import ENTROPY, HASHED, NUMBER, SIGNED, TIME
from sentry.rules import wording
from sentry.rules.claims import Claim, kind


@remembered
def _draws(trace: Trace) -> list[Event]:
    """Where block values become a random number."""
    found: list[Event] = []
    for compute in trace.computations:
        left, modulus = compute.left, compute.right.number or 3
        truncates = modulus & (modulus - 1) == 0 and modulus >= 2**16
        mixed = left.origins & ENTROPY or (left.origins & HASHED and left.origins & (TIME | NUMBER))
        by_number = left.op == "number" and compute.bit & trace.tested
        if compute.operator == "%" and (mixed or by_number) and not truncates:
            found.append(compute)
    for note in trace.noted("hash"):
        chance = any(part.op == "entropy" and part.data != "coinbase" for part in note.value.parts(ENTROPY))
        decides = note.bit & (trace.tested | trace.returned) or any(note.feeds(write.value) for write in trace.writes)
        signed = any(note.feeds(other) for other in trace.notes if other.value.origins & SIGNED)
        if (
            chance
            and decides
            and not signed
            and not any(note.feeds(draw) and draw.frame is note.frame for draw in found)
        ):
            found.append(note)
    for note in trace.noted("blockhash"):
        proves = any(f.op == "==" and note.feeds(f.check) and "hash" in (f.left.op, f.right.op) for f in facts(trace))
        if (
            note.bit & trace.tested
            and not proves
            and not any(note.feeds(draw) and draw.frame is note.frame for draw in found)
        ):
            found.append(note)
    for write in trace.writes:
        if (
            write.value.origins & ENTROPY
            and not any(draw.feeds(write) for draw in found)
            and write.value.data != "coinbase"
        ):
            found.append(write)
    return found


@kind(
    "insecure_randomness/block_values",
    "Block values serve as randomness",
    Severity.HIGH,
    "use a verifiable random function, or commit and reveal",
)
def block_values(trace: Trace) -> Iterator[Claim]:
    for draw in _draws(trace):
        seeded_below = any(
            other is not draw and other.feeds(draw) and other.frame is not draw.frame for other in _draws(trace)
        )
        yield Claim(
            draw,
            f"draws chance from block values in {wording.text(draw)}, which a contract or a validator can foresee",
            "known before the transaction ends",
            lead=seeded_below
            or (
                draw in trace.writes
                and not trace.is_constructor
                and not any(c.operator == "%" for t in trace.deployment.entries for c in t.computations)
            ),
            severity=Severity.HIGH if trace.changes_state and is_open(trace, draw) else Severity.MEDIUM,
        )


@kind(
    "insecure_randomness/retryable",
    "A bad draw can be refused and tried again",
    Severity.MEDIUM,
    "settle the draw in a later transaction that the player cannot revert",
    Tier.LEAD,
    needs="calls",
)
def retryable(trace: Trace) -> Iterator[Claim]:
    fulfils = any(frame.function.name in ("fulfillRandomWords", "fulfillRandomness") for frame in trace.frames)
    for handoff in handoffs(trace) if fulfils or _draws(trace) else ():
        if handoff.way in ("direct", "hook") and (
            fulfils or any(draw.precedes(handoff.call) for draw in _draws(trace))
        ):
            says = f"calls {wording.named(trace, handoff.account)} after the draw, and a revert there undoes a loss"
            yield Claim(handoff.call, says, "the player can revert here", lead=True)
