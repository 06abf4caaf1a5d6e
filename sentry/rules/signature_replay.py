"""A signature is good for more than its signer meant."""

from collections.abc import Iterator

from sentry.analysis.guards import is_open
from sentry.findings import Severity, Tier
from sentry.protocols.signatures import (
    Signature,
    bounds_s,
    gains_nothing_as_zero,
    is_spent,
    keyed_by_signature,
    may_match_zero,
    names_domain,
    signatures,
)
from sentry.protocols.tokens import transfers
from sentry.rules import wording
from sentry.rules.claims import Claim, kind
from sentry.trace.answers import remembered
from sentry.trace.deployment import Deployment
from sentry.trace.events import Note
from sentry.trace.places import Place, loaded_from, per_slot
from sentry.trace.trace import Trace, depended_on
from sentry.trace.values import ARGUMENT, CHAIN, TIME


def _authorising(trace: Trace) -> list[Signature]:
    if not trace.is_entry or not trace.changes_state:
        return []
    return [s for s in signatures(trace) if s.event.bit & trace.used and is_open(trace, s.event)]


@kind(
    "signature_replay/no_nonce",
    "A signature can be used again",
    Severity.HIGH,
    "sign a nonce and use it up, or mark the digest as used",
    needs="notes",
)
def no_nonce(trace: Trace) -> Iterator[Claim]:
    for signature in _authorising(trace):
        if not is_spent(trace, signature):
            says = "acts on a signature and records nothing that stops a second use"
            yield Claim(signature.event, says, "passes every time", frame=trace.root, lead=not _pays_to_repeat(trace))


@remembered
def _pays_to_repeat(trace: Trace) -> bool:
    repeats = (
        transfers(trace)
        or any(call.name == "mint" or call.is_low_level for call in trace.actions)
        or any(write.value.op in ("+", "-") or write.how == "push" for write in trace.writes)
    )
    expires = any(check.deps & TIME and check.deps & ARGUMENT for check in trace.requirements)
    return bool(repeats) and not (expires and not trace.writes)


@kind(
    "signature_replay/no_domain",
    "A signature is good on other chains and contracts",
    Severity.MEDIUM,
    "sign an EIP-712 digest with the chain id and this contract's address",
    needs="notes",
)
def no_domain(trace: Trace) -> Iterator[Claim]:
    for signature in _authorising(trace):
        if not names_domain(trace, signature):
            says = "checks a digest that names neither the chain nor this contract"
            yield Claim(
                signature.event,
                says,
                "also passes on another deployment",
                within=[signature.digest.event or signature.event],
            )


@kind(
    "signature_replay/zero_signer",
    "A bad signature passes as the zero address",
    Severity.MEDIUM,
    "reject a recovered address of zero",
    needs="notes",
)
def zero_signer(trace: Trace) -> Iterator[Claim]:
    for signature in signatures(trace):
        if not signature.raw:
            continue
        if expected := may_match_zero(trace, signature):
            says = f"accepts any bad signature when {wording.named(trace, expected)} is the zero address"
            yield Claim(
                signature.event,
                says,
                "returns zero on failure",
                lead=not (trace.is_entry and trace.changes_state) or gains_nothing_as_zero(trace, expected),
                severity=Severity.MEDIUM if loaded_from(expected) else Severity.LOW,
            )
        elif _is_passed_on_unchecked(trace, signature.event):
            says = "does not always reject a recovered address of zero"
            yield Claim(signature.event, says, "returns zero on failure", lead=True)


@kind(
    "signature_replay/packed_collision",
    "Different arguments pack to the same hash",
    Severity.MEDIUM,
    "use abi.encode",
    needs="notes",
)
def packed_collision(trace: Trace) -> Iterator[Claim]:
    if not (packings := trace.noted("packed_dynamic")):
        return
    first_hashes = {note.operands[0].key: note for note in reversed(trace.noted("hash")) if note.operands}
    digests = depended_on(signature.digest for signature in signatures(trace))
    for note in packings:
        packed, *dynamic = note.operands
        chosen = {value.key for value in dynamic if value.origins == ARGUMENT}
        adjacent = any(a.key in chosen and b.key in chosen for a, b in zip(packed.args, packed.args[1:], strict=False))
        if adjacent and packed.key in first_hashes:
            signed = first_hashes[packed.key].bit & digests
            says = "hashes two variable-length arguments side by side, so items can move from one to the other"
            yield Claim(note, says, "the boundary between them is lost", lead=not signed)


@kind(
    "signature_replay/malleable",
    "A signature has a second valid form",
    Severity.HIGH,
    "mark the digest as used, not the signature, and reject a high s",
    needs="notes",
)
def malleable(trace: Trace) -> Iterator[Claim]:
    for signature in _authorising(trace):
        if signature.raw and not bounds_s(trace):
            marker = keyed_by_signature(trace, signature)
            says = (
                "marks a signature as used by its bytes, and anyone can compute its twin"
                if marker
                else "accepts both forms of a signature"
            )
            yield Claim(
                signature.event,
                says,
                "s is not limited to the lower half",
                [(marker, "marked here")] if marker else [],
                lead=not marker,
                severity=None if marker else Severity.LOW,
            )


@kind(
    "signature_replay/cached_chain_id",
    "A domain separator outlives a fork",
    Severity.LOW,
    "compute it again when block.chainid differs",
    Tier.LEAD,
    needs="writes",
)
def cached_chain_id(trace: Trace) -> Iterator[Claim]:
    for write in trace.writes:
        if write.value.op == "hash" and write.value.origins & CHAIN and _outlives_fork(trace.deployment, write.place):
            says = f"fixes the chain id in {write.place.name} for good"
            yield Claim(write, says, "stays the same after a fork", lead=True)


@per_slot
def _outlives_fork(deployment: Deployment, place: Place) -> bool:
    users = {reader for reader, _ in deployment.reads_of(place) if signatures(reader)}
    return bool(users) and not any(user.used & CHAIN or depended_on(user.notes) & CHAIN for user in users)


@remembered
def _lookups_and_refusals(trace: Trace) -> tuple[set[int], int]:
    """The keys that storage is read under, and what must differ from something."""
    keys = {key.key for read in trace.reads for key in read.place.keys}
    return keys, depended_on(check for check in trace.requirements if check.condition.op == "!=")


def _is_passed_on_unchecked(trace: Trace, recovery: Note) -> bool:
    keys, refused = _lookups_and_refusals(trace)
    return bool(recovery.value.key in keys or recovery.bit & trace.returned) and not recovery.bit & refused
