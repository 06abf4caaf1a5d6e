"""Signatures that a function checks, and what they cover."""

from sentry.flow.bounds import facts, facts_about, is_nonzero
from sentry.flow.events import Event, Input, Note
from sentry.flow.places import loaded_from
from sentry.flow.trace import Trace, bits, depended_on, remembered
from sentry.flow.values import ARGUMENT, CHAIN, RESULT, STORAGE, THIS, UNKNOWN, Value
from sentry.records import Record

_HALF_ORDER_BITS = 255


class Signature(Record):
    event: Note
    digest: Value
    parts: tuple[Value, ...]  # v, r and s, or the bytes
    raw: bool  # ecrecover itself, with no library around it


@remembered
def signatures(trace: Trace) -> list[Signature]:
    found = []
    for note in trace.noted("ecrecover", "recover", "verify_signature"):
        operands = note.operands[note.name == "verify_signature" :]
        if len(operands) >= 2:
            found.append(Signature(note, operands[0], operands[1:], note.name == "ecrecover"))
    return found


def is_spent(trace: Trace, signature: Signature) -> bool:
    """Whether the function changes something that the digest covers or that a check on the signed fields reads."""
    given = signature.event.deps & bits(trace.inputs)
    about_signed = depended_on(check for check in trace.checks if check.deps & (given | signature.event.bit))
    for write, (reads, unkeyed, own) in zip(trace.writes, _rereads(trace), strict=True):
        if reads & (signature.digest.deps | about_signed):
            return True
        if given & write.value.deps and unkeyed & trace.tested:
            return True  # it moves on a state that the next call is checked against
        if write.value.is_constant and write.place.keys and (unkeyed | own) & trace.tested:
            return True
    hashed = signature.digest.deps & bits(trace.noted("hash"))
    unread: list[Event] = [*trace.opaque, *trace.actions]
    return any(event.feeds(signature.digest) or hashed & event.deps for event in unread)


@remembered
def _rereads(trace: Trace) -> list[tuple[int, int, int]]:
    """For each write, the bits of the reads of its variable: all, those with no key, and the caller's own."""
    by_slot = {}
    for place in {write.place.slot: write.place for write in trace.writes}.values():
        reads = [read for read in trace.reads if read.place.overlaps(place)]
        unkeyed, own = (r for r in reads if not r.place.keys), (r for r in reads if r.place.is_callers)
        by_slot[place.slot] = bits(reads), bits(unkeyed), bits(own)
    return [by_slot[write.place.slot] for write in trace.writes]


def names_domain(trace: Trace, signature: Signature) -> bool:
    digest = signature.digest
    if digest.op == "pure" and digest.data == "toEthSignedMessageHash":
        digest = digest.args[0]  # the prefix names no domain
    if digest.deps & (THIS | CHAIN | UNKNOWN | RESULT) or digest.op != "hash":
        return True
    separators = [part for part in digest.parts(STORAGE) if part.op == "load" and part.event.type.kind == "word"]
    return bool(separators) or any(part.op == "pure" for part in digest.parts())


def may_match_zero(trace: Trace, signature: Signature) -> Value | None:
    """What a failed recovery's zero address is compared with, if that can be zero as well."""
    signer = signature.event.value
    if is_nonzero(trace, signature.event, signer):
        return None
    for fact in facts_about(trace, signer):
        expected = fact.right if fact.left.key == signer.key else fact.left
        place = loaded_from(expected)
        unset = expected.origins & ARGUMENT or (place and place.keys)
        if fact.op == "==" and unset and not is_nonzero(trace, signature.event, expected):
            return expected
    return None


@remembered
def bounds_s(trace: Trace) -> bool:
    return any(
        (side.number or 0).bit_length() == _HALF_ORDER_BITS for fact in facts(trace) for side in (fact.left, fact.right)
    )


def keyed_by_signature(trace: Trace, signature: Signature) -> Event | None:
    own = signature.parts[-1].deps & ~signature.digest.deps & bits(trace.among(signature.event.deps, Input))
    keyed = (w for w in trace.writes if any(key.deps & own and not signature.event.feeds(key) for key in w.place.keys))
    return next(keyed, None)


def gains_nothing_as_zero(trace: Trace, account: Value) -> bool:
    """The account has to pay, which the zero address cannot, or is fixed by a stored commitment."""
    pays = any(
        argument.key == account.key
        for call in trace.actions
        if "transfer" in call.name.lower()
        for argument in call.arguments[:2]
    )
    sources = account.deps & bits(trace.inputs)
    committed = any(
        f.op == "==" and side.op == "hash" and side.deps & sources for f in facts(trace) for side in (f.left, f.right)
    )
    return not loaded_from(account) and (pays or committed)
