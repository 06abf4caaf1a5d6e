"""Compare our syntax tree with the compiler's, on every .sol file under a folder.

    npm ci && python benchmarks/compare_trees.py FOLDER

Both trees are reduced to nested lists with the same shape, and every expression carries its byte span.
"""

import inspect
import json
import re
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

from sentry.solidity.syntax import nodes as n
from sentry.solidity.syntax.parse import parse
from sentry.support.text import Text

UNITS = {None: 1, "wei": 1, "gwei": 10**9, "ether": 10**18}
UNITS |= {"seconds": 1, "minutes": 60, "hours": 60 * 60, "days": 24 * 60 * 60, "weeks": 7 * 24 * 60 * 60}
# Not compared: the compiler's tree has no counterpart, or keeps them in another form.
LEFT_OUT = {"start", "end", "header_end", "converted", "version", "syntax_errors", "usings"}


def fields(kind):
    """In the order that the constructors take them, after the lists that a file or a contract starts with empty."""
    given = list(inspect.signature(kind).parameters)
    members = ["functions", "variables", "structs", "enums", "value_types", "signals"]
    if kind is n.SourceUnit:
        return [*members, "imports", "contracts"]
    return [*members, *given] if kind is n.Contract else given


def ours(value):
    if isinstance(value, n.Node):
        names = [name for name in fields(type(value)) if name not in LEFT_OUT]
        if isinstance(value, n.String):
            names = []
        parts = [ours(getattr(value, name.replace("convert_body", "body"))) for name in names]
        if isinstance(value, n.Assembly):
            parts[1].sort(key=lambda function: function[1])
        span = [f"{value.start}:{value.end - value.start}"] if isinstance(value, n.Expression) else []
        return [type(value).__name__, *span, *parts]
    if isinstance(value, dict):
        return [[key, ours(item)] for key, item in value.items()]
    return [ours(item) for item in value] if isinstance(value, list | tuple) else value


def theirs(node):
    if node is None or isinstance(node, list):
        return node and [theirs(item) for item in node]
    kind = node["nodeType"]
    if kind == "TupleExpression" and len(node["components"]) == 1 and not node["isInlineArray"]:
        return theirs(node["components"][0])
    if kind.startswith("Yul"):
        return _yul(kind, node)
    if kind == "ElementaryTypeNameExpression" and node["typeName"].get("stateMutability") == "payable":
        # The compiler counts the opening parenthesis of `payable(` in the span.
        return ["TypeExpression", f"{node['src'].partition(':')[0]}:{len('payable')}", theirs(node["typeName"])]
    if shape := _expression(kind, node):
        return [shape[0], _span(node), *shape[1:]]
    return _statement(kind, node) or _type(kind, node) or _declaration(kind, node)


def _span(node):
    return node["src"].rpartition(":")[0]


def _parts(node, *keys):
    return [theirs(node.get(key)) for key in keys]


def _literal(node):
    if node["kind"] == "bool":
        return ["Boolean", node["value"] == "true"]
    if node["kind"] != "number":
        return ["String"]
    digits = node["value"].replace("_", "")
    value = Fraction(int(digits, 16) if digits.startswith("0x") else digits) * UNITS[node.get("subdenomination")]
    return ["Number", int(value) if value.denominator == 1 else None]


def _expression(kind, node):
    match kind:
        case "Identifier":
            return ["Identifier", node["name"]]
        case "Literal":
            return _literal(node)
        case "ElementaryTypeNameExpression":
            return ["TypeExpression", *_parts(node, "typeName")]
        case "MemberAccess":
            return ["Member", *_parts(node, "expression"), node["memberName"]]
        case "IndexAccess":
            return ["Index", *_parts(node, "baseExpression", "indexExpression")]
        case "IndexRangeAccess":
            return ["Slice", *_parts(node, "baseExpression", "startExpression", "endExpression")]
        case "FunctionCall":
            callee, options = node["expression"], []
            while callee["nodeType"] == "FunctionCallOptions":
                options[:0] = map(list, zip(callee["names"], theirs(callee["options"]), strict=True))
                callee = callee["expression"]
            return ["Call", theirs(callee), theirs(node["arguments"]), node["names"], options]
        case "NewExpression":
            return ["New", *_parts(node, "typeName")]
        case "UnaryOperation":
            return ["Unary", node["operator"], *_parts(node, "subExpression"), node["prefix"]]
        case "BinaryOperation":
            return ["Binary", node["operator"], *_parts(node, "leftExpression", "rightExpression")]
        case "Assignment":
            return ["Assignment", node["operator"], *_parts(node, "leftHandSide", "rightHandSide")]
        case "Conditional":
            return ["Conditional", *_parts(node, "condition", "trueExpression", "falseExpression")]
        case "TupleExpression":
            return ["ArrayLiteral" if node["isInlineArray"] else "Tuple", *_parts(node, "components")]
    return None


def _statement(kind, node):
    match kind:
        case "Block" | "UncheckedBlock":
            return ["Block", *_parts(node, "statements"), kind != "Block"]
        case "VariableDeclarationStatement":
            return ["Declaration", *_parts(node, "declarations", "initialValue")]
        case "ExpressionStatement":
            reverts = node["expression"].get("expression", {}).get("name") == "revert"
            return ["Revert"] if reverts else [kind, *_parts(node, "expression")]
        case "IfStatement":
            return ["If", *_parts(node, "condition", "trueBody", "falseBody")]
        case "ForStatement" | "WhileStatement" | "DoWhileStatement":
            parts = _parts(node, "initializationExpression", "condition", "loopExpression", "body")
            return ["Loop", *parts, kind != "DoWhileStatement"]
        case "Return":
            return [kind, *_parts(node, "expression")]
        case "Break" | "Continue" | "RevertStatement" | "PlaceholderStatement":
            return [kind.removesuffix("Statement")]
        case "EmitStatement":
            return ["Emit", *_parts(node, "eventCall")]
        case "TryStatement":
            clauses = [["Clause", theirs(c.get("parameters")) or [], theirs(c["block"])] for c in node["clauses"]]
            return ["Try", *_parts(node, "externalCall"), clauses[0], clauses[1:]]
        case "InlineAssembly":
            functions = sorted(map(theirs, _yul_functions(node["AST"])), key=lambda function: function[1])
            return ["Assembly", theirs(node["AST"]), functions]
    return None


def _type(kind, node):
    match kind:
        case "ElementaryTypeName":
            return ["ElementaryType", {"uint": "uint256", "int": "int256"}.get(node["name"], node["name"])]
        case "UserDefinedTypeName":
            return ["NamedType", node["pathNode"]["name"].split(".")]
        case "ArrayTypeName":
            return ["ArrayType", *_parts(node, "baseType", "length")]
        case "Mapping":
            return ["MappingType", *_parts(node, "keyType", "valueType")]
        case "FunctionTypeName":
            return ["FunctionType"]
    return None


def _declaration(kind, node):
    match kind:
        case "ParameterList":
            return theirs(node["parameters"])
        case "VariableDeclaration":
            return ["Variable", node["name"], theirs(node["typeName"]), node["storageLocation"].replace("default", "")]
        case "ModifierInvocation" | "InheritanceSpecifier":
            name = (node.get("modifierName") or node["baseName"])["name"]
            return ["Invocation", name.split("."), theirs(node.get("arguments")) or []]
        case "FunctionDefinition" | "ModifierDefinition":
            return _function(node)
        case "StructDefinition":
            return ["Struct", node["name"], theirs(node["members"])]
        case "EnumDefinition":
            return ["Enum", node["name"], [member["name"] for member in node["members"]]]
        case "UserDefinedValueTypeDefinition":
            return ["ValueType", node["name"], theirs(node["underlyingType"])]
        case "ImportDirective":
            symbols = {s.get("local") or s["foreign"]["name"]: s["foreign"]["name"] for s in node["symbolAliases"]}
            return ["Import", node["file"], node["unitAlias"], ours(symbols)]
        case "ContractDefinition":
            header = [node["name"], node["contractKind"], node["abstract"], theirs(node["baseContracts"])]
            return ["Contract", *_definitions(node), *header]
        case "SourceUnit":
            members = [theirs(_members(node, each)) for each in ("ImportDirective", "ContractDefinition")]
            return [kind, *_definitions(node), *members]
    raise NotImplementedError(kind)


def _function(node):
    kind = node.get("kind", "modifier")
    return [
        "Function",
        node["name"] or kind,
        kind.replace("freeFunction", "function"),
        theirs(node["parameters"]),
        theirs(node.get("returnParameters")) or [],
        node.get("visibility", "public"),
        node.get("stateMutability", "").replace("nonpayable", ""),
        node["virtual"],
        "overrides" in node,
        theirs(node.get("modifiers", [])),
        theirs(node.get("body")),
    ]


def _members(node, *kinds):
    return [member for member in node["nodes"] if member["nodeType"] in kinds]


def _state_variable(node):
    mutability = "transient" if node["storageLocation"] == "transient" else node["mutability"]
    mutability = "" if mutability == "mutable" else mutability
    declared, value = _parts(node, "typeName", "value")
    return ["StateVariable", node["name"], declared, node["visibility"], mutability, value]


def _definitions(node):
    types = ("StructDefinition", "EnumDefinition", "UserDefinedValueTypeDefinition")
    return [
        theirs(_members(node, "FunctionDefinition", "ModifierDefinition")),
        [_state_variable(variable) for variable in _members(node, "VariableDeclaration")],
        *(theirs(_members(node, kind)) for kind in types),
        [["Signal", signal["name"]] for signal in _members(node, "EventDefinition", "ErrorDefinition")],
    ]


def _yul_functions(value):
    if isinstance(value, dict) and value.get("nodeType") == "YulFunctionDefinition":
        yield value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _yul_functions(item)


def _yul(kind, node):
    match kind:
        case "YulBlock":
            return ["Block", theirs([s for s in node["statements"] if s["nodeType"] != "YulFunctionDefinition"]), False]
        case "YulIdentifier":
            name, *members = node["name"].split(".")
            start = node["src"].partition(":")[0]
            path = ["Identifier", f"{start}:{len(name)}", name]
            return ["Member", _span(node), path, *members] if members else path
        case "YulLiteral":
            name, *value = _literal(node)
            return [name, _span(node), *value]
        case "YulFunctionCall":
            return ["YulCall", _span(node), node["functionName"]["name"], theirs(node["arguments"])]
        case "YulTypedName":
            return ["Variable", node["name"], None, ""]
        case "YulVariableDeclaration":
            return ["Declaration", *_parts(node, "variables", "value")]
        case "YulAssignment":
            targets = theirs(node["variableNames"])
            start, end = int(node["src"].partition(":")[0]), sum(map(int, targets[-1][1].split(":")))
            target = ["Tuple", f"{start}:{end - start}", targets] if targets[1:] else targets[0]
            return ["ExpressionStatement", ["Assignment", _span(node), "=", target, theirs(node["value"])]]
        case "YulExpressionStatement":
            return ["ExpressionStatement", theirs(node["expression"])]
        case "YulIf":
            return ["If", *_parts(node, "condition", "body"), None]
        case "YulForLoop":
            return ["Loop", *_parts(node, "pre", "condition", "post", "body"), True]
        case "YulSwitch":
            cases = [
                [None if c["value"] == "default" else theirs(c["value"]), theirs(c["body"])] for c in node["cases"]
            ]
            return ["Switch", theirs(node["expression"]), cases]
        case "YulFunctionDefinition":
            variables = [theirs(node.get(key, [])) for key in ("parameters", "returnVariables")]
            attributes = ["internal", "", False, False, []]
            return ["Function", node["name"], "function", *variables, *attributes, theirs(node["body"])]
    return {"YulLeave": ["Return", None], "YulBreak": ["Break"], "YulContinue": ["Continue"]}[kind]


def difference(left, right):
    """The smallest part in which two trees differ, or None."""
    if left == right:
        return None
    if isinstance(left, list) and isinstance(right, list) and len(left) == len(right):
        inner = next((a, b) for a, b in zip(left, right, strict=True) if a != b)
        if all(isinstance(part, list) for part in inner):
            return difference(*inner)
    return f"ours {str(left)[:300]}, the compiler's {str(right)[:300]}"


def compare(sources):
    """For each source: "same", "rejected" when today's compiler cannot parse it, or the difference."""
    # The compiler refuses any version but its own, so neither side sees the pragma.
    sources = [re.sub(r"(?m)^\s*pragma solidity[^;]*;", "", source) for source in sources]
    script = Path(__file__).with_name("solc_trees.js")
    output = subprocess.run(["node", script], input=json.dumps(sources).encode(), capture_output=True, check=True)
    for source, line in zip(sources, output.stdout.splitlines(), strict=True):
        unit, tree = parse(Text(source.encode())), json.loads(line)
        if tree is None:
            yield "rejected"
        elif unit.syntax_errors:
            yield f"a syntax error at {source.encode()[unit.syntax_errors[0] :][:60]!r}"
        else:
            yield difference(ours(unit), theirs(tree)) or "same"


def main(folder):
    paths = sorted(path for path in Path(folder).rglob("*.sol") if path.is_file())
    results = list(compare([Text.decode(path.read_bytes()).data.decode() for path in paths]))
    for path, result in zip(paths, results, strict=True):
        if result != "same":
            print(f"{path}: {result}")
    same, rejected = results.count("same"), results.count("rejected")
    print(
        f"{len(paths)} files: {same} same, {len(paths) - same - rejected} differ, {rejected} rejected by the compiler"
    )
    return same + rejected < len(paths)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
