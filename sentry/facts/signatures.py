"""Signatures that a function checks, and what they cover."""

from sentry.facts.bounds import facts_about, is_nonzero
from sentry.facts.conditions import facts
from sentry.facts.origins import is_input
from sentry.flow.trace.answers import per_expression, remembered, remembered_by
from sentry.flow.trace.contents import Fold, expression_mark, expressions
from sentry.flow.trace.events import Check, Event, Input, Note, Write
from sentry.flow.trace.lookup import Lookup, by_deps
from sentry.flow.trace.places import loaded_from
from sentry.flow.trace.trace import Trace, bits, depended_on
from sentry.flow.trace.uses import reads_over
from sentry.flow.trace.values import ARGUMENT, CHAIN, RESULT, THIS, UNKNOWN, Value
from sentry.support.records import Record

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
    digest, changes = signature.digest.deps, _changes(trace)
    given = signature.event.deps & trace.of_kind(Input)
    if changes.marks_used or given & changes.advanced_by or digest & changes.unread:
        return True
    if changes.outdated & (digest | _tested_with(trace, given)):
        return True
    if any(check.deps & changes.outdated for check in _checks_fed(trace).meeting(signature.event.bit)):
        return True
    return bool(digest & changes.hashes_handed_on)


class _Changes(Record):
    """What a function changes, in the terms in which that can use up a signature."""

    outdated: int  # the reads of the variables that it writes
    advanced_by: int  # what moves on a state that the next call is checked against
    marks_used: bool  # it sets an entry of a variable that it tests
    unread: int  # calls and code that is not on disk, which may do any of this
    hashes_handed_on: int  # to those


@remembered
def _changes(trace: Trace) -> _Changes:
    outdated, unkeyed, own = 0, set(), set()
    for place in {write.place.slot: write.place for write in trace.writes}.values():
        reads = reads_over(trace, place)
        outdated |= bits(reads)
        tested = [read.place for read in reads if read.bit & trace.tested]
        if any(not entry.keys for entry in tested):
            unkeyed.add(place.slot)
        if any(entry.is_callers for entry in tested):
            own.add(place.slot)
    marks = {write.place.slot for write in trace.writes if write.value.is_constant and write.place.keys}
    unread: list[Event] = [*trace.opaque, *trace.actions]
    return _Changes(
        outdated,
        depended_on(write.value for write in trace.writes if write.place.slot in unkeyed),
        bool(marks & (unkeyed | own)),
        bits(unread),
        depended_on(unread) & bits(trace.noted("hash")),
    )


@remembered
def _checks_fed(trace: Trace) -> Lookup[Check]:
    return by_deps(trace.checks)


@remembered_by(int)
def _tested_with(trace: Trace, inputs: int) -> int:
    return depended_on(_checks_fed(trace).meeting(inputs))


def names_domain(trace: Trace, signature: Signature) -> bool:
    digest = signature.digest
    if digest.op == "pure" and digest.data == "toEthSignedMessageHash":
        digest = digest.args[0]  # the prefix names no domain
    if digest.deps & (THIS | CHAIN | UNKNOWN | RESULT) or digest.op != "hash":
        return True
    return bool(_separators(trace)(digest)) or _signs_own_identity(trace, digest)


def _signs_own_identity(trace: Trace, digest: Value) -> bool:
    """A signed field must equal something that this deployment was built with, as a bridge's domain does."""
    return bool(_identifying(trace) and expressions(trace)(digest) & _identifying(trace))


@remembered
def _identifying(trace: Trace) -> int:
    marks = 0
    for fact in facts(trace):
        for field, own in ((fact.left, fact.right), (fact.right, fact.left)):
            place = loaded_from(own) if fact.op == "==" and fact.check.enforced else None
            fixed = place and place.variable and place.variable.node.mutability == "immutable"
            if (fixed or own.op in ("chainid", "this")) and is_input(field):
                marks |= expression_mark(trace, field)
    return marks


@remembered
def _separators(_: Trace) -> Fold:
    return Fold(lambda part: part.op == "pure" or (part.op == "load" and part.event.type.kind == "word"))


def may_match_zero(trace: Trace, signature: Signature) -> Value | None:
    """What a failed recovery's zero address is compared with, if that can be zero as well."""
    signer = signature.event.value
    if is_nonzero(trace, signature.event, signer):
        return None
    return next((each for each in _expected(trace, signer) if not is_nonzero(trace, signature.event, each)), None)


@per_expression
def _expected(trace: Trace, signer: Value) -> list[Value]:
    """What the signer must equal, where that is an argument or an entry that may never have been set."""
    found: dict[int, Value] = {}
    for fact in facts_about(trace, signer):
        expected = fact.right if fact.left.key == signer.key else fact.left
        place = loaded_from(expected)
        if fact.op == "==" and (expected.origins & ARGUMENT or (place and place.keys)):
            found.setdefault(expected.key, expected)
    return list(found.values())


@remembered
def bounds_s(trace: Trace) -> bool:
    return any(
        (side.number or 0).bit_length() == _HALF_ORDER_BITS for fact in facts(trace) for side in (fact.left, fact.right)
    )


def keyed_by_signature(trace: Trace, signature: Signature) -> Event | None:
    own = signature.parts[-1].deps & ~signature.digest.deps & signature.event.deps & trace.of_kind(Input)
    return next((write for write, key in _keys_fed(trace).meeting(own) if not signature.event.feeds(key)), None)


@remembered
def _keys_fed(trace: Trace) -> Lookup[tuple[Write, Value]]:
    return Lookup(((write, key), key.deps, write.bit) for write in trace.writes for key in write.place.keys)


def gains_nothing_as_zero(trace: Trace, account: Value) -> bool:
    """The account has to pay, which the zero address cannot, or is fixed by a stored commitment."""
    return not loaded_from(account) and (account.key in _parties(trace) or bool(account.deps & _committed(trace)))


@remembered
def _parties(trace: Trace) -> set[int]:
    return {given.key for call in trace.actions if "transfer" in call.name.lower() for given in call.arguments[:2]}


@remembered
def _committed(trace: Trace) -> int:
    """The bits of the arguments whose hash must equal something."""
    hashes = (side for f in facts(trace) if f.op == "==" for side in (f.left, f.right) if side.op == "hash")
    return depended_on(hashes) & trace.of_kind(Input)


@remembered
def _lookups_and_refusals(trace: Trace) -> tuple[set[int], int]:
    """The keys that storage is read under, and what must differ from something."""
    keys = {key.key for read in trace.reads for key in read.place.keys}
    return keys, depended_on(check for check in trace.requirements if check.condition.op == "!=")


def is_passed_on_unchecked(trace: Trace, recovery: Note) -> bool:
    keys, refused = _lookups_and_refusals(trace)
    return bool(recovery.value.key in keys or trace.flows_to(recovery, "result")) and not recovery.bit & refused


def is_signed(trace: Trace, event: Event) -> bool:
    """It goes into the digest of a signature."""
    return bool(event.bit & _digests(trace))


@remembered
def _digests(trace: Trace) -> int:
    return depended_on(signature.digest for signature in signatures(trace))
