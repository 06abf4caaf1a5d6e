"""The typed syntax tree. Nodes compare by identity; `start` and `end` are byte offsets into `Text.data`.

Parentheses leave no node. Inline assembly uses the same statements and literals as Solidity, plus `YulCall` and
`Switch`, so that one lowering serves both.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(eq_default=False)
def node(cls: type[T]) -> type[T]:
    # No generated repr or eq: they would cost start-up time and recurse on deep trees.
    cls.__doc__ = cls.__doc__ or cls.__name__  # or dataclass makes one from the signature, slowly
    return dataclass(slots=True, eq=False, repr=False, match_args=False)(cls)


@node
class Node:
    start: int
    end: int


class TypeName(Node):
    __slots__ = ()


class Expression(Node):
    __slots__ = ()


class Statement(Node):
    __slots__ = ()


@node
class ElementaryType(TypeName):
    name: str  # canonical: uint256 for uint, bytes1 for byte, address for `address payable`


@node
class NamedType(TypeName):
    path: tuple[str, ...]


@node
class ArrayType(TypeName):
    element: TypeName
    length: Expression | None


@node
class MappingType(TypeName):
    key: TypeName
    value: TypeName


class FunctionType(TypeName):
    __slots__ = ()


@node
class Variable(Node):
    """A parameter, a local or a struct's field."""

    name: str  # empty when unnamed
    type: TypeName | None  # None for `var` and in assembly
    location: str  # storage, memory, calldata or empty


@node
class Identifier(Expression):
    name: str


@node
class Number(Expression):
    value: int | None  # with its unit applied; None when it is not a whole number of sane size


@node
class String(Expression):
    value: str  # the text between the quotes, escapes left as written


@node
class Boolean(Expression):
    value: bool


@node
class TypeExpression(Expression):
    """An elementary type used as a value: the callee of `uint8(x)`, and of `payable(x)` as address."""

    type: TypeName


@node
class Member(Expression):
    base: Expression
    name: str


@node
class Index(Expression):
    base: Expression
    index: Expression | None


@node
class Slice(Expression):
    base: Expression
    low: Expression | None
    high: Expression | None


@node
class Call(Expression):
    """A call, conversion or struct literal. `type(T)` is a call of the identifier `type`."""

    callee: Expression
    arguments: list[Expression]
    names: list[str]  # of the arguments in `f({a: 1})`, else empty
    options: dict[str, Expression]  # `{value: v}`; the old `.value(v)` stays an ordinary call


@node
class New(Expression):
    """The callee in `new T(...)`."""

    type: TypeName


@node
class Unary(Expression):
    operator: str  # ! - + ~ ++ -- delete
    operand: Expression
    prefix: bool


@node
class Binary(Expression):
    operator: str
    left: Expression
    right: Expression


@node
class Assignment(Expression):
    operator: str  # = += -= and so on; assembly's := is =
    target: Expression
    value: Expression


@node
class Conditional(Expression):
    condition: Expression
    then: Expression
    otherwise: Expression


@node
class Tuple(Expression):
    items: list[Expression | None]


@node
class ArrayLiteral(Expression):
    items: list[Expression]


@node
class YulCall(Expression):
    """A built-in or an assembly function. `x.slot` is a `Member`; the bare `caller` of 0.4 is a call."""

    name: str
    arguments: list[Expression]


class Unparsed(Expression):
    """Stands where a syntax error hides an expression."""

    __slots__ = ()


@node
class Block(Statement):
    statements: list[Statement]
    unchecked: bool


@node
class Declaration(Statement):
    variables: list[Variable | None]  # None for a skipped place in a tuple
    value: Expression | None


@node
class ExpressionStatement(Statement):
    expression: Expression


@node
class If(Statement):
    condition: Expression
    then: Statement
    otherwise: Statement | None


@node
class Loop(Statement):
    """for, while, do-while and assembly's for."""

    initial: Statement | None
    condition: Expression | None
    step: Statement | None
    body: Statement
    tests_first: bool


@node
class Return(Statement):
    """Assembly's `leave` is a return with no value."""

    value: Expression | None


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


@node
class Emit(Statement):
    event: Expression


@node
class Clause(Node):
    parameters: list[Variable]
    body: Block


@node
class Try(Statement):
    call: Expression
    success: Clause
    catches: list[Clause]


@node
class Switch(Statement):
    subject: Expression
    cases: list[tuple[Expression | None, Block]]  # None for default


@node
class Assembly(Statement):
    body: Block
    functions: list[Function]  # hoisted from any depth


@node
class Invocation(Node):
    """A modifier on a function, or a base with its constructor's arguments."""

    path: tuple[str, ...]
    arguments: list[Expression]


@node
class Function(Node):
    """A function or modifier. Its body is converted when first asked for."""

    name: str  # the kind itself for a constructor, fallback or receive, however they are spelled
    kind: str  # function, constructor, fallback, receive or modifier
    parameters: list[Variable]
    returns: list[Variable]
    visibility: str  # as written, else public; internal for free functions and modifiers
    mutability: str  # pure, view (also for `constant`), payable or empty
    virtual: bool
    overrides: bool
    modifiers: list[Invocation]
    header_end: int  # just past the parameter list
    convert_body: Callable[[], Block] | None  # None when there is no body
    converted: Block | None = None

    @property
    def body(self) -> Block | None:
        if self.converted is None and self.convert_body is not None:
            self.converted = self.convert_body()
        return self.converted


@node
class StateVariable(Node):
    name: str
    type: TypeName
    visibility: str
    mutability: str  # constant, immutable, transient or empty
    value: Expression | None


@node
class Struct(Node):
    name: str
    fields: list[Variable]


@node
class Enum(Node):
    name: str
    members: list[str]


@node
class ValueType(Node):
    name: str
    underlying: TypeName


@node
class Using(Node):
    paths: list[tuple[str, ...]]  # one library, or the functions in braces
    target: TypeName | None  # None for *
    is_global: bool


@node
class Definitions(Node):
    """What both a file and a contract can hold."""

    functions: list[Function]
    variables: list[StateVariable]
    structs: list[Struct]
    enums: list[Enum]
    value_types: list[ValueType]
    usings: list[Using]
    signals: list[str]  # names of events and errors


@node
class Contract(Definitions):
    name: str
    kind: str  # contract, interface or library
    abstract: bool
    bases: list[Invocation]


@node
class Import(Node):
    path: str
    alias: str  # of the whole file, else empty
    symbols: dict[str, str]  # local name to imported name; empty when everything is imported


@node
class SourceUnit(Definitions):
    version: str  # the text of `pragma solidity`, else empty
    imports: list[Import]
    contracts: list[Contract]
    syntax_errors: list[int]  # offsets
