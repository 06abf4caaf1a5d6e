"""Refactors of one function that keep a project's behaviour. Each gives the files that change, or nothing."""

import re
from typing import NamedTuple

from sentry.solidity.syntax import nodes
from sentry.solidity.syntax.parse import parse
from sentry.support.text import COMMENT, STRING, Text

QUIET = re.compile(f"{COMMENT}|{STRING}", re.S)


class Target(NamedTuple):
    files: dict  # the whole project
    path: str
    data: bytes
    contract: nodes.Contract
    function: nodes.Function

    def code(self, node):
        return self.data[node.start : node.end].decode()

    def edited(self, *edits):
        """Each edit is a start, an end and the new text."""
        data = self.data
        for start, end, text in sorted(edits, reverse=True):
            data = data[:start] + text.encode() + data[end:]
        return {self.path: data.decode()}

    def beside(self, declaration):
        return self.function.end, self.function.end, f"\n\n    {declaration}"

    @property
    def statements(self):
        return self.function.body.statements

    @property
    def names(self):
        return ", ".join(parameter.name for parameter in self.function.parameters)

    @property
    def declared(self):
        return ", ".join(map(self.code, self.function.parameters))

    @property
    def can_pass_on(self):
        return self.function.kind == "function" and all(parameter.name for parameter in self.function.parameters)

    @property
    def mutability(self):
        return self.function.mutability if self.function.mutability in ("view", "pure") else ""


def targets(files, path):
    text = Text.decode(files[path].encode())
    contracts = parse(text).contracts
    return [
        Target(files, path, text.data, c, f) for c in contracts for f in c.functions if f.body and f.body.statements
    ]


def words(code):
    return re.findall(r"[\w$]+", QUIET.sub(" ", code))


def _renamed(target, name):
    """Wherever the project spells it, outside comments and strings."""
    found = re.compile(rf"{COMMENT}|{STRING}|(?<![\w$])({re.escape(name)})(?![\w$])", re.S)
    files = {path: code for path, code in target.files.items() if name in code}
    return {path: found.sub(lambda each: f"{name}Anew" if each[1] else each[0], code) for path, code in files.items()}


def _requirements(target):
    for statement in target.statements:
        call = getattr(statement, "expression", None)
        if isinstance(statement, nodes.ExpressionStatement) and isinstance(call, nodes.Call):
            yield from [(statement, call.arguments[0])] if re.match(r"require\s*\(", target.code(call)) else []


def _is_first_check(target):
    first = target.code(target.statements[0])
    returned = {each.name for each in target.function.returns}
    is_check = re.match(r"require\s*\(|if\s*\([^;]*\)\s*revert\b[^;]*;$", first)
    return target.can_pass_on and is_check and not returned & set(words(first))


def rename_contract(target, pick):
    return _renamed(target, target.contract.name) if target.contract.name != target.function.name else None


def rename_function(target, pick):
    """An override's name is not ours to change, and nor is one that other contracts are called by."""
    function, name = target.function, target.function.name
    is_bound = function.overrides or function.virtual or name == target.contract.name
    is_called = any(re.search(rf"\.\s*{re.escape(name)}\b", code) for code in target.files.values() if name in code)
    is_free = name and function.kind in ("function", "modifier") and not (is_bound or is_called)
    return _renamed(target, name) if is_free else None


def rename_variable(target, pick):
    used = words(target.code(target.function))
    own = [each.name for each in target.contract.variables if each.name in used and each.visibility != "public"]
    return _renamed(target, pick.choice(own)) if own else None


def rename_parameter(target, pick):
    code, names = target.code(target.function), [each.name for each in target.function.parameters if each.name]
    if not names or re.search(rf"\b(?:{'|'.join(map(re.escape, names))})\s*:", code):
        return None
    if any(re.search(rf"\b{target.function.name}\s*\(\s*\{{", each) for each in target.files.values()):
        return None  # it is called with named arguments
    name = pick.choice(names)
    return target.edited(
        (
            target.function.start,
            target.function.end,
            re.sub(rf"(?<![\w$.]){re.escape(name)}(?![\w$])", f"{name}Anew", code),
        )
    )


def require_as_revert(target, pick):
    edits = [(each.start, each.end, f"if (!({target.code(test)})) revert();") for each, test in _requirements(target)]
    return target.edited(*edits) if edits else None


def name_condition(target, pick):
    for statement, test in list(_requirements(target))[:1]:
        local = (statement.start, statement.start, f"bool holdsHere = {target.code(test)};\n        ")
        return target.edited(local, (test.start, test.end, "holdsHere"))
    return None


def inline_local(target, pick):
    """A value that calls nothing, into the next statement, which is its only use and an assignment, call or return."""
    for first, second in zip(target.statements, target.statements[1:], strict=False):
        if not (isinstance(first, nodes.Declaration) and first.value and len(first.variables) == 1):
            continue
        name, value, use = first.variables[0].name, target.code(first.value), target.code(second)
        is_plain = "(" not in value and not first.variables[0].location and not value[0].isdigit()
        is_simple = isinstance(second, nodes.ExpressionStatement | nodes.Declaration | nodes.Return)
        is_only_use = words(target.code(target.function)).count(name) == 2 and name in words(use)
        if is_plain and is_simple and is_only_use and not re.search(rf"\b{name}\s*(?:[-+*/]?=[^=]|:|\+\+|--)", use):
            inlined = re.sub(rf"(?<![\w$.]){name}\b", lambda _, value=value: f"({value})", use)
            return target.edited((first.start, second.end, inlined)) if inlined != use else None
    return None


def extract_check(target, pick):
    if not _is_first_check(target):
        return None
    first, name = target.statements[0], f"_vet{target.function.start}"
    helper = f"function {name}({target.declared}) private {target.mutability} {{ {target.code(first)} }}"
    return target.edited((first.start, first.end, f"{name}({target.names});"), target.beside(helper))


def check_to_modifier(target, pick):
    if not _is_first_check(target):
        return None
    function, first, name = target.function, target.statements[0], f"vetted{target.function.start}"
    header = target.data[function.header_end : function.body.start].decode()
    returns = re.search(r"\breturns\b", QUIET.sub(lambda quiet: " " * len(quiet[0].encode()), header))
    at = function.header_end + returns.start() if returns else function.body.start
    modifier = f"modifier {name}({target.declared}) {{ {target.code(first)} _; }}"
    return target.edited((at, at, f" {name}({target.names}) "), (first.start, first.end, ""), target.beside(modifier))


def inline_modifier(target, pick):
    """The innermost one, if it takes nothing and only runs before the body."""
    for used in target.function.modifiers[-1:]:
        for modifier in (each for each in target.contract.functions if each.name == used.path[-1] and each.body):
            *checks, last = modifier.body.statements or [None]
            if isinstance(last, nodes.Placeholder) and not modifier.parameters and not modifier.virtual:
                at = target.function.body.start + 1
                return target.edited(
                    (used.start, used.end, ""), (at, at, f" {{ {' '.join(map(target.code, checks))} }}")
                )
    return None


def extract_body(target, pick):
    function, name = target.function, f"_carryOut{target.function.start}"
    if not target.can_pass_on or "assembly" in words(target.code(function)):
        return None
    returns = f"returns ({', '.join(map(target.code, function.returns))})" if function.returns else ""
    helper = f"function {name}({target.declared}) private {target.mutability} {returns} {target.code(function.body)}"
    call = f"{{ {'return ' * bool(returns)}{name}({target.names}); }}"
    return target.edited((function.body.start, function.body.end, call), target.beside(helper))


ALL = (
    rename_contract,
    rename_function,
    rename_variable,
    rename_parameter,
    require_as_revert,
    name_condition,
    inline_local,
    extract_check,
    check_to_modifier,
    inline_modifier,
    extract_body,
)
