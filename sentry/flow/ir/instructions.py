"""The one instruction form for Solidity and Yul.

A body is a graph of instructions in topological order; a loop's back edge is implied by `loop`. Only effects and
conditions are instructions. Values are terms in single-assignment form, symbolic in the function's parameters.
"""

from typing import Any

from sentry.flow.ir.operators import Operator
from sentry.solidity.program.symbols import Contract, Function
from sentry.solidity.program.types import UNKNOWN, Type
from sentry.solidity.syntax import nodes
from sentry.support.records import Record


class Term:
    __slots__ = ("args", "closed", "data", "op")

    def __init__(self, op: Operator, args: tuple["Term", ...] = (), data: Any = None) -> None:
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

    JOIN = 0  # detail: after the right side of && or ||, the index of the ASSUME before it
    ASSUME = 1  # condition; detail: in a branch's second ASSUME, the index of its first
    READ = 2  # pointer; detail: its type
    WRITE = 3  # pointer, value; detail: (how, the target's node)
    COMPUTE = 4  # left, right, and for a division perhaps its rounding; detail: Computation
    INVOKE = 5  # arguments; detail: Invocation
    CALL = 6  # target, value, arguments; detail: Message
    OPAQUE = 7  # arguments; detail: the name of a function that is not on disk
    EMIT = 8  # arguments
    LOOP = 9
    LOOP_TEST = 10  # condition
    PLACEHOLDER = 11
    HALT = 12
    NOTE = 13  # operands; detail: the name of something that only a rule cares about
    APPLY = 14  # a function value, arguments; detail: the Message, should it be another account's function
    NEXT_ROUND = 15  # detail: pairs of a carried term and what it is in the next round


_NO_RESULT, _WITHOUT_RESULT = NOTHING.term, {Op.JOIN, Op.ASSUME}


class Computation:
    __slots__ = ("checked", "operator", "rounds_up", "source", "type")

    def __init__(
        self, operator: Operator, type: Type, checked: bool, source: Type = UNKNOWN, rounds_up: bool = False
    ) -> None:
        self.operator = operator  # + - * / % ** or cast
        self.source = source  # what a cast converts from
        self.type, self.checked, self.rounds_up = type, checked, rounds_up


class Invocation:
    __slots__ = ("after", "dispatch", "function", "is_message", "may_fail", "only_target", "shared")

    def __init__(self, function: Function, dispatch: str, caller: Contract | None = None) -> None:
        self.function = function
        self.dispatch = dispatch  # virtual, super or static
        self.after = caller if dispatch == "super" else None
        self.is_message = False  # `this.f()`, whose last operand is the Ether that it sends
        self.may_fail = False  # a delegatecall to the contract itself: its caller goes on if it reverts
        self.shared: tuple[tuple[int, Term], ...] = ()  # arguments in memory: the position, and the term afterwards
        fixed = dispatch == "static" or function.node.visibility == "private"
        self.only_target = function if fixed and function.has_body else None

    def target_in(self, contract: Contract | None) -> Function | None:
        """What runs when this is the deployed contract."""
        if self.dispatch == "static" or not contract or self.function.contract not in contract.order:
            return self.function if self.function.has_body else None
        return contract.dispatch(self.function, after=self.after)


class Message(Record):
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
    is_getter: bool = False  # named and shaped like one, though its declaration lets it write

    @property
    def is_query(self) -> bool:
        """It is made for its answer."""
        return self.is_view or self.is_getter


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
        self.result = _NO_RESULT if op in _WITHOUT_RESULT else Term("result")


class ModifierUse:
    __slots__ = ("arguments", "modifier", "node")

    def __init__(self, node: nodes.Invocation, modifier: Function | None, arguments: tuple[Term, ...]) -> None:
        self.node, self.arguments = node, arguments
        self.modifier = Invocation(modifier, "virtual") if modifier else None


class Body:
    """Instructions before `start` compute the modifiers' arguments. The last one is the normal exit."""

    __slots__ = (
        "changes",
        "instructions",
        "local_names",
        "modifiers",
        "parameters",
        "returns",
        "start",
        "uses_assembly",
    )

    def __init__(self) -> None:
        self.instructions: list[Instruction] = []
        self.start = 0
        self.parameters: tuple[Term, ...] = ()
        self.returns: tuple[Term, ...] = ()
        self.changes: dict[int, Term] = {}  # by position, what a parameter in memory holds at the end
        self.modifiers: list[ModifierUse] = []
        self.local_names: set[str] = set()
        self.uses_assembly = False
