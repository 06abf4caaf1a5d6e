"""The one instruction form for Solidity and Yul.

A body is a graph of instructions in topological order; a loop's back edge is implied by `loop`. Only effects and
conditions are instructions. Values are terms in single-assignment form, symbolic in the function's parameters.
"""

from typing import Any, NamedTuple

from sentry.program.symbols import Function
from sentry.program.types import UNKNOWN, Type
from sentry.solidity import nodes


class Term:
    """`op` is a Solidity operator or one of the names that flow/values.py lists."""

    __slots__ = ("args", "closed", "data", "op")

    def __init__(self, op: str, args: tuple["Term", ...] = (), data: Any = None) -> None:
        self.op, self.args, self.data = op, args, data
        self.closed: Any = None  # its value, once it is known to be the same in every call


class Operand:
    __slots__ = ("stored", "term", "type")

    def __init__(self, term: Term, declared: Type, stored: bool = False) -> None:
        self.term, self.type = term, declared
        self.stored = stored  # the term points into storage and has not been read yet


def constant(value: int | str | None) -> Term:
    return Term("constant", (), value)


ZERO = constant(0)
NOTHING = Operand(Term("unknown"), UNKNOWN)


class Op:
    """Plain numbers, because reading an enum's member is slow."""

    JOIN = 0
    ASSUME = 1  # condition; detail: the index of the other branch's ASSUME, or None for a requirement
    READ = 2  # pointer; detail: its type
    WRITE = 3  # pointer, value; detail: (how, the target's node)
    COMPUTE = 4  # left, right; detail: Computation
    INVOKE = 5  # arguments; detail: Invocation
    CALL = 6  # target, value, arguments; detail: Message
    OPAQUE = 7  # arguments; detail: the name of a function that is not on disk
    EMIT = 8  # arguments
    LOOP = 9
    LOOP_TEST = 10  # condition
    PLACEHOLDER = 11
    HALT = 12
    NOTE = 13  # operands; detail: the name of something that only a rule cares about


class Computation(NamedTuple):
    operator: str  # + - * / % ** or cast
    type: Type
    checked: bool
    source: Type = UNKNOWN  # what a cast converts from
    rounds_up: bool = False


class Invocation(NamedTuple):
    function: Function
    dispatch: str  # virtual, super or static


class Message(NamedTuple):
    """An external call."""

    how: str  # function, call, staticcall, delegatecall, transfer, send, create or selfdestruct
    name: str = ""
    receiver: Type = UNKNOWN
    declaration: Function | None = None
    returns: tuple[Type, ...] | None = None  # None when unknown
    is_view: bool = False
    wrapper: str = ""  # the library function that makes the call and checks its result
    refuses_change: bool = False  # an approval that reverts while an allowance remains
    caught: bool = False  # inside try
    gas_limited: bool = False
    target: nodes.Node | None = None


class Instruction:
    __slots__ = ("detail", "loop", "node", "op", "operands", "predecessors", "result")

    def __init__(
        self,
        op: int,
        node: nodes.Node,
        operands: tuple[Term, ...],
        detail: Any,
        predecessors: tuple[int, ...],
        loop: int,
    ) -> None:
        self.op, self.operands, self.detail = op, operands, detail
        self.node, self.predecessors = node, predecessors
        self.loop = loop  # the index of the innermost LOOP, or -1
        self.result = NOTHING.term if op <= Op.ASSUME else Term("result")


class ModifierUse(NamedTuple):
    node: nodes.Invocation
    modifier: Function | None
    arguments: tuple[Term, ...]


class Body(NamedTuple):
    """Instructions before `start` compute the modifiers' arguments. The last one is the normal exit."""

    instructions: list[Instruction]
    start: int
    parameters: tuple[Term, ...]
    returns: tuple[Term, ...]
    modifiers: list[ModifierUse]
    local_names: frozenset[str]
    uses_assembly: bool
