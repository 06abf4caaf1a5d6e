"""Chance is drawn from something that a player can foresee or try again."""

from collections.abc import Iterator

from sentry.analysis.bounds import facts
from sentry.analysis.guards import is_open
from sentry.findings import Severity, Tier
from sentry.protocols.handoffs import handoffs
from sentry.rules import wording
from sentry.rules.claims import Claim, kind
from sentry.trace.answers import remembered
from sentry.trace.deployment import Deployment
from sentry.trace.events import Event, Note, Write
from sentry.trace.lookup import masks_by
from sentry.trace.trace import Trace, bits, depended_on
from sentry.trace.values import ENTROPY, HASHED, NUMBER, SIGNED, TIME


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
    if not trace.used & ENTROPY:
        return found
    drawn_from = masks_by((draw.frame, draw.deps) for draw in found)
    for note in _seeds(trace):
        if not note.bit & drawn_from.get(note.frame, 0):
            found.append(note)
            drawn_from[note.frame] = drawn_from.get(note.frame, 0) | note.deps
    draws = bits(found)
    stored = [w for w in trace.writes if w.value.origins & ENTROPY and w.value.data != "coinbase"]
    return found + [write for write in stored if not write.deps & draws]


def _seeds(trace: Trace) -> Iterator[Note]:
    """The hashes of block values that decide something, other than as part of a signature or a proof."""
    signed = depended_on(note for note in trace.notes if note.value.origins & SIGNED)
    for note in trace.noted("hash"):
        decides = note.bit & (trace.tested | trace.returned | trace.stored) and not note.bit & signed
        if decides and any(part.op == "entropy" and part.data != "coinbase" for part in note.value.parts(ENTROPY)):
            yield note
    proven = depended_on(f.check for f in facts(trace) if f.op == "==" and "hash" in (f.left.op, f.right.op))
    yield from (note for note in trace.noted("blockhash") if note.bit & trace.tested and not note.bit & proven)


@remembered
def _takes_remainders(deployment: Deployment) -> bool:
    return any(compute.operator == "%" for trace in deployment.entries for compute in trace.computations)


@kind(
    "insecure_randomness/block_values",
    "Block values serve as randomness",
    Severity.HIGH,
    "use a verifiable random function, or commit and reveal",
)
def block_values(trace: Trace) -> Iterator[Claim]:
    draws, in_frame = bits(_draws(trace)), masks_by((draw.frame, draw.bit) for draw in _draws(trace))
    for draw in _draws(trace):
        seeded_below = bool(draw.deps & draws & ~in_frame[draw.frame])
        yield Claim(
            draw,
            f"draws chance from block values in {wording.text(draw)}, which a contract or a validator can foresee",
            "known before the transaction ends",
            lead=seeded_below
            or (isinstance(draw, Write) and not trace.is_constructor and not _takes_remainders(trace.deployment)),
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
    draws = bits(_draws(trace))
    for handoff in handoffs(trace) if fulfils or draws else ():
        if handoff.way in ("direct", "hook") and (fulfils or handoff.call.past & draws):
            says = f"calls {wording.named(trace, handoff.account)} after the draw, and a revert there undoes a loss"
            yield Claim(handoff.call, says, "the player can revert here", lead=True)
