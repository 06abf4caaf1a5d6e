"""The code departs from a standard that it claims to follow."""

from collections.abc import Iterator

from sentry.facts import standards, typed_data
from sentry.facts.source.function import Source, declared_at
from sentry.findings import Severity
from sentry.flow.trace.trace import Trace
from sentry.rules import wording
from sentry.rules.claims import Claim, also_written, doubt, kind, written_kind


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
    """An argument that decides an effect, and that the signature or the vote which allows it does not cover."""
    for signature, given, use in typed_data.unsigned_arguments(trace):
        yield Claim(
            use,
            f"acts on {given.name}, which the signature does not cover",
            f"whoever presents the signature chooses {given.name}",
            [(signature.event, "what is signed")],
            doubt(may_be_intended=typed_data.binds_caller(signature) or typed_data.caller_pays(trace)),
            within=[signature.event],
        )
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


@written_kind(
    "consistency/standard_signature",
    "A standard function gives another result than its standard",
    Severity.MEDIUM,
    "return what the standard says",
)
def standard_signature(source: Source) -> Iterator[Claim]:
    """A token's or a vault's function with the wrong result type, or a feed's round with no time."""
    if found := standards.wrong_result(source.function):
        standard, wanted = found
        yield Claim(
            source.at(source.function.node),
            f"does not return the {wanted} that {standard.name} gives it",
            "callers that decode the result revert",
            lead=doubt(old_compiler=source.function.file.version < (0, 5)),
        )
    if answer := standards.timeless_round(source):
        yield Claim(
            source.at(answer),
            "answers with 0 for updatedAt",
            "a check of the price's age refuses it",
            lead="depends_on_other_contract",
        )


@kind(
    "consistency/hidden_interface",
    "supportsInterface denies an interface that a base has",
    Severity.LOW,
    "ask each base's supportsInterface",
)
def hidden_interface(trace: Trace) -> Iterator[Claim]:
    """An override of ERC-165's function that never reaches one of the bases' answers."""
    for hidden in standards.hidden_interfaces(trace):
        base = hidden.contract.name if hidden.contract else "a base"
        steps = [(declared_at(trace.root, hidden.scope, hidden.node), "never runs")]
        yield Claim(
            trace.events[0], f"never asks {base}, so its interfaces are denied", "hides a base", steps, frame=trace.root
        )


@kind(
    "consistency/vault_limit",
    "A vault's max function ignores a limit",
    Severity.MEDIUM,
    "return what the action really allows, and 0 while it is stopped",
)
def vault_limit(trace: Trace) -> Iterator[Claim]:
    """An ERC-4626 `max` function that does not read the pause or the cap which its action enforces."""
    for found in standards.ignored_limits(trace):
        action, limit, name = wording.function(found.action), wording.function(found.limit), found.read.place.name
        says = (
            f"ignores {name}, which stops {action}"
            if trace is found.limit
            else f"stops on {name}, which {limit} ignores"
        )
        at = trace.events[0] if trace is found.limit else found.check
        yield Claim(
            at, says, "ERC-4626 wants every limit counted", [(found.check, f"{action} requires this")], frame=trace.root
        )
