"""Expressions to terms, with their types."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, cast

from sentry.flow.ir import assembly
from sentry.flow.ir.builder import Builder
from sentry.flow.ir.calls import Calls, message_to
from sentry.flow.ir.instructions import NOTHING, ZERO, Computation, Invocation, Op, Operand, Term, constant
from sentry.flow.ir.operators import Operator
from sentry.solidity.program import types
from sentry.solidity.program.symbols import Function, Scope, Symbol, Variable
from sentry.solidity.program.types import ADDRESS, BOOL, BYTES, LITERAL, UINT, UNKNOWN, WORD, Type
from sentry.solidity.syntax import nodes

_ARITHMETIC = {"+", "-", "*", "/", "%", "**"}
_LOGIC = {"==", "!=", "<", "<=", ">", ">=", "&&", "||"}
_UNARY: dict[str, Operator] = {"-": "negate", "!": "!", "~": "~"}
_ONE = Operand(constant(1), LITERAL)
_ENVIRONMENT = {
    ("msg", "sender"): Operand(Term("sender"), ADDRESS),
    ("msg", "value"): Operand(Term("callvalue"), UINT),
    ("msg", "data"): Operand(Term("calldata"), BYTES),
    ("tx", "origin"): Operand(Term("origin"), ADDRESS),
    ("block", "timestamp"): Operand(Term("timestamp"), UINT),
    ("block", "number"): Operand(Term("number"), UINT),
    ("block", "chainid"): Operand(Term("chainid"), UINT),
    ("block", "coinbase"): Operand(Term("entropy", (), "coinbase"), ADDRESS),
    ("block", "difficulty"): Operand(Term("entropy", (), "difficulty"), UINT),
    ("block", "prevrandao"): Operand(Term("entropy", (), "prevrandao"), UINT),
    ("block", "gaslimit"): Operand(Term("entropy", (), "gaslimit"), UINT),
}
_MAY_PREPARE_CALL = (nodes.Call, nodes.Member)
_GLOBALS = {"msg", "tx", "block", "abi", "super", "this", "now"}


class Expressions:
    def __init__(self, out: Builder, function: Function) -> None:
        self.out, self.function = out, function
        self.scope = function.scope
        self.calls = Calls(self)
        self._expanding: set[Variable] = set()
        self._constants: dict[Variable, Operand] = {}

    def value(self, node: nodes.Expression) -> Operand:
        operand = _LOWERINGS[type(node)](self, node)
        return self.out.load(operand, node) if operand.stored else operand

    def term(self, node: nodes.Expression) -> Term:
        """Like `value`, where the type is of no interest."""
        if type(node) is nodes.Identifier and (local := self.out.visible.get(node.name)) and not local.stored:
            return self.out.values.get(local, ZERO)
        operand = _LOWERINGS[type(node)](self, node)
        return self.out.emit(Op.READ, node, (operand.term,), operand.type) if operand.stored else operand.term

    def discard(self, node: nodes.Expression) -> None:
        if type(node) is nodes.Binary and node.operator in _LOGIC:
            self.out.emit(Op.NOTE, node, (self.term(node),), "unused_comparison")
        elif type(node) is nodes.Identifier:  # `success;` drops a value on purpose
            self.out.emit(Op.EMIT, node, (self.term(node),))
        elif not (type(node) in _MAY_PREPARE_CALL and self.calls.never_made(node)):
            self.calls.discarded = node
            _LOWERINGS[type(node)](self, node)

    def unpack(self, node: nodes.Expression, count: int) -> list[Operand]:
        """The values of something that is assigned to `count` places."""
        if count == 1:
            return [self.operand(node)]
        if isinstance(node, nodes.Tuple):
            items = [self.operand(item) if item else NOTHING for item in node.items]
            return (items + [NOTHING] * count)[:count]
        whole = self.value(node)
        parts = self.calls.last_results if isinstance(node, nodes.Call) else []
        shapes = (parts + [NOTHING] * count)[:count]
        return [Operand(Term("item", (whole.term,), place), s.type, s.stored) for place, s in enumerate(shapes)]

    def operand(self, node: nodes.Expression) -> Operand:
        """Like `value`, but a place in storage stays a pointer."""
        return _LOWERINGS[type(node)](self, node)

    def _listed(self, node: nodes.Tuple | nodes.ArrayLiteral) -> Operand:
        items = tuple([self.term(item) if item else NOTHING.term for item in node.items])
        return Operand(Term("tuple", items), UNKNOWN)

    def _binary(self, node: nodes.Binary) -> Operand:
        left = self.value(node.left)
        if node.operator in ("&&", "||") and self.out.frontier and _may_act(node.right):
            return self._short_circuit(left.term, node)
        right = self.value(node.right)
        defined = self.calls.operator(node.operator, node, left, right) if left.type.kind == "word" else None
        return defined or self.binary(node.operator, left, right, node)

    def _short_circuit(self, left: Term, node: nodes.Binary) -> Operand:
        """The right side runs on a branch. Expansion takes the branch away again if nothing on it acts or reverts."""
        out, outer = self.out, self.out.condition
        runs = left if node.operator == "&&" else Term("!", (left,))
        skipped = out.branch(runs, node.left)
        (start,) = out.frontier
        whole = Term("&&" if node.operator == "&&" else "||", (left, self.term(node.right)))
        ran = out.leave()
        out.merge([ran, skipped], node, runs)
        if ran.frontier:
            out.instructions[-1].detail = start
        out.condition = outer
        return Operand(whole, BOOL)

    def required(self, node: nodes.Expression) -> Term:
        """A condition whose failure reverts, so that `&&` needs no branch."""
        if type(node) is nodes.Binary and node.operator == "&&":
            return Term("&&", (self.required(node.left), self.required(node.right)))
        return self.term(node)

    def symbol(self, node: nodes.Expression) -> Symbol | None:
        """What a name or a dotted name refers to, when no local hides it."""
        if isinstance(node, nodes.Identifier):
            hidden = node.name in self.out.visible or node.name in _GLOBALS
            return None if hidden else self.scope.lookup(node.name)
        if isinstance(node, nodes.Member) and isinstance(owner := self.symbol(node.base), Scope):
            return owner.member(node.name)
        return None

    def _identifier(self, node: nodes.Identifier) -> Operand:
        if local := self.out.visible.get(name := node.name):
            return Operand(self.out.values.get(local, ZERO), local.type, local.stored)
        if name == "this":
            return Operand(Term("this"), self.function.contract.type if self.function.contract else ADDRESS)
        if name == "now":
            return _ENVIRONMENT["block", "timestamp"]
        symbol = self.scope.lookup(name)
        if isinstance(symbol, Variable):
            return self.variable(symbol)
        if isinstance(symbol, list):
            return _function_value(symbol[0], "virtual")
        if self.out.in_assembly and name.endswith("_slot"):  # how `.slot` was written before 0.7
            owner = self._identifier(nodes.Identifier(node.start, node.end, name.removesuffix("_slot")))
            return Operand(Term("slot_of", (owner.term,), "slot"), UINT)
        if symbol is None and not name.lstrip("_")[:1].isupper() and not self.out.in_assembly:
            return Operand(Term("variable", (), name), UNKNOWN, stored=True)  # state of a base that is not on disk
        return Operand(Term("symbol", (), name), UNKNOWN)

    def variable(self, variable: Variable) -> Operand:
        if variable.node.mutability != "constant":
            return Operand(Term("variable", (), variable), variable.type, stored=True)
        if variable.node.value is None or variable in self._expanding:
            return NOTHING
        if variable not in self._constants:
            # A constant has no effects, so it is lowered off the path, in the scope that declares it.
            out = self.out
            saved = self.scope, out.visible, out.frontier, out.in_assembly
            self.scope, out.visible, out.frontier, out.in_assembly = variable.scope, {}, (), False
            self._expanding.add(variable)
            term = self.term(variable.node.value)
            self._expanding.discard(variable)
            self.scope, out.visible, out.frontier, out.in_assembly = saved
            named = term if variable.type.kind == "enum" else Term("named", (term,), variable.name)
            self._constants[variable] = Operand(named, variable.type)
        return self._constants[variable]

    def _member(self, node: nodes.Member) -> Operand:
        base, name = node.base, node.name
        if self.out.in_assembly:
            return assembly.member(self, node)
        if isinstance(base, nodes.Identifier) and base.name in ("msg", "tx", "block"):
            return _ENVIRONMENT.get((base.name, name)) or Operand(Term("environment", (), name), UINT)
        if name == "selector":
            return Operand(Term("selector", (), getattr(base, "name", "")), types.elementary("bytes4"))
        owner = self.symbol(base)
        if isinstance(owner, nodes.Enum):
            position = owner.members.index(name) if name in owner.members else None
            return Operand(Term("named", (constant(position),), name), Type("enum", owner.name, bits=8))
        if isinstance(owner, Scope):
            member = owner.member(name)
            if isinstance(member, list):
                return _function_value(member[0], "static")
            return self.variable(member) if isinstance(member, Variable) else Operand(Term("symbol", (), name), UNKNOWN)
        if isinstance(base, nodes.Call) and isinstance(base.callee, nodes.Identifier) and base.callee.name == "type":
            return _type_property(base, name)
        return self._field(self.operand(base), node)

    def _field(self, whole: Operand, node: nodes.Member) -> Operand:
        name = node.name
        if whole.term.op == "calldata" and name == "length":
            return Operand(Term("environment"), UINT)
        if whole.type.struct:
            return Operand(
                Term("field", (whole.term,), name), whole.type.struct.fields.get(name, UNKNOWN), whole.stored
            )
        if name in ("balance", "code", "codehash") and whole.type.kind in ("address", "contract"):
            account = self.out.load(whole, node.base).term
            if name == "balance":
                return Operand(self.out.emit(Op.NOTE, node, (account,), "balance"), UINT)
            return Operand(Term("code", (account,)), BYTES if name == "code" else WORD)
        if whole.type.contract and isinstance(methods := whole.type.contract.member(name), list):
            message = message_to(methods[0], name, whole.type, node.base)
            return Operand(Term("method", (self.out.load(whole, node.base).term,), message), types.FUNCTION)
        return Operand(Term("field", (whole.term,), name), UINT if name == "length" else UNKNOWN, whole.stored)

    def _index(self, node: nodes.Index) -> Operand:
        whole = self.operand(node.base)
        if node.index is None:
            return whole
        element = whole.type.element or (
            types.elementary("bytes1") if whole.type.kind in ("bytes", "word") else UNKNOWN
        )
        return Operand(Term("index", (whole.term, self.term(node.index))), element, whole.stored)

    def _slice(self, node: nodes.Slice) -> Operand:
        whole = self.value(node.base)
        ends = tuple([self.term(end) if end else ZERO for end in (node.low, node.high)])
        return Operand(Term("index", (whole.term, Term("tuple", ends))), whole.type)

    def binary(self, sign: str, left: Operand, right: Operand, node: nodes.Node, safe: bool = False) -> Operand:
        operator = cast(Operator, sign)
        if operator in _LOGIC:
            return Operand(Term(operator, (left.term, right.term)), BOOL)
        widest = right if left.type is LITERAL or (operator != "**" and right.type.bits > left.type.bits) else left
        result = (
            UINT if operator in ("**", "<<") and left.type is LITERAL and right.type is not LITERAL else widest.type
        )
        literal = _literal_bits(left, right) if result.bits < 256 and result.kind == "uint" else 0
        if literal > result.bits and operator != "**":
            result = types.elementary(f"uint{literal}")
        if left.type is UNKNOWN or right.type is UNKNOWN:
            result = UNKNOWN
        if operator not in _ARITHMETIC or result is LITERAL or not self.out.frontier:
            return Operand(Term(operator, (left.term, right.term)), result)
        detail = Computation(operator, result, safe or self.out.checked)
        return Operand(self.out.emit(Op.COMPUTE, node, (left.term, right.term), detail), result)

    def _unary(self, node: nodes.Unary) -> Operand:
        if node.operator == "delete":
            self._store(node.operand, self.operand(node.operand), Operand(ZERO, LITERAL), node, "delete")
            return NOTHING
        if node.operator in ("++", "--"):
            place = self.operand(node.operand)
            before = self.out.load(place, node.operand)
            after = self.binary(node.operator[0], before, _ONE, node)
            self._store(node.operand, place, after, node, node.operator[0] + "=")
            return after if node.prefix else before
        inner = self.value(node.operand)
        if node.operator == "+":
            return inner
        defined = self.calls.operator(node.operator, node, inner) if inner.type.kind == "word" else None
        return defined or Operand(Term(_UNARY[node.operator], (inner.term,)), inner.type)

    def _conditional(self, node: nodes.Conditional) -> Operand:
        out = self.out
        condition, outer, reachable = self.term(node.condition), out.condition, bool(out.frontier)
        rest = out.branch(condition, node.condition)
        then = self._arm(node.then)
        if not reachable:
            return Operand(Term("select", (then.term, self._arm(node.otherwise).term, condition)), then.type)
        first = out.leave()
        out.resume(rest)
        otherwise = self._arm(node.otherwise)
        stored = then.stored and otherwise.stored
        out.merge([first, out.leave()], node, condition)
        out.condition = outer
        result = otherwise.type if then.type is LITERAL else then.type
        return Operand(Term("select", (then.term, otherwise.term, condition)), result, stored)

    def _arm(self, node: nodes.Expression) -> Operand:
        operand = self.operand(node)
        return operand if operand.type.is_reference else self.out.load(operand, node)

    def _assignment(self, node: nodes.Assignment) -> Operand:
        target = node.target
        if isinstance(target, nodes.Tuple):
            values = self.unpack(node.value, len(target.items))
            values = [v if v.type.is_reference else self.out.load(v, node.value) for v in values]
            for item, value in zip(target.items, values, strict=True):
                if item:
                    self._store(item, self.operand(item), value, node, "=")
            return NOTHING
        value = self._arm(node.value)
        if self.out.in_assembly and isinstance(target, nodes.Member):
            assembly.point(self, target, value.term)
            return NOTHING
        place = self.operand(target)
        if node.operator != "=":
            value = self.binary(node.operator[:-1], self.out.load(place, target), value, node)
        self._store(target, place, value, node, node.operator)
        if (
            place.type.kind in ("struct", "array")
            and (whole := self.out.in_memory(target, place.term))
            and not whole[1]
        ):
            self.out.repoint(whole[0], None if value.stored else self.out.in_memory(node.value, value.term))
        return value

    def _store(self, target: nodes.Expression, place: Operand, value: Operand, node: nodes.Node, how: str) -> None:
        out = self.out
        local = out.visible.get(target.name) if isinstance(target, nodes.Identifier) else None
        if local and not (local.stored and how == "delete"):
            out.values[local] = value.term if local.stored else out.load(value, node).term
        elif place.stored:
            out.emit(Op.WRITE, node, (place.term, out.load(value, node).term), (how, target))
        else:
            self._update_memory(target, place.term, out.load(value, node).term, node)

    def _update_memory(self, target: nodes.Expression, place: Term, value: Term, node: nodes.Node) -> None:
        """`a.b[i] = v` gives the local `a` a new value."""
        value = self.out.emit(Op.NOTE, node, (place, value), "memory_write")
        if part := self.out.in_memory(target, place):
            self.out.modify(*part, value)


_LOWERINGS: dict[type, Callable[[Expressions, Any], Operand]] = {
    nodes.Identifier: Expressions._identifier,
    nodes.YulCall: assembly.call,
    nodes.Number: lambda _, node: Operand(Term("constant", (), node.value), LITERAL),
    nodes.String: lambda _, node: Operand(constant(node.value), BYTES),
    nodes.Boolean: lambda _, node: Operand(constant(node.value), BOOL),
    nodes.Call: lambda lowering, node: lowering.calls.lower(node),
    nodes.Member: Expressions._member,
    nodes.Binary: Expressions._binary,
    nodes.Index: Expressions._index,
    nodes.Assignment: Expressions._assignment,
    nodes.Unary: Expressions._unary,
    nodes.Conditional: Expressions._conditional,
    nodes.Tuple: Expressions._listed,
    nodes.ArrayLiteral: Expressions._listed,
    nodes.Slice: Expressions._slice,
    nodes.Unparsed: lambda lowering, node: Operand(lowering.out.emit(Op.OPAQUE, node, (), "unparsed"), UNKNOWN),
    nodes.TypeExpression: lambda _, __: NOTHING,
    nodes.New: lambda _, __: NOTHING,
}


def _function_value(function: Function, dispatch: str) -> Operand:
    return Operand(
        Term("function", (), Invocation(function, "static" if function.in_library else dispatch)), types.FUNCTION
    )


def _may_act(node: nodes.Node | None) -> bool:
    """Whether an expression holds a call or an assignment."""
    match node:
        case nodes.Call():
            return not isinstance(node.callee, nodes.TypeExpression) or any(map(_may_act, node.arguments))
        case nodes.Binary():
            return _may_act(node.right) or _may_act(node.left)
        case nodes.Unary():
            return node.operator in ("++", "--") or _may_act(node.operand)
        case nodes.Member():
            return _may_act(node.base)
        case nodes.Index():
            return _may_act(node.base) or _may_act(node.index)
    return isinstance(node, nodes.Assignment | nodes.Conditional)


def _type_property(call: nodes.Call, name: str) -> Operand:
    argument = call.arguments[0] if call.arguments else None
    named = argument.type if isinstance(argument, nodes.TypeExpression) else None
    number = types.elementary(named.name) if isinstance(named, nodes.ElementaryType) else UNKNOWN
    if name == "interfaceId" and isinstance(argument, nodes.Identifier | nodes.Member):
        return Operand(Term("symbol", (), f"type({argument.name}).interfaceId"), UNKNOWN)
    if not number.is_integer or name not in ("min", "max"):
        return Operand(Term("symbol", (), name), UNKNOWN)
    size = 1 << (number.bits - (number.kind == "int"))
    return Operand(constant(size - 1 if name == "max" else -size if number.kind == "int" else 0), number)


def _literal_bits(*operands: Operand) -> int:
    """A literal takes the smallest type that holds it, which may be wider than the other operand's."""
    sizes = [o.term.data.bit_length() for o in operands if o.type is LITERAL and isinstance(o.term.data, int)]
    return min(256, -(-max(sizes, default=0) // 8) * 8)
