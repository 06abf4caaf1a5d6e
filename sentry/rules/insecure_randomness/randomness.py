"""Where block values become chance."""

from collections.abc import Iterator

from sentry.facts.conditions import facts
from sentry.facts.origins import from_caller, is_input
from sentry.facts.tokens import transfers
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.events import Event, Frame, Note
from sentry.flow.trace.lookup import masks_by
from sentry.flow.trace.trace import Trace, bits, depended_on
from sentry.flow.trace.values import ENTROPY, HASHED, NUMBER, SIGNED, TIME


@remembered
def random_draws(trace: Trace) -> list[Event]:
    """Where block values become a random number."""
    found: list[Event] = []
    for compute in trace.computations:
        left, modulus = compute.left, compute.right.number or 3
        truncates = modulus & (modulus - 1) == 0 and modulus >= 2**16
        mixed = left.comes_from(ENTROPY) or (left.comes_from(HASHED) and left.comes_from(TIME, NUMBER))
        by_number = left.op == "number" and trace.flows_to(compute, "check")
        if compute.operator == "%" and (mixed or by_number) and not truncates:
            found.append(compute)
    if not trace.flows_to(ENTROPY, "anything"):
        return found
    drawn_from = masks_by((draw.frame, draw.deps) for draw in found)
    for note in _seeds(trace):
        if not note.bit & drawn_from.get(note.frame, 0):
            found.append(note)
            drawn_from[note.frame] = drawn_from.get(note.frame, 0) | note.deps
    draws = bits(found)
    stored = [w for w in trace.writes if w.value.comes_from(ENTROPY) and w.value.data != "coinbase"]
    return found + [write for write in stored if not write.deps & draws]


def _seeds(trace: Trace) -> Iterator[Note]:
    """The hashes of block values that decide something, other than as part of a signature or a proof."""
    signed = depended_on(note for note in trace.notes if note.value.comes_from(SIGNED))
    for note in trace.noted("hash"):
        decides = trace.flows_to(note, "check", "result", "storage") and not note.bit & signed
        if decides and any(part.op == "entropy" and part.data != "coinbase" for part in note.value.parts(ENTROPY)):
            yield note
    proven = depended_on(f.check for f in facts(trace) if f.op == "==" and "hash" in (f.left.op, f.right.op))
    proven |= _anchors(trace)
    yield from (note for note in trace.noted("blockhash") if trace.flows_to(note, "check") and not note.bit & proven)


def _anchors(trace: Trace) -> int:
    """The block hashes that an argument must repeat, which ties a message to one fork, and wins the caller nothing."""
    if any(transfer.is_outgoing and from_caller(trace, transfer.recipient) for transfer in transfers(trace)):
        return 0
    pairs = ((a, b) for f in facts(trace) if f.op == "==" for a, b in ((f.left, f.right), (f.right, f.left)))
    return bits(one.event for one, other in pairs if one.data == "blockhash" and one.event and is_input(other))


def is_seeded_elsewhere(trace: Trace, draw: Event) -> bool:
    """It only works on what another function has drawn."""
    return bool(draw.deps & _all_draws(trace) & ~_draws_by_frame(trace)[draw.frame])


@remembered
def _all_draws(trace: Trace) -> int:
    return bits(random_draws(trace))


@remembered
def _draws_by_frame(trace: Trace) -> dict[Frame, int]:
    return masks_by((draw.frame, draw.bit) for draw in random_draws(trace))
