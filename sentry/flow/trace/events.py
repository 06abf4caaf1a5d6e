"""What happens during one call of a function, with its modifiers and internal calls expanded."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from sentry.flow.trace.values import FIRST_EVENT, Value, union

if TYPE_CHECKING:
    from sentry.flow.ir.instructions import Body, Computation, Message
    from sentry.flow.ir.operators import Operator
    from sentry.flow.trace.places import Place
    from sentry.solidity.program.symbols import Function
    from sentry.solidity.program.types import Type
    from sentry.solidity.syntax import nodes


class Frame:
    """One activation of a function or modifier. A modifier's parent is the function that it wraps."""

    __slots__ = (
        "arguments",
        "body",
        "depth",
        "foreign",
        "formulas",
        "function",
        "is_modifier",
        "node",
        "parent",
        "results",
        "span",
    )

    def __init__(
        self, function: Function, body: Body, parent: Frame | None, node: nodes.Node, arguments: tuple[Value, ...]
    ) -> None:
        self.function, self.body, self.parent = function, body, parent
        self.arguments = arguments
        self.node = node  # the call, in the parent's code
        self.depth: int = parent.depth + 1 if parent else 0
        self.foreign: bool = parent.foreign if parent else False  # inside the constructor of another contract
        self.results: tuple[Value, ...] = ()
        self.formulas: tuple[tuple[nodes.Node, Function, Value], ...] = ()  # its calls that were not expanded
        self.is_modifier = function.node.kind == "modifier"
        self.span = 0  # the bits of its events

    def stack(self) -> Iterator[Frame]:
        frame: Frame | None = self
        while frame:
            yield frame
            frame = frame.parent

    def outside_libraries(self) -> Frame | None:
        """The contract's own function that this runs under. A library is a general helper."""
        return next((frame for frame in self.stack() if not frame.function.in_library), None)

    def supplier(self, value: Value | None) -> Frame:
        """The function that chose a value, above those that only pass it on."""
        frame = self
        while frame.parent and any(argument is value for argument in frame.arguments):
            frame = frame.parent
        return frame


class Event:
    """`past` has the bits of the events that can come before it, and `dominators` of those that always do."""

    __slots__ = ("bit", "deps", "dominators", "frame", "index", "live", "loop", "node", "past", "predecessors")
    predecessors: tuple[Event, ...]
    past: int
    dominators: int

    def __init__(self, index: int, before: Event | None, frame: Frame, node: nodes.Node, loop: Loop | None) -> None:
        self.index, self.frame = index, frame
        self.node, self.loop = node, loop
        self.bit = 1 << (index + FIRST_EVENT)
        self.deps = 0  # of its operands
        self.live = False  # on a path that does not revert
        if before is None:
            self.predecessors, self.past, self.dominators = (), 0, 0
            return
        self.predecessors = (before,)
        past = self.past = before.past | before.bit
        self.dominators = past if before.dominators is before.past else before.dominators | before.bit

    def also_follows(self, others: list[Event]) -> None:
        self.predecessors += tuple(others)
        for before in others:
            self.past |= before.past | before.bit
            self.dominators &= before.dominators | before.bit

    def loops(self) -> Iterator[Loop]:
        loop = self.loop
        while loop:
            yield loop
            loop = loop.loop

    def precedes(self, other: Event) -> bool:
        """On some path, within one round of any loop."""
        return bool(other.past & self.bit)

    def always_follows(self, other: Event) -> bool:
        return bool(self.dominators & other.bit)

    def depends_on(self, *sources: int) -> bool:
        """One of these origins, or of these sets of events, goes into its operands or steers them."""
        return bool(self.deps & (sources[0] if len(sources) == 1 else union(sources)))

    def is_among(self, events: int) -> bool:
        return bool(self.bit & events)

    def feeds(self, other: Event | Value) -> bool:
        return bool(other.deps & self.bit)


class Input(Event):
    __slots__ = ("name", "position", "type", "value")
    name: str
    position: int
    type: Type
    value: Value


class Check(Event):
    """A condition that holds from here on: a requirement, or one side of a branch."""

    __slots__ = ("condition", "other")
    condition: Value
    other: Check | None

    @property
    def enforced(self) -> bool:
        """The call reverts unless it holds."""
        return self.other is None or not self.other.live


class Passed(Event):
    """A branch that turned out to decide nothing. A `Check` becomes one in place, so it has the same slots."""

    __slots__ = ("condition", "other")


class Read(Event):
    __slots__ = ("place", "type", "value", "version")
    version: Write | None  # the last write that can have changed the entry
    place: Place
    type: Type
    value: Value


class Write(Event):
    __slots__ = ("how", "place", "target", "value")
    place: Place
    value: Value
    how: str  # an assignment operator, push, pop or delete
    target: nodes.Node

    @property
    def added(self) -> Value | None:
        return self.value.args[1] if self.value.op == "+" else None

    @property
    def taken(self) -> Value | None:
        return self.value.args[1] if self.value.op == "-" else None

    @property
    def named_accounts(self) -> list[Value]:
        """The keys that are addresses which the caller passes in."""
        return [key for key in self.place.keys if key.op == "input" and key.event.type.kind == "address"]


class Compute(Event):
    __slots__ = ("detail", "left", "operator", "right", "value")
    detail: Computation
    operator: Operator
    left: Value
    right: Value  # a cast's is its operand again
    value: Value


class Call(Event):
    """An external call. A low-level call with a known selector has that function's name and arguments."""

    __slots__ = ("arguments", "how", "message", "name", "payload", "sent", "target", "value")
    message: Message
    how: str
    name: str
    target: Value
    sent: Value
    arguments: tuple[Value, ...]
    payload: Value | None  # a low-level call's data
    value: Value

    @property
    def sends_ether(self) -> bool:
        return self.sent.number != 0

    @property
    def is_low_level(self) -> bool:
        return self.how in ("call", "staticcall", "delegatecall", "send")


class Opaque(Event):
    """A function or modifier that is not on disk, or that lies past the limits of expansion."""

    __slots__ = ("arguments", "is_modifier", "name", "value")
    name: str
    arguments: tuple[Value, ...]
    is_modifier: bool
    value: Value


class Emit(Event):
    __slots__ = ()


class Loop(Event):
    __slots__ = ("condition",)
    condition: Value | None


class Note(Event):
    """hash, blockhash, ecrecover, recover, verify_signature, verify_proof, balance, returndata, packed_dynamic,
    memory_write, unset_pointer, recursion, unused_comparison or call_not_made."""

    __slots__ = ("name", "operands", "value")
    name: str
    operands: tuple[Value, ...]
    value: Value
