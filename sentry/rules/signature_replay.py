"""A signature is good for more than its signer meant."""

from collections.abc import Iterator

from sentry.facts.custody import spends_only_callers_funds
from sentry.facts.guards import is_open
from sentry.facts.signatures import (
    Signature,
    bounds_s,
    gains_nothing_as_zero,
    is_passed_on_unchecked,
    is_signed,
    is_spent,
    keyed_by_signature,
    may_match_zero,
    names_domain,
    signatures,
)
from sentry.facts.tokens import transfers
from sentry.findings import Severity
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.places import loaded_from
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import ARGUMENT, TIME
from sentry.rules import wording
from sentry.rules.claims import Claim, doubt, kind


def _authorising(trace: Trace) -> list[Signature]:
    if not trace.is_entry or not trace.changes_state:
        return []
    return [s for s in signatures(trace) if trace.flows_to(s.event, "anything") and is_open(trace, s.event)]


@kind(
    "signature_replay/no_nonce",
    "A signature can be used again",
    Severity.HIGH,
    "sign a nonce and use it up, or mark the digest as used",
    needs="notes",
)
def no_nonce(trace: Trace) -> Iterator[Claim]:
    """A signature that authorises a change which does not use it up."""
    for signature in _authorising(trace):
        if not is_spent(trace, signature) and _pays_to_repeat(trace):
            says = "acts on a signature and records nothing that stops a second use"
            yield Claim(signature.event, says, "passes every time", frame=trace.root)


@remembered
def _pays_to_repeat(trace: Trace) -> bool:
    repeats = (
        transfers(trace)
        or any(call.name == "mint" or call.is_low_level for call in trace.actions)
        or any(write.value.op in ("+", "-") or write.how == "push" for write in trace.writes)
    )
    expires = any(check.depends_on(TIME) and check.depends_on(ARGUMENT) for check in trace.requirements)
    return bool(repeats) and not (expires and not trace.writes) and not spends_only_callers_funds(trace)


@kind(
    "signature_replay/no_domain",
    "A signature is good on other chains and contracts",
    Severity.MEDIUM,
    "sign an EIP-712 digest with the chain id and this contract's address",
    needs="notes",
)
def no_domain(trace: Trace) -> Iterator[Claim]:
    """A signed digest that holds neither the chain id nor this contract's address."""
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
    """A raw `ecrecover` whose zero result can equal the expected signer."""
    for signature in signatures(trace):
        if not signature.raw:
            continue
        if expected := may_match_zero(trace, signature):
            says = f"accepts any bad signature when {wording.quoted(trace, expected)} is the zero address"
            yield Claim(
                signature.event,
                says,
                "returns zero on failure",
                lead=doubt(
                    unknown_caller=not (trace.is_entry and trace.changes_state),
                    no_loss_shown=gains_nothing_as_zero(trace, expected),
                ),
                severity=Severity.MEDIUM if loaded_from(expected) else Severity.LOW,
            )
        elif is_passed_on_unchecked(trace, signature.event):
            says = "does not always reject a recovered address of zero"
            yield Claim(signature.event, says, "returns zero on failure", lead="no_loss_shown")


@kind(
    "signature_replay/packed_collision",
    "Different arguments pack to the same hash",
    Severity.MEDIUM,
    "use abi.encode",
    needs="notes",
)
def packed_collision(trace: Trace) -> Iterator[Claim]:
    """A hash of two variable-length arguments that are packed side by side."""
    if not (packings := trace.noted("packed_dynamic")):
        return
    first_hashes = {note.operands[0].key: note for note in reversed(trace.noted("hash")) if note.operands}
    for note in packings:
        packed, *dynamic = note.operands
        chosen = {value.key for value in dynamic if value.comes_only_from(ARGUMENT)}
        adjacent = any(a.key in chosen and b.key in chosen for a, b in zip(packed.args, packed.args[1:], strict=False))
        if adjacent and packed.key in first_hashes:
            signed = is_signed(trace, first_hashes[packed.key])
            says = "hashes two variable-length arguments side by side, so items can move from one to the other"
            yield Claim(note, says, "the boundary between them is lost", lead=doubt(no_loss_shown=not signed))


@kind(
    "signature_replay/malleable",
    "A signature has a second valid form",
    Severity.HIGH,
    "mark the digest as used, not the signature, and reject a high s",
    needs="notes",
)
def malleable(trace: Trace) -> Iterator[Claim]:
    """A raw `ecrecover` that accepts a high `s`."""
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
                lead=doubt(no_loss_shown=not marker),
                severity=None if marker else Severity.LOW,
            )
