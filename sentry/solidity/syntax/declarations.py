"""Contracts and their members: from tree-sitter's declarations to ours."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from tree_sitter import Node

from sentry.solidity.syntax import nodes as n
from sentry.solidity.syntax.headers import MUTABILITIES, VISIBILITIES, plain_function
from sentry.solidity.syntax.literals import is_string, string_value
from sentry.solidity.syntax.statements import Statements
from sentry.solidity.syntax.tokens import MalformedError

_CONTRACT_KINDS = ("contract_declaration", "interface_declaration", "library_declaration")
_IF_WELL_FORMED = suppress(MalformedError)
_VARIABLE_MUTABILITIES = frozenset(("constant", "immutable", "transient"))


def add_to_unit(reader: Statements, unit: n.SourceUnit, node: Node) -> None:
    kind = node.type
    with suppress(MalformedError):
        if kind in _CONTRACT_KINDS:
            _add_contract(reader, unit, node)
        elif kind == "import_directive":
            unit.imports.append(_import(reader, node))
        elif kind == "pragma_directive":
            _pragma(reader, unit, node)
        else:
            add_member(reader, unit, node)


def add_member(reader: Statements, owner: n.Definitions, node: Node) -> None:
    if convert := _MEMBERS.get(node.type):
        # A member can only be malformed where the parser has already marked a syntax error.
        with _IF_WELL_FORMED:
            convert(reader, owner, node)


def _pragma(reader: Statements, unit: n.SourceUnit, node: Node) -> None:
    reader.load(node.start_byte, node.end_byte)
    if reader.words[1] == "solidity" and not unit.version:
        unit.version = reader.source[reader.ends[2] : node.end_byte].rstrip(";").strip()
        reader.power_groups_right = _admits_0_8(unit.version)


def _admits_0_8(version: str) -> bool:
    """From 0.8, `a ** b ** c` groups to the right."""
    for alternative in version.split("||"):
        bounds = re.findall(r"([<>=^~]*)\s*0\.(\d{1,3})(?:\.(\d{1,3}))?", alternative.rpartition(" - ")[2])
        if all(
            sign.startswith(">") or ((int(minor), int(patch or 0)) > (8, 0) if sign == "<" else int(minor) >= 8)
            for sign, minor, patch in bounds
        ):
            return True
    return False


def _import(reader: Statements, node: Node) -> n.Import:
    reader.load(node.start_byte, node.end_byte)
    words = reader.words
    path = next(filter(is_string, words), None)
    if path is None:
        raise MalformedError
    reader.expect("import")
    symbols, alias = {}, ""
    if reader.accept("{"):
        while not reader.accept("}"):
            name = reader.name()
            symbols[reader.name() if reader.accept("as") else name] = name
            reader.accept(",")
    elif "as" in words:
        alias = words[words.index("as") + 1]
    return n.Import(node.start_byte, node.end_byte, string_value(path), alias, symbols)


def _add_contract(reader: Statements, unit: n.SourceUnit, node: Node) -> None:
    body = node.child_by_field_name("body")
    if body is None:
        raise MalformedError
    contract = read_contract_header(reader, node.start_byte, body.start_byte, node.end_byte)
    unit.contracts.append(contract)
    for member in body.named_children:
        if not member.is_extra:  # most are comments
            add_member(reader, contract, member)


def read_contract_header(reader: Statements, start: int, header_end: int, end: int) -> n.Contract:
    reader.load(start, header_end)
    abstract = reader.accept("abstract")
    kind, name = reader.name(), reader.name()
    bases = []
    if "is" in reader.words:
        reader.at = reader.words.index("is") + 1
        with suppress(MalformedError):
            bases.append(reader.invocation())
            while reader.accept(","):
                bases.append(reader.invocation())
    return n.Contract(start, end, name, kind, abstract, bases)


def _function(reader: Statements, owner: n.Definitions, node: Node) -> None:
    body = node.child_by_field_name("body")
    start, end = node.start_byte, node.end_byte
    body_start = end if body is None else body.start_byte
    convert = None if body is None else partial(reader.body, body_start, body.end_byte)
    function = None if node.has_error else plain_function(reader.source, start, body_start, end)
    # Before 0.5 a constructor has its contract's name.
    if function and not (isinstance(owner, n.Contract) and function.name == owner.name):
        function.body_start, function.convert_body = body_start, convert
        owner.functions.append(function)
    else:
        add_function(reader, owner, start, body_start, end, convert)


def add_function(
    reader: Statements,
    owner: n.Definitions,
    start: int,
    body_start: int,
    end: int,
    body: Callable[[], n.Block] | None,
) -> None:
    reader.load(start, body_start)
    kind = name = reader.name()
    if kind == "function" and reader.words[reader.at] == "(":
        if body is None and _is_variable(reader.words):
            _read_variable(reader, owner, start, end)
            return
        kind = name = "fallback"
    elif kind in ("function", "modifier"):
        name = reader.name()
    in_contract = isinstance(owner, n.Contract)
    if kind == "function" and isinstance(owner, n.Contract) and name == owner.name:
        kind = name = "constructor"
    parameters = reader.parameters() if reader.words[reader.at] == "(" else []
    visibility = "public" if in_contract and kind != "modifier" else "internal"
    function = n.Function(start, end, name, kind, parameters, [], visibility, "", False, False, [], reader.end(), body)
    function.body_start = body_start
    while (word := reader.words[reader.at]) not in ("", ";"):
        if word in VISIBILITIES:
            function.visibility = reader.name()
        elif word in MUTABILITIES:
            function.mutability = MUTABILITIES[reader.name()]
        elif reader.accept("returns"):
            function.returns = reader.parameters()
        elif reader.accept("virtual"):
            function.virtual = True
        elif word == "override":
            reader.invocation()
            function.overrides = True
        else:
            function.modifiers.append(reader.invocation())
    owner.functions.append(function)


def _is_variable(words: list[str]) -> bool:
    """The grammar takes `function (uint) internal hook;` for a fallback function with the modifier `hook`."""
    last = words[words.index(";") - 1] if ";" in words else ")"
    return last not in (")", "virtual", "override", *VISIBILITIES, *MUTABILITIES)


def _variable(reader: Statements, owner: n.Definitions, node: Node) -> None:
    _read_variable(reader, owner, node.start_byte, node.end_byte)


def _read_variable(reader: Statements, owner: n.Definitions, start: int, end: int) -> None:
    reader.load(start, end)
    declared = reader.type_name()
    visibility, mutability = "internal", ""
    while True:
        word = reader.name()
        if word in VISIBILITIES:
            visibility = word
        elif word == "override":
            if reader.accept("("):
                reader.arguments()
        elif word in _VARIABLE_MUTABILITIES and reader.words[reader.at] not in ("=", ";", ""):  # else it is the name
            mutability = word
        else:
            break
    value = reader.remainder() if reader.accept("=") else None
    owner.variables.append(n.StateVariable(start, end, word, declared, visibility, mutability, value))


def _open(reader: Statements, node: Node) -> str:
    """Step over a declaration's keyword, and return its name."""
    reader.load(node.start_byte, node.end_byte)
    reader.name()
    return reader.name()


def _struct(reader: Statements, owner: n.Definitions, node: Node) -> None:
    struct = n.Struct(node.start_byte, node.end_byte, _open(reader, node), [])
    owner.structs.append(struct)
    reader.expect("{")
    while not reader.accept("}"):
        struct.fields.append(reader.variable())
        reader.accept(";")


def _enum(reader: Statements, owner: n.Definitions, node: Node) -> None:
    name = _open(reader, node)
    members = [word for word in reader.words[reader.at :] if word not in ("{", ",", "}", "")]
    owner.enums.append(n.Enum(node.start_byte, node.end_byte, name, members))


def _value_type(reader: Statements, owner: n.Definitions, node: Node) -> None:
    name = _open(reader, node)
    reader.expect("is")
    owner.value_types.append(n.ValueType(node.start_byte, node.end_byte, name, reader.type_name()))


def _signal(reader: Statements, owner: n.Definitions, node: Node) -> None:
    if name := node.child_by_field_name("name"):
        owner.signals.append(n.Signal(node.start_byte, node.end_byte, reader.source[name.start_byte : name.end_byte]))


def _using(reader: Statements, owner: n.Definitions, node: Node) -> None:
    reader.load(node.start_byte, node.end_byte)
    reader.expect("using")
    paths, operators = [], []
    if reader.accept("{"):
        while not reader.accept("}"):
            paths.append(reader.path())
            if reader.accept("as") and reader.words[reader.at]:
                operators.append((reader.words[reader.at], paths[-1]))
                reader.at += 1
            reader.accept(",")
    else:
        paths.append(reader.path())
    reader.expect("for")
    target = None if reader.accept("*") else reader.type_name()
    owner.usings.append(n.Using(node.start_byte, node.end_byte, paths, target, reader.accept("global")))
    owner.usings[-1].operators = operators


_MEMBERS: dict[str, Callable[[Statements, n.Definitions, Node], None]] = {
    "function_definition": _function,
    "modifier_definition": _function,
    "constructor_definition": _function,
    "fallback_receive_definition": _function,
    "state_variable_declaration": _variable,
    "constant_variable_declaration": _variable,
    "struct_declaration": _struct,
    "enum_declaration": _enum,
    "user_defined_type_definition": _value_type,
    "event_definition": _signal,
    "error_declaration": _signal,
    "using_directive": _using,
}
