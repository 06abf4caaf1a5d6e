"""The typed syntax tree. Nodes compare by identity; `start` and `end` are byte offsets into `Text.data`.

Parentheses leave no node. Inline assembly uses the same statements and literals as Solidity, plus `YulCall` and
`Switch`, so that one lowering serves both. The classes are written out because `dataclass` would add a tenth to the
hook's time in making them.
"""

from __future__ import annotations

from collections.abc import Callable


class Node:
    __slots__ = ("end", "start")

    def __init__(self, start: int, end: int) -> None:
        self.start, self.end = start, end


class TypeName(Node):
    __slots__ = ()


class Expression(Node):
    __slots__ = ()


class Statement(Node):
    __slots__ = ()


class ElementaryType(TypeName):
    __slots__ = ("name",)

    def __init__(self, start: int, end: int, name: str) -> None:
        self.start, self.end = start, end
        self.name = name  # canonical: uint256 for uint, bytes1 for byte, address for `address payable`


class NamedType(TypeName):
    __slots__ = ("path",)

    def __init__(self, start: int, end: int, path: tuple[str, ...]) -> None:
        self.start, self.end, self.path = start, end, path


class ArrayType(TypeName):
    __slots__ = ("element", "length")

    def __init__(self, start: int, end: int, element: TypeName, length: Expression | None) -> None:
        self.start, self.end, self.element, self.length = start, end, element, length


class MappingType(TypeName):
    __slots__ = ("key", "value")

    def __init__(self, start: int, end: int, key: TypeName, value: TypeName) -> None:
        self.start, self.end, self.key, self.value = start, end, key, value


class FunctionType(TypeName):
    __slots__ = ()


class Variable(Node):
    """A parameter, a local or a struct's field."""

    __slots__ = ("location", "name", "type")

    def __init__(self, start: int, end: int, name: str, type: TypeName | None, location: str) -> None:
        self.start, self.end = start, end
        self.name = name  # empty when unnamed
        self.type = type  # None for `var` and in assembly
        self.location = location  # storage, memory, calldata or empty


class Identifier(Expression):
    __slots__ = ("name",)

    def __init__(self, start: int, end: int, name: str) -> None:
        self.start, self.end, self.name = start, end, name


class Number(Expression):
    __slots__ = ("value",)

    def __init__(self, start: int, end: int, value: int | None) -> None:
        self.start, self.end = start, end
        self.value = value  # with its unit applied; None when it is not a whole number of sane size


class String(Expression):
    __slots__ = ("value",)

    def __init__(self, start: int, end: int, value: str) -> None:
        self.start, self.end = start, end
        self.value = value  # the text between the quotes, escapes left as written


class Boolean(Expression):
    __slots__ = ("value",)

    def __init__(self, start: int, end: int, value: bool) -> None:
        self.start, self.end, self.value = start, end, value


class TypeExpression(Expression):
    """An elementary type used as a value: the callee of `uint8(x)`, and of `payable(x)` as address."""

    __slots__ = ("type",)

    def __init__(self, start: int, end: int, type: TypeName) -> None:
        self.start, self.end, self.type = start, end, type


class Member(Expression):
    __slots__ = ("base", "name")

    def __init__(self, start: int, end: int, base: Expression, name: str) -> None:
        self.start, self.end, self.base, self.name = start, end, base, name


class Index(Expression):
    __slots__ = ("base", "index")

    def __init__(self, start: int, end: int, base: Expression, index: Expression | None) -> None:
        self.start, self.end, self.base, self.index = start, end, base, index


class Slice(Expression):
    __slots__ = ("base", "high", "low")

    def __init__(self, start: int, end: int, base: Expression, low: Expression | None, high: Expression | None) -> None:
        self.start, self.end, self.base, self.low, self.high = start, end, base, low, high


class Call(Expression):
    """A call, conversion or struct literal. `type(T)` is a call of the identifier `type`."""

    __slots__ = ("arguments", "callee", "names", "options")

    def __init__(
        self,
        start: int,
        end: int,
        callee: Expression,
        arguments: list[Expression],
        names: list[str],
        options: dict[str, Expression],
    ) -> None:
        self.start, self.end, self.callee, self.arguments = start, end, callee, arguments
        self.names = names  # of the arguments in `f({a: 1})`, else empty
        self.options = options  # `{value: v}`; the old `.value(v)` stays an ordinary call


class New(Expression):
    """The callee in `new T(...)`."""

    __slots__ = ("type",)

    def __init__(self, start: int, end: int, type: TypeName) -> None:
        self.start, self.end, self.type = start, end, type


class Unary(Expression):
    __slots__ = ("operand", "operator", "prefix")

    def __init__(self, start: int, end: int, operator: str, operand: Expression, prefix: bool) -> None:
        self.start, self.end, self.operand, self.prefix = start, end, operand, prefix
        self.operator = operator  # ! - + ~ ++ -- delete


class Binary(Expression):
    __slots__ = ("left", "operator", "right")

    def __init__(self, start: int, end: int, operator: str, left: Expression, right: Expression) -> None:
        self.start, self.end, self.operator, self.left, self.right = start, end, operator, left, right


class Assignment(Expression):
    __slots__ = ("operator", "target", "value")

    def __init__(self, start: int, end: int, operator: str, target: Expression, value: Expression) -> None:
        self.start, self.end, self.target, self.value = start, end, target, value
        self.operator = operator  # = += -= and so on; assembly's := is =


class Conditional(Expression):
    __slots__ = ("condition", "otherwise", "then")

    def __init__(self, start: int, end: int, condition: Expression, then: Expression, otherwise: Expression) -> None:
        self.start, self.end, self.condition, self.then, self.otherwise = start, end, condition, then, otherwise


class Tuple(Expression):
    __slots__ = ("items",)

    def __init__(self, start: int, end: int, items: list[Expression | None]) -> None:
        self.start, self.end, self.items = start, end, items


class ArrayLiteral(Expression):
    __slots__ = ("items",)

    def __init__(self, start: int, end: int, items: list[Expression]) -> None:
        self.start, self.end, self.items = start, end, items


class YulCall(Expression):
    """A built-in or an assembly function. `x.slot` is a `Member`; the bare `caller` of 0.4 is a call."""

    __slots__ = ("arguments", "name")

    def __init__(self, start: int, end: int, name: str, arguments: list[Expression]) -> None:
        self.start, self.end, self.name, self.arguments = start, end, name, arguments


class Unparsed(Expression):
    """Stands where a syntax error hides an expression."""

    __slots__ = ()


class Block(Statement):
    __slots__ = ("statements", "unchecked")

    def __init__(self, start: int, end: int, statements: list[Statement], unchecked: bool) -> None:
        self.start, self.end, self.statements, self.unchecked = start, end, statements, unchecked


class Declaration(Statement):
    __slots__ = ("value", "variables")

    def __init__(self, start: int, end: int, variables: list[Variable | None], value: Expression | None) -> None:
        self.start, self.end, self.value = start, end, value
        self.variables = variables  # None for a skipped place in a tuple


class ExpressionStatement(Statement):
    __slots__ = ("expression",)

    def __init__(self, start: int, end: int, expression: Expression) -> None:
        self.start, self.end, self.expression = start, end, expression


class If(Statement):
    __slots__ = ("condition", "otherwise", "then")

    def __init__(
        self, start: int, end: int, condition: Expression, then: Statement, otherwise: Statement | None
    ) -> None:
        self.start, self.end, self.condition, self.then, self.otherwise = start, end, condition, then, otherwise


class Loop(Statement):
    """for, while, do-while and assembly's for."""

    __slots__ = ("body", "condition", "initial", "step", "tests_first")

    def __init__(
        self,
        start: int,
        end: int,
        initial: Statement | None,
        condition: Expression | None,
        step: Statement | None,
        body: Statement,
        tests_first: bool,
    ) -> None:
        self.start, self.end, self.initial, self.condition, self.step = start, end, initial, condition, step
        self.body, self.tests_first = body, tests_first


class Return(Statement):
    """Assembly's `leave` is a return with no value."""

    __slots__ = ("value",)

    def __init__(self, start: int, end: int, value: Expression | None) -> None:
        self.start, self.end, self.value = start, end, value


class Break(Statement):
    __slots__ = ()


class Continue(Statement):
    __slots__ = ()


class Revert(Statement):
    """`revert Error(...)`, `revert(...)` and `throw`. In assembly, `revert` is a `YulCall`."""

    __slots__ = ()


class Placeholder(Statement):
    """A modifier's `_;`."""

    __slots__ = ()


class Emit(Statement):
    __slots__ = ("event",)

    def __init__(self, start: int, end: int, event: Expression) -> None:
        self.start, self.end, self.event = start, end, event


class Clause(Node):
    __slots__ = ("body", "parameters")

    def __init__(self, start: int, end: int, parameters: list[Variable], body: Block) -> None:
        self.start, self.end, self.parameters, self.body = start, end, parameters, body


class Try(Statement):
    __slots__ = ("call", "catches", "success")

    def __init__(self, start: int, end: int, call: Expression, success: Clause, catches: list[Clause]) -> None:
        self.start, self.end, self.call, self.success, self.catches = start, end, call, success, catches


class Switch(Statement):
    __slots__ = ("cases", "subject")

    def __init__(self, start: int, end: int, subject: Expression, cases: list[tuple[Expression | None, Block]]) -> None:
        self.start, self.end, self.subject = start, end, subject
        self.cases = cases  # None for default


class Assembly(Statement):
    __slots__ = ("body", "functions")

    def __init__(self, start: int, end: int, body: Block, functions: list[Function]) -> None:
        self.start, self.end, self.body = start, end, body
        self.functions = functions  # hoisted from any depth


class Invocation(Node):
    """A modifier on a function, or a base with its constructor's arguments."""

    __slots__ = ("arguments", "path")

    def __init__(self, start: int, end: int, path: tuple[str, ...], arguments: list[Expression]) -> None:
        self.start, self.end, self.path, self.arguments = start, end, path, arguments


class Function(Node):
    """A function or modifier. Its body is converted when first asked for."""

    __slots__ = (
        "body_start",
        "convert_body",
        "converted",
        "header_end",
        "kind",
        "modifiers",
        "mutability",
        "name",
        "overrides",
        "parameters",
        "returns",
        "virtual",
        "visibility",
    )

    def __init__(
        self,
        start: int,
        end: int,
        name: str,
        kind: str,
        parameters: list[Variable],
        returns: list[Variable],
        visibility: str,
        mutability: str,
        virtual: bool,
        overrides: bool,
        modifiers: list[Invocation],
        header_end: int,
        convert_body: Callable[[], Block] | None,
    ) -> None:
        self.start, self.end, self.parameters, self.returns, self.virtual = start, end, parameters, returns, virtual
        self.overrides, self.modifiers = overrides, modifiers
        self.name = name  # the kind itself for a constructor, fallback or receive, however they are spelled
        self.kind = kind  # function, constructor, fallback, receive or modifier
        self.visibility = visibility  # as written, else public; internal for free functions and modifiers
        self.mutability = mutability  # pure, view (also for `constant`), payable or empty
        self.header_end = header_end  # just past the parameter list
        self.body_start = end  # until the reader of a declaration says otherwise
        self.convert_body = convert_body  # None when there is no body
        self.converted: Block | None = None

    @property
    def body(self) -> Block | None:
        if self.converted is None and self.convert_body is not None:
            self.converted = self.convert_body()
        return self.converted


class StateVariable(Node):
    __slots__ = ("mutability", "name", "type", "value", "visibility")

    def __init__(
        self,
        start: int,
        end: int,
        name: str,
        type: TypeName,
        visibility: str,
        mutability: str,
        value: Expression | None,
    ) -> None:
        self.start, self.end, self.name, self.type, self.visibility = start, end, name, type, visibility
        self.value = value
        self.mutability = mutability  # constant, immutable, transient or empty


class Struct(Node):
    __slots__ = ("fields", "name")

    def __init__(self, start: int, end: int, name: str, fields: list[Variable]) -> None:
        self.start, self.end, self.name, self.fields = start, end, name, fields


class Enum(Node):
    __slots__ = ("members", "name")

    def __init__(self, start: int, end: int, name: str, members: list[str]) -> None:
        self.start, self.end, self.name, self.members = start, end, name, members


class ValueType(Node):
    __slots__ = ("name", "underlying")

    def __init__(self, start: int, end: int, name: str, underlying: TypeName) -> None:
        self.start, self.end, self.name, self.underlying = start, end, name, underlying


class Signal(Node):
    """An event or an error. Few callers need its parameters, so they stay in the text."""

    __slots__ = ("name",)

    def __init__(self, start: int, end: int, name: str) -> None:
        self.start, self.end, self.name = start, end, name


class Using(Node):
    __slots__ = ("is_global", "operators", "paths", "target")

    def __init__(
        self, start: int, end: int, paths: list[tuple[str, ...]], target: TypeName | None, is_global: bool
    ) -> None:
        self.start, self.end, self.is_global = start, end, is_global
        self.paths = paths  # one library, or the functions in braces
        self.target = target  # None for *
        self.operators: list[tuple[str, tuple[str, ...]]] = []  # `add as +` gives the sign and the function


class Definitions(Node):
    """What both a file and a contract can hold."""

    __slots__ = ("enums", "functions", "signals", "structs", "usings", "value_types", "variables")

    def __init__(self, start: int, end: int) -> None:
        self.start, self.end = start, end
        self.functions: list[Function] = []
        self.variables: list[StateVariable] = []
        self.structs: list[Struct] = []
        self.enums: list[Enum] = []
        self.value_types: list[ValueType] = []
        self.usings: list[Using] = []
        self.signals: list[Signal] = []


class Contract(Definitions):
    __slots__ = ("abstract", "bases", "kind", "name")

    def __init__(self, start: int, end: int, name: str, kind: str, abstract: bool, bases: list[Invocation]) -> None:
        super().__init__(start, end)
        self.name, self.abstract, self.bases = name, abstract, bases
        self.kind = kind  # contract, interface or library


class Import(Node):
    __slots__ = ("alias", "path", "symbols")

    def __init__(self, start: int, end: int, path: str, alias: str, symbols: dict[str, str]) -> None:
        self.start, self.end, self.path = start, end, path
        self.alias = alias  # of the whole file, else empty
        self.symbols = symbols  # local name to imported name; empty when everything is imported


class SourceUnit(Definitions):
    __slots__ = ("contracts", "imports", "syntax_errors", "version")

    def __init__(self, start: int, end: int) -> None:
        super().__init__(start, end)
        self.version = ""  # the text of `pragma solidity`
        self.imports: list[Import] = []
        self.contracts: list[Contract] = []
        self.syntax_errors: list[int] = []  # offsets
