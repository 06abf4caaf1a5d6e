"""EIP-712: what a type string promises, against what is encoded and signed."""

from collections.abc import Iterator

from sentry.flow.trace.events import Check, Event, Input
from sentry.flow.trace.lookup import grouped
from sentry.flow.trace.trace import Trace, depended_on
from sentry.rules.source import Source, name_of
from sentry.solidity.program.symbols import Struct, Variable
from sentry.solidity.syntax import nodes
from sentry.solidity.syntax.walk import inside
from sentry.support.lazy import pattern
from sentry.support.records import Record

_FEWEST_FIELDS = 3
_PROOF_FIELD = pattern(r"(?i)^_?[vrs]_?$|sig|proof|hash|signer")
_TYPEHASH = pattern(r"(?i)type_?hash")
_PRIMARY = pattern(r"\s*(\w+)\s*\(([^()]*)\)")
_WELL_FORMED = pattern(r"(?:[\w$:]+\((?:[\w$\[\]]+ [\w$]+(?:,[\w$\[\]]+ [\w$]+)*)?\))+")
_MEMBER_TYPE = pattern(r"[(,]\s*([\w$]+)(?:\[\d*\])*\s+[\w$]+")
_ELEMENTARY = pattern(r"address|bool|string|bytes\d*|u?int\d+")


class Encoding(Record):
    call: nodes.Call  # of abi.encode
    typehash: Variable | None
    text: str
    is_complete: bool  # the string is one literal, so the types that it refers to must be in it

    @property
    def members(self) -> list[list[str]]:
        primary = _PRIMARY.match(self.text)
        return [member.split() for member in primary[2].split(",") if member.strip()] if primary else []


def encodings(source: Source) -> Iterator[Encoding]:
    for call in source.all(nodes.Call) if b"encode" in source.raw else ():
        if name_of(call.callee) == "encode" and call.arguments and source.spelling(call.callee) == b"abi.encode":
            symbol = source.symbol(call.arguments[0])
            variable = symbol if isinstance(symbol, Variable) else None
            hashed = variable.node.value if variable else call.arguments[0]
            if isinstance(hashed, nodes.Call) and name_of(hashed.callee) == "keccak256":
                strings, parts = inside(hashed, nodes.String), inside(hashed, nodes.Identifier)
                text = "".join(each.value for each in strings)
                named = [each for each in parts if each.name not in ("keccak256", "abi")]
                starts = bool(strings) and all(each.start > strings[0].start for each in named)
                if starts and (primary := _PRIMARY.match(text)) and " " in primary[2].strip():
                    yield Encoding(call, variable, text, not named)


def disagreement(source: Source, encoding: Encoding) -> tuple[nodes.Node, str] | None:
    """Where the two differ, and how."""
    members, given = encoding.members, encoding.call.arguments[1:]
    spread = any(source.type_of(each).struct for each in given)  # a struct of plain fields encodes as its fields
    if len(members) != len(given) and not spread and not _is_continued(source, encoding.call):
        return encoding.call, f"encodes {len(given)} fields for a type that has {len(members)}"
    for member, argument in zip(members, given if not spread else (), strict=False):
        declared = source.type_of(argument)
        if declared.is_dynamic or isinstance(argument, nodes.String):
            return argument, f"encodes {member[-1]} as it is, where EIP-712 wants its hash"
    wanted, got = [m[-1].strip("_").lower() for m in members], [name_of(each).strip("_").lower() for each in given]
    for at, name in enumerate(got if len(wanted) == len(got) else ()):
        if name in wanted and wanted[at] != name and got[wanted.index(name)] == wanted[at]:
            return given[at], f"encodes {name_of(given[at])} in the place of {members[at][-1]}"
    if not encoding.is_complete:
        return None
    if not _WELL_FORMED.fullmatch(encoding.text):
        return encoding.call, "uses a type string whose spaces or brackets no wallet would write"
    for name in _MEMBER_TYPE.findall(encoding.text):
        if not _ELEMENTARY.fullmatch(name) and f"{name}(" not in encoding.text:
            return encoding.call, f"uses a type string with {name}, which it does not define and EIP-712 does not have"
    return None


def _is_continued(source: Source, call: nodes.Call) -> bool:
    """A long list of fields is often encoded in pieces."""
    parent = source.parents[call]
    return not (isinstance(parent, nodes.Call) and name_of(parent.callee) == "keccak256")


def unhashed_arguments(trace: Trace) -> Iterator[tuple[Event, Input, Event]]:
    """Votes are counted under a hash of some arguments, and the call that they allow passes those and another on."""
    payloads = [(call, each) for call in trace.actions for each in call.arguments if each.op == "encode"]
    keys = depended_on(key for write in trace.writes for key in write.place.keys) if payloads and trace.is_entry else 0
    for note in trace.noted("hash") if keys else ():
        hashed = note.deps & trace.of_kind(Input)
        for call, payload in payloads if hashed.bit_count() > 1 and note.bit & keys else ():
            extra = trace.first(payload.deps & ~hashed, Input) if payload.deps & hashed == hashed else None
            branches = (check for check in trace.among(call.dominators, Check) if not check.enforced)
            if extra and any(map(note.feeds, branches)):
                yield note, extra, call
                return


def omitted_fields(source: Source) -> Iterator[tuple[nodes.Call, Struct, nodes.Variable]]:
    """A struct hash takes a parameter's fields, but for one that is no signature and that the function never uses."""
    for encoding in source.all(nodes.Call) if b"encode" in source.raw else ():
        if not (encoding.arguments and _TYPEHASH.search(name_of(encoding.arguments[0]))):
            continue
        members = [each for each in inside(encoding, nodes.Member) if each.base in source.local_of]
        for local, taken in grouped((source.local_of[each.base], each) for each in members).items():
            struct, named = source.type_of(taken[0].base).struct, {each.name for each in taken}
            if not struct or local.role != "parameter" or len(named) < _FEWEST_FIELDS:
                continue
            used = {each.name for each in source.all(nodes.Member) if source.local_of.get(each.base) is local}
            used |= {name_of(each) for each in encoding.arguments}  # as `block.chainid` stands in for a field
            left = [each for each in struct.node.fields if each.name not in used and not _PROOF_FIELD.search(each.name)]
            if len(left) == 1 and len(local.reads) == sum(
                source.local_of.get(m.base) is local for m in source.all(nodes.Member)
            ):
                yield encoding, struct, left[0]
