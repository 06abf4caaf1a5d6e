"""What a call expression is: a conversion, a built-in, an internal call or a message to another account."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from sentry.flow.ir import intrinsics
from sentry.flow.ir.instructions import NOTHING, ZERO, Computation, Invocation, Message, Op, Operand, Term
from sentry.flow.ir.operands import Operands
from sentry.solidity.program import binding
from sentry.solidity.program.symbols import Contract, File, Function, Signal, Struct, Symbol, Variable, type_named
from sentry.solidity.program.types import ADDRESS, BOOL, BYTES, COMPUTED, FUNCTION, UINT, UNKNOWN, WORD, Type
from sentry.solidity.syntax import nodes
from sentry.solidity.tables import names, unread

T = TypeVar("T")
_LOW_LEVEL = {"call": "call", "staticcall": "staticcall", "delegatecall": "delegatecall", "callcode": "delegatecall"}
_HASHES = {"keccak256", "sha3", "sha256", "ripemd160"}
_BUILT_IN = {"require", "assert", "revert", "selfdestruct", "suicide", "ecrecover", "blockhash", "gasleft"}
_BUILT_IN |= _HASHES | {"addmod", "mulmod", "type", "payable", "blobhash"}


class Calls:
    def __init__(self, expressions: Operands) -> None:
        self.expressions, self.out = expressions, expressions.out
        self.last_results: list[Operand] = []  # the shapes of the latest call's results
        self.tried: nodes.Expression | None = None
        self.discarded: nodes.Expression | None = None  # the call that is a statement of its own

    def never_made(self, node: nodes.Expression) -> bool:
        """`to.call{value: v};` and `to.call.value(v);` prepare a call and drop it."""
        callee, _ = _without_old_options(node)
        dropped = isinstance(callee, nodes.Member) and callee.name in _LOW_LEVEL
        if dropped:
            self.out.emit(Op.NOTE, node, (), "call_not_made")
        return dropped

    def lower(self, node: nodes.Call) -> Operand:
        results = self._results(node)
        self.last_results = results
        return results[0] if len(results) == 1 else Operand(results[0].term, UNKNOWN) if results else NOTHING

    def _results(self, node: nodes.Call) -> list[Operand]:
        callee, options = node.callee, node.options
        if type(callee) is nodes.Call:
            callee, old_options = _without_old_options(callee)
            options = old_options | options
        if type(callee) is nodes.TypeExpression:
            return [self._convert(self.expressions.scope.type_of(callee.type), node)]
        if type(callee) is nodes.New:
            return [self._create(self.expressions.scope.type_of(callee.type), node, options)]
        if isinstance(callee, nodes.Identifier) and callee.name in _BUILT_IN:
            contract = self.expressions.function.contract
            if not (contract and contract.member(callee.name)):
                return [self._built_in(callee.name, node)]
        if symbol := self.expressions.symbol(callee):
            return self._named(symbol, callee, node)
        if isinstance(callee, nodes.Member):
            return self._member(callee, node, options)
        if isinstance(callee, nodes.Identifier) and callee.name not in self.out.visible:
            return [self._missing(callee.name, node)]
        return [self._apply(self.expressions.term(callee), node, options)]

    def _apply(self, function: Term, node: nodes.Call, options: dict[str, nodes.Expression]) -> Operand:
        message = Message("function", caught=node is self.tried, target=node.callee)
        return Operand(
            self.out.emit(Op.APPLY, node, (function, self._sent(options), *self.terms(node)), message), UNKNOWN
        )

    def operator(self, sign: str, node: nodes.Node, *operands: Operand) -> Operand | None:
        """`using {add as +} for T global` makes `a + b` a call."""
        function = binding.operator(self.expressions.scope, operands[0].type, sign, len(operands))
        if not function or not function.return_types:
            return None
        terms = tuple([operand.term for operand in operands])
        return Operand(self.out.emit(Op.INVOKE, node, terms, Invocation(function, "static")), function.return_types[0])

    def is_to_self(self, node: nodes.Expression) -> bool:
        """`this.f()`, where the body of f is on disk."""
        callee, contract = getattr(node, "callee", None), self.expressions.function.contract
        if not (contract and isinstance(callee, nodes.Member) and isinstance(callee.base, nodes.Identifier)):
            return False
        overloads = contract.member(callee.name) if callee.base.name == "this" else None
        return isinstance(overloads, list) and all(function.has_body for function in overloads)

    def terms(self, node: nodes.Call) -> tuple[Term, ...]:
        return tuple([self.expressions.term(argument) for argument in node.arguments])

    def passed(self, function: Function | None, arguments: Sequence[nodes.Expression]) -> tuple[Term, ...]:
        return self._bound(function, [(self._argument(argument), argument) for argument in arguments])

    def _argument(self, node: nodes.Expression) -> Operand:
        operand = self.expressions.operand(node)
        return operand if operand.type.is_reference else self.out.load(operand, node)

    def _bound(self, function: Function | None, given: Sequence[tuple[Operand, nodes.Node]]) -> tuple[Term, ...]:
        """A storage parameter takes the pointer; any other takes a copy."""
        wanted = function.node.parameters if function else []
        terms: list[Term] = []
        for operand, node in given:
            copied = operand.stored and not (len(terms) < len(wanted) and wanted[len(terms)].location == "storage")
            terms.append(self.out.load(operand, node).term if copied else operand.term)
        return tuple(terms)

    def _convert(self, wanted: Type, node: nodes.Call) -> Operand:
        if len(node.arguments) != 1:
            return Operand(NOTHING.term, wanted)
        inner = node.arguments[0]
        while wanted.is_account and isinstance(inner, nodes.Call) and isinstance(inner.callee, nodes.TypeExpression):
            if len(inner.arguments) != 1:
                break
            inner = inner.arguments[0]  # narrowing to 160 bits is how an address is made
        value = self.expressions.value(inner)
        source = value.type
        lossy = source.kind in ("uint", "int") and (source.bits > wanted.bits or source.kind != wanted.kind)
        if wanted.is_integer and lossy and self.out.frontier:
            detail = Computation("cast", wanted, checked=False, source=source)
            return Operand(self.out.emit(Op.COMPUTE, node, (value.term,), detail), wanted)
        return Operand(value.term, wanted)

    def _create(self, created: Type, node: nodes.Call, options: dict[str, nodes.Expression]) -> Operand:
        arguments = self.terms(node)
        if node.names and created.contract and created.contract.constructor:
            arguments = tuple(_in_order(created.contract.constructor, node.names, list(arguments)))
        if created.is_reference:
            return Operand(Term("blank", arguments), created)
        message = Message("create", created.name, created, returns=(created,), caught=node is self.tried)
        return Operand(self.out.emit(Op.CALL, node, (ZERO, self._sent(options), *arguments), message), created)

    def _sent(self, options: dict[str, nodes.Expression]) -> Term:
        return self.expressions.term(options["value"]) if "value" in options else ZERO

    def _built_in(self, name: str, node: nodes.Call) -> Operand:
        out = self.out
        if name == "revert":
            out.leave()
        elif name in ("require", "assert") and node.arguments:
            out.emit(Op.ASSUME, node, (self.expressions.required(node.arguments[0]),))
        elif name in ("selfdestruct", "suicide"):
            out.emit(Op.CALL, node, ((self.terms(node) or (ZERO,))[0], ZERO), Message("selfdestruct"))
            out.emit(Op.HALT, node)
        elif name in _HASHES:
            return Operand(
                out.emit(Op.NOTE, node, self.terms(node), "hash") if out.frontier else self._hash(node), WORD
            )
        elif name == "ecrecover":
            return Operand(out.emit(Op.NOTE, node, self.terms(node), "ecrecover"), ADDRESS)
        elif name == "blockhash":
            return Operand(out.emit(Op.NOTE, node, self.terms(node), name), WORD)
        elif name == "payable":
            return self._convert(ADDRESS, node)
        elif name != "type":
            return Operand(Term("environment" if name == "gasleft" else "pure", self.terms(node), name), UINT)
        return NOTHING

    def _hash(self, node: nodes.Call) -> Term:
        return Term("hash", self.terms(node))

    def _named(self, symbol: Symbol, callee: nodes.Expression, node: nodes.Call) -> list[Operand]:
        if isinstance(symbol, list):
            dispatch = "virtual" if isinstance(callee, nodes.Identifier) else "static"
            return self._internal(symbol, dispatch, node, [])
        if isinstance(symbol, Struct):
            names = tuple(node.names or symbol.fields)
            return [Operand(Term("struct", self.terms(node), names), symbol.type)]
        if isinstance(symbol, Signal):
            self.out.emit(Op.EMIT, node, self.terms(node))
            return []
        if isinstance(symbol, Variable):
            return [self._apply(self.expressions.term(callee), node, node.options)]
        if isinstance(symbol, File):
            return [self._opaque("function value", node, self.terms(node))]
        return [self._convert(type_named(symbol, symbol.name), node)]

    def _internal(
        self, overloads: list[Function], dispatch: str, node: nodes.Call, receiver: list[tuple[Operand, nodes.Node]]
    ) -> list[Operand]:
        given = receiver + [(self._argument(argument), argument) for argument in node.arguments]
        function, given = _resolved(overloads, node.names, given)
        known = function or overloads[0]
        # A wrapper that returns an amount does more than the well-known one of its name.
        measures = known.name.startswith("safeTransfer") and any(result.is_integer for result in known.return_types)
        well_known = (known.in_library and not measures) or known.name in names.SENDER_FUNCTIONS
        if well_known and not known.belies_name:
            library = known.contract.name if known.contract else ""
            if intrinsic := intrinsics.lower(self.expressions, library, known.name, given, node):
                return [intrinsic]
        if function is None:
            return [self._opaque(known.name, node, self._bound(None, given))]
        how = Invocation(function, "static" if function.in_library else dispatch, self.expressions.function.contract)
        result = self.out.emit(Op.INVOKE, node, self._bound(function, given), how)
        self._share(how, given)
        shapes = zip(function.node.returns, function.return_types, strict=True)
        return [Operand(result, declared, variable.location == "storage") for variable, declared in shapes]

    def _share(self, invocation: Invocation, given: list[tuple[Operand, nodes.Node]]) -> None:
        """After the call, an argument in memory is what the callee has left there."""
        for position, parameter in enumerate(invocation.function.node.parameters):
            operand, argument = given[position]
            if is_shared(parameter, operand.type) and (part := self.out.in_memory(argument, operand.term)):
                invocation.shared += ((position, changed := Term("same", (operand.term,))),)
                self.out.modify(*part, changed)

    def _missing(self, name: str, node: nodes.Call) -> Operand:
        """A name from a file that is not on disk. Capitals mark types and events."""
        if name in names.SENDER_FUNCTIONS:
            return Operand(Term("sender"), ADDRESS)
        if node.names:
            return Operand(Term("struct", self.terms(node), tuple(node.names)), UNKNOWN)
        if name[:1].isupper() or (name[:1] == "i" and name[1:2].isupper()):
            if len(node.arguments) == 1:
                return self._convert(Type("unknown", name), node)
            return Operand(Term("pure", self.terms(node), name), UNKNOWN)
        return self._opaque(name, node, self.terms(node))

    def _opaque(self, name: str, node: nodes.Call, arguments: tuple[Term, ...]) -> Operand:
        return Operand(self.out.emit(Op.OPAQUE, node, arguments, name), UNKNOWN)

    def _member(self, callee: nodes.Member, node: nodes.Call, options: dict[str, nodes.Expression]) -> list[Operand]:
        base, name = callee.base, callee.name
        owner = base.name if isinstance(base, nodes.Identifier) and base.name not in self.out.visible else ""
        if owner == "abi":
            return self._abi(name, node)
        if owner == "block":
            return [self._built_in("blockhash", node)]
        if owner == "super":
            contract = self.expressions.function.contract
            inherited = [f for f in contract.definitions_of(name) if f.contract is not contract] if contract else []
            return (
                self._internal(inherited, "super", node, [])
                if inherited
                else [self._opaque(name, node, self.terms(node))]
            )
        if isinstance(base, nodes.TypeExpression):
            return [Operand(Term("encode", self.terms(node), "concat"), BYTES)]
        symbol = self.expressions.symbol(base)
        if isinstance(symbol, nodes.ValueType):
            inside = (
                self.expressions.scope.type_of(symbol.underlying)
                if name == "unwrap"
                else type_named(symbol, symbol.name)
            )
            return [Operand((self.terms(node) or (ZERO,))[0], inside)]
        if isinstance(symbol, Contract | File) or (symbol is None and owner[:1].isupper() and not owner.isupper()):
            given: list[tuple[Operand, nodes.Node]] = [
                (self._argument(argument), argument) for argument in node.arguments
            ]
            given = _in_order(None, node.names, given) if (name, len(given)) in names.TOKEN_WRAPPERS else given
            if node.names and (name, len(given)) not in names.TOKEN_WRAPPERS:
                return [Operand(Term("struct", self._bound(None, given), tuple(node.names)), UNKNOWN)]
            fixed_point = name in names.SAFE_MATH and not names.SAFE_MATH_LIBRARY.search(owner)
            if fixed_point:
                return [Operand(Term("pure", self._bound(None, given), name), UNKNOWN)]
            known = intrinsics.lower(self.expressions, None, name, given, node)
            if not known and symbol is None and self._only_reckons(node, [operand for operand, _ in given]):
                return [Operand(Term("pure", self._bound(None, given), name), COMPUTED)]
            return [known or self._opaque(name, node, self._bound(None, given))]
        return self._method(self.expressions.operand(base), callee, node, options)

    def _abi(self, name: str, node: nodes.Call) -> list[Operand]:
        if name == "decode" and len(node.arguments) == 2:
            listed = node.arguments[1]
            shapes = listed.items if isinstance(listed, nodes.Tuple) else [listed]
            term = Term("decode", (self.expressions.term(node.arguments[0]),))
            return [Operand(term, self._type_in(shape)) for shape in shapes]
        arguments = list(node.arguments)
        selector: tuple[Term, ...] = ()
        if name == "encodeCall" and len(arguments) == 2:
            selector = (Term("selector", (), getattr(arguments[0], "name", "")),)
            arguments = (
                list(filter(None, arguments[1].items)) if isinstance(arguments[1], nodes.Tuple) else arguments[1:]
            )
        values = [self.expressions.value(argument) for argument in arguments]
        dynamic = [
            v.term
            for v, a in zip(values, arguments, strict=True)
            if v.type.is_dynamic and not isinstance(a, nodes.String)
        ]
        term = Term("encode", (*selector, *(value.term for value in values)), name)
        if name == "encodePacked" and len(dynamic) > 1:
            self.out.emit(Op.NOTE, node, (term, *dynamic), "packed_dynamic")
        return [Operand(term, BYTES)]

    def _type_in(self, node: nodes.Expression | None) -> Type:
        if isinstance(node, nodes.TypeExpression):
            return self.expressions.scope.type_of(node.type)
        if isinstance(node, nodes.Index):
            element = self._type_in(node.base)
            return Type("array", element.name + "[]", element=element, fixed_length=node.index is not None)
        if isinstance(node, nodes.Identifier | nodes.Member):
            return type_named(self.expressions.symbol(node), node.name)
        return UNKNOWN

    def _method(
        self, receiver: Operand, callee: nodes.Member, node: nodes.Call, options: dict[str, nodes.Expression]
    ) -> list[Operand]:
        name, owner, count = callee.name, receiver.type, len(node.arguments)
        if name in ("push", "pop") and receiver.stored and owner.kind in ("array", "bytes", "unknown"):
            return [self._resize(receiver, callee, node)]
        if owner.struct and owner.struct.fields.get(name) is FUNCTION:
            field = Operand(Term("field", (receiver.term,), name), FUNCTION, receiver.stored)
            return [self._apply(self.out.load(field, callee).term, node, options)]
        if not owner.is_reference:
            receiver = self.out.load(receiver, callee.base)
        declared = owner.contract.member(name) if owner.contract else None
        if isinstance(declared, Variable) or (isinstance(declared, list) and _takes(declared, count)):
            return self._external(receiver, declared, callee, node, options)
        attached = binding.attached(self.expressions.scope, owner, name)
        if _takes(attached, count + 1):
            return self._internal(attached, "static", node, [(receiver, callee.base)])
        if (owner.is_account or owner is UNKNOWN) and (
            name in _LOW_LEVEL or (name in ("transfer", "send") and count == 1)
        ):
            return self._low_level(receiver, callee, node, options)
        if intrinsics.may_be(name, count + 1, owner):
            given = [(receiver, callee.base), *((self._argument(argument), argument) for argument in node.arguments)]
            known = intrinsics.lower(self.expressions, None, name, _in_order(None, node.names, given), node)
            return [known or self._opaque(name, node, self._bound(None, given))]
        if not options and self._is_number(owner, name, node):
            return [
                Operand(Term("pure", (self.out.load(receiver, callee.base).term, *self.terms(node)), name), COMPUTED)
            ]
        if owner.kind != "address" and (owner.is_account or owner is UNKNOWN):
            return self._external(receiver, None, callee, node, options)
        arguments = (self.out.load(receiver, callee.base).term, *self.terms(node))
        if owner.is_integer:
            return [Operand(Term("pure", arguments, name), UNKNOWN)]
        return [self._opaque(name, node, arguments)]

    def _is_number(self, receiver: Type, method: str, node: nodes.Call) -> bool:
        """The call gives a result from a value whose type is not on disk, and is no contract."""
        if receiver.kind != "unknown" or node is self.discarded or node is self.tried:
            return False
        is_plain = receiver is COMPUTED or binding.is_value_type(self.expressions.scope, receiver)
        return is_plain or (bool(unread.NUMBER_METHOD.match(method)) and not names.TOKEN_TYPE.search(receiver.name))

    def _only_reckons(self, node: nodes.Call, given: list[Operand]) -> bool:
        """A function of a library that is not on disk gives a result from numbers alone."""
        scope, kinds = self.expressions.scope, [each.type for each in given]
        numbers = all(each.is_integer or each is COMPUTED or binding.is_value_type(scope, each) for each in kinds)
        return bool(given) and numbers and node is not self.discarded

    def _own_function(self, target: Term, data: Term) -> Function | None:
        """The function of this very contract that a low-level call's data names."""
        contract = self.expressions.function.contract
        if not (
            contract and target.op == "this" and data.op == "encode" and data.args and data.args[0].op == "selector"
        ):
            return None
        overloads = contract.member(data.args[0].data)
        entries = [each for each in overloads if each.is_entry] if isinstance(overloads, list) else []
        alike = [each for each in entries if len(each.node.parameters) == len(data.args) - 1]
        return alike[0] if len(alike) == 1 else None

    def _resize(self, array: Operand, callee: nodes.Member, node: nodes.Call) -> Operand:
        slot = Term("index", (array.term, Term("unknown")))
        self.out.emit(Op.WRITE, node, (slot, (self.terms(node) or (ZERO,))[0]), (callee.name, callee.base))
        return Operand(Term("unknown"), UINT) if node.arguments else Operand(slot, array.type.element or UNKNOWN, True)

    def _low_level(
        self, receiver: Operand, callee: nodes.Member, node: nodes.Call, options: dict[str, nodes.Expression]
    ) -> list[Operand]:
        arguments = self.terms(node)
        how = _LOW_LEVEL.get(callee.name, callee.name)
        if how == "delegatecall" and arguments and (function := self._own_function(receiver.term, arguments[0])):
            invocation = Invocation(function, "virtual")  # with the same caller, value and storage
            invocation.may_fail = True
            self.out.emit(Op.INVOKE, node, arguments[0].args[1:], invocation)
            return [Operand(Term("unknown"), BOOL), Operand(Term("unknown"), BYTES)]
        operands = (self._sent(options), *arguments) if callee.name in _LOW_LEVEL else arguments
        gas = options.get("gas")
        limited = how in ("transfer", "send") or (isinstance(gas, nodes.Number) and (gas.value or 0) <= 10_000)
        message = Message(how, "", receiver.type, is_view=how == "staticcall", gas_limited=limited, target=callee.base)
        result = self.out.emit(Op.CALL, node, (receiver.term, *operands), message)
        if how in ("transfer", "send") or self.expressions.function.file.version < (0, 5):
            return [Operand(result, BOOL)]
        return [Operand(result, BOOL), Operand(result, BYTES)]

    def _external(
        self,
        receiver: Operand,
        declared: Variable | list[Function] | None,
        callee: nodes.Member,
        node: nodes.Call,
        options: dict[str, nodes.Expression],
    ) -> list[Operand]:
        given: list[tuple[Operand, nodes.Node]] = [
            (self.expressions.value(argument), argument) for argument in node.arguments
        ]
        function, given = _resolved(declared if isinstance(declared, list) else [], node.names, given)
        sent, arguments = self._sent(options), [operand.term for operand, _ in given]
        if function and self.is_to_self(node):
            how = Invocation(function, "virtual")
            how.is_message = True
            result = self.out.emit(Op.INVOKE, node, (*arguments, sent), how)
            return [Operand(result, returned) for returned in function.return_types]
        message = message_to(
            declared if isinstance(declared, Variable) else function, callee.name, receiver.type, callee.base
        )
        if node is self.tried:
            message = message._replace(caught=True)
        caller = self.expressions.function
        if caller.is_view and caller.file.version >= (0, 5):  # since then a view can call only views
            message = message._replace(is_view=True)
        result = self.out.emit(Op.CALL, node, (receiver.term, sent, *arguments), message)
        return [Operand(result, returned) for returned in message.returns or (UNKNOWN,)]


def message_to(declared: Variable | Function | None, name: str, receiver: Type, target: nodes.Node) -> Message:
    """A name says whether a call is a view only where there is no declaration, or a standard has fixed it."""
    if isinstance(declared, Variable):
        return Message("function", name, receiver, None, _getter_results(declared.type), True, target=target)
    if declared is None:
        return Message("function", name, receiver, is_view=bool(names.VIEW_NAME.match(name)), target=target)
    returns = tuple(declared.return_types)
    getter = bool(returns and not declared.node.mutability and names.VIEW_NAME.match(name))
    is_view = declared.is_view or (getter and name in names.STANDARD_VIEWS)
    return Message("function", name, receiver, declared, returns, is_view, target=target, is_getter=getter)


def is_shared(variable: nodes.Variable, declared: Type) -> bool:
    """A struct or an array in memory is passed and assigned by reference."""
    return declared.kind in ("struct", "array") and variable.location in ("memory", "")


def _resolved(
    candidates: list[Function], labels: list[str], given: list[tuple[Operand, nodes.Node]]
) -> tuple[Function | None, list[tuple[Operand, nodes.Node]]]:
    """The overload that is meant, and the arguments in its order."""
    if labels:
        alike = [f for f in candidates if len(f.node.parameters) == len(given)]
        candidates = [f for f in alike if {p.name for p in f.node.parameters}.issuperset(labels)] or alike
        given = _in_order(candidates[0] if candidates else None, labels, given)
    if len(candidates) == 1:
        return candidates[0] if len(candidates[0].node.parameters) == len(given) else None, given
    return binding.best_overload(candidates, [operand.type for operand, _ in given]), given


def _takes(functions: list[Function], count: int) -> bool:
    return any(len(function.node.parameters) == count for function in functions)


def _in_order(function: Function | None, labels: list[str], given: list[T]) -> list[T]:
    """Named arguments, after any receiver, in the order of the declaration or else in that of the token standards."""
    if not labels:
        return given
    ranks = {parameter.name: rank for rank, parameter in enumerate(function.node.parameters)} if function else {}
    if not ranks.keys() >= set(labels):
        ranks, labels = names.TOKEN_PARAMETERS, [label.strip("_") for label in labels]
    if not ranks.keys() >= set(labels):
        return given
    first = len(given) - len(labels)
    return given[:first] + [given[first + at] for at in sorted(range(len(labels)), key=lambda at: ranks[labels[at]])]


def _getter_results(declared: Type) -> tuple[Type, ...]:
    while declared.element:
        declared = declared.element
    if declared.struct:
        return tuple(field for field in declared.struct.fields.values() if field.kind not in ("array", "mapping"))
    return (declared,)


def _sets_option(node: nodes.Call) -> bool:
    callee = node.callee
    return (
        isinstance(callee, nodes.Member)
        and callee.name in ("value", "gas")
        and len(node.arguments) == 1
        and isinstance(callee.base, nodes.Member | nodes.Call | nodes.New)
    )


def _without_old_options(callee: nodes.Expression) -> tuple[nodes.Expression, dict[str, nodes.Expression]]:
    """`f.value(v).gas(g)` is how `f{value: v, gas: g}` was written before 0.7."""
    options = {}
    while isinstance(callee, nodes.Call) and isinstance(callee.callee, nodes.Member) and _sets_option(callee):
        options[callee.callee.name] = callee.arguments[0]
        callee = callee.callee.base
    return callee, options
