"""The code departs from a standard that it claims to follow."""

from collections.abc import Iterator

from sentry.findings import Severity
from sentry.flow.trace.trace import Trace
from sentry.rules.claims import Claim, also_written, doubt, kind, written_kind
from sentry.rules.consistency.written import typed_data
from sentry.rules.source import Source


@written_kind(
    "consistency/typehash_mismatch",
    "An EIP-712 type disagrees with what is encoded",
    Severity.MEDIUM,
    "encode exactly the type's members, in its order, with dynamic ones hashed",
)
def typehash_mismatch(source: Source) -> Iterator[Claim]:
    """A struct hash that no wallet would compute from its type string."""
    for encoding in typed_data.encodings(source):
        if found := typed_data.disagreement(source, encoding):
            typehash = encoding.typehash
            steps = [(source.declaration(typehash.scope, typehash.node), "the type")] if typehash else []
            yield Claim(source.at(found[0]), found[1], "wallets sign another hash", steps)


@kind(
    "consistency/unsigned_argument",
    "A hash leaves out an argument that is acted on",
    Severity.MEDIUM,
    "put the argument into the hash",
    needs="notes",
)
def unsigned_argument(trace: Trace) -> Iterator[Claim]:
    """An argument that decides an effect, and that the vote which allows it does not cover."""
    for digest, given, call in typed_data.unhashed_arguments(trace):
        says = f"counts approvals under a hash without {given.name}, and then passes {given.name} on"
        yield Claim(call, says, "the last caller chooses it", [(digest, "what is approved")], within=[digest])


@also_written("consistency/unsigned_argument")
def unsigned_argument_in_text(source: Source) -> Iterator[Claim]:
    """An EIP-712 hash of all of a struct's fields but one."""
    for encoding, struct, field in typed_data.omitted_fields(source):
        says = f"hashes every field of {struct.node.name} but {field.name}, so a signature holds for any value of it"
        steps = [(source.declaration(struct.scope, field), "left out")]
        lead = doubt(may_be_intended=not struct.fields[field.name].is_integer)  # a relayer often names itself
        yield Claim(source.at(encoding), says, "what is signed", steps, lead)
