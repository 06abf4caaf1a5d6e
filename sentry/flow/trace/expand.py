"""Bind bodies to their arguments, in one deployed contract, to give a function's trace.

Each instruction is visited once per activation, in graph order, so the cost follows the code's size and not the
number of paths. Limits on depth and size keep call graphs that fan out from growing without bound.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import islice
from typing import NamedTuple, TypeVar

from sentry.flow.ir.instructions import Body, Computation, Instruction, Invocation, Message, Op
from sentry.flow.ir.operators import Operator
from sentry.flow.trace import values
from sentry.flow.trace.activation import Activation
from sentry.flow.trace.events import (
    Call,
    Check,
    Compute,
    Emit,
    Event,
    Frame,
    Input,
    Loop,
    Note,
    Opaque,
    Passed,
    Read,
    Write,
)
from sentry.flow.trace.keys import KEYS
from sentry.flow.trace.payloads import decoded, payload_of
from sentry.flow.trace.places import places_of
from sentry.flow.trace.values import FIRST_EVENT, Value
from sentry.flow.trace.versions import Versions
from sentry.solidity.program.symbols import Contract, Function
from sentry.solidity.syntax import nodes
from sentry.solidity.tables import names
from sentry.support.sources import UnreadableError

MAX_DEPTH = 24
MAX_STATEMENTS = 10_000  # in one function
MAX_SIZE_FOR_VIEWS = 2500  # events and activations, past which views with results are no longer expanded
MAX_SIZE = 8000  # past which no function is expanded
MAX_EVENTS = 30_000  # an event has a bit for each earlier one, so memory grows with the square of this
_NOTE_VALUES: dict[str, Operator] = {
    "hash": "hash", "ecrecover": "signer", "recover": "signer", "verify_signature": "verified",
    "verify_proof": "verified", "balance": "balance", "blockhash": "entropy",
}  # fmt: skip
_MOST_IMPLIED = 32
_MOST_CALLEES = 4  # of one function value
_JOIN, _ASSUME = Op.JOIN, Op.ASSUME
_SENDER, _THIS = Value("sender"), Value("this")

E = TypeVar("E", bound=Event)
Continuation = Callable[[Event], Event | None]


class Expansion(NamedTuple):
    root: Frame
    events: list[Event]
    frames: list[Frame]
    exits: list[Event]
    consumed: int


class Expander:
    def __init__(
        self,
        contract: Contract | None,
        body_of: Callable[[Function], Body],
        target_of: Callable[[Invocation], Function | None],
    ) -> None:
        self.contract, self.body_of, self.target_of = contract, body_of, target_of
        self.events: list[Event] = []
        self.frames: list[Frame] = []
        self.running: list[Function] = []
        self.exits: list[Event] = []
        self.consumed = 0  # what went into functions that were not expanded
        self.loop: Loop | None = None
        self.versions = Versions()
        self.right_sides: dict[
            int, tuple[Event, Event]
        ] = {}  # of && and ||, by what makes them run: the fork and the end
        self.choices: dict[Invocation, Function | None] = {}  # all that the trace takes from its contract

    def expand(self, function: Function, known: Sequence[Value | None] = (), sender: Value | None = None) -> Expansion:
        """`known` arguments and a `sender` must be values that depend on no event."""
        node = function.node
        if function.file.text.data.count(b";", node.start, node.end) > MAX_STATEMENTS:
            raise UnreadableError(f"has more than the limit of {MAX_STATEMENTS:,} statements")
        frame = Frame(function, self.body_of(function), None, function.node, ())
        at = Event(0, None, frame, function.node, None)
        self.events.append(at)
        arguments = []
        for position, parameter in enumerate(function.node.parameters):
            at = given = self._add(Input, at, frame, parameter, ())
            given.name, given.position, given.type = parameter.name, position, function.parameter_types[position]
            given.value = _produced(given, Value("input", (), parameter.name or str(position)))
            arguments.append((known and known[position]) or given.value)
        frame.arguments = tuple(arguments)
        if end := self._enter(Activation(frame, self.contract, {"sender": sender} if sender else {}), at):
            self.exits.append(end)
        return Expansion(frame, self.events, self.frames, self.exits, self.consumed)

    def _add(self, kind: type[E], at: Event, frame: Frame, node: nodes.Node, operands: Sequence[Value]) -> E:
        events = self.events
        if (index := len(events)) > MAX_EVENTS:
            raise UnreadableError(f"has more than the limit of {MAX_EVENTS:,} operations")
        event = kind(index, at, frame, node, self.loop)
        if operands:
            deps = 0
            for operand in operands:
                deps = deps | operand.deps if deps else operand.deps
            event.deps = deps
        events.append(event)
        return event

    def _enter(self, active: Activation, at: Event) -> Event | None:
        frame, first = active.frame, len(self.events)
        self.frames.append(frame)
        self.running.append(frame.function)
        body = frame.body
        if body.modifiers or body.start > 1:
            prepared = self._run(active, at, 0, body.start, None)
            end = prepared and self._wrapped(active, prepared, 0)
        else:
            end = self._run(active, at, 1, len(body.instructions), None)
            if body.returns:
                frame.results = active.bind_all(body.returns)
        self.running.pop()
        if count := len(self.events) - first:
            frame.span = ((1 << count) - 1) << (first + FIRST_EVENT)
        return end

    def _wrapped(self, active: Activation, at: Event, position: int) -> Event | None:
        """The function from its modifier at `position` inwards."""
        frame = active.frame
        body = frame.body
        if position == len(body.modifiers):
            inner = Activation(frame, active.contract, active.environment)  # a modifier may run the body twice
            inner.bound = dict(active.bound)
            end = self._run(inner, at, body.start, len(body.instructions), None)
            frame.results = inner.bind_all(body.returns)
            for term in body.changes.values():
                active.bound[term] = inner.bind(term)
            return end
        use = body.modifiers[position]
        arguments = active.bind_all(use.arguments)
        modifier = use.modifier and self._dispatch(active, use.modifier)
        if not modifier or self._size > MAX_SIZE:
            at = self._opaque(at, frame, use.node, use.node.path[-1], arguments, is_modifier=True)
            return self._wrapped(active, at, position + 1) if self._size <= 2 * MAX_SIZE else at
        wrapper = Frame(modifier, self.body_of(modifier), frame, use.node, arguments)
        self.frames.append(wrapper)
        running = Activation(wrapper, active.contract, active.environment)
        size = len(wrapper.body.instructions)
        return self._run(running, at, 0, size, lambda here: self._wrapped(active, here, position + 1))

    @property
    def _size(self) -> int:
        return len(self.events) + len(self.frames)

    def _run(self, active: Activation, entry: Event, start: int, end: int, rest: Continuation | None) -> Event | None:
        frame = active.frame
        reached: list[Event | None] = [entry] * (start + 1)
        at: Event | None = entry
        outer = self.loop
        loops: dict[int, Loop] = {}
        for instruction in frame.body.instructions[start + 1 : end]:
            if loops:
                self.loop = loops.get(instruction.loop, outer)
            predecessors, op = instruction.predecessors, instruction.op
            if len(predecessors) == 1:
                at = reached[predecessors[0]]
            elif op == _JOIN and instruction.detail:
                at = self._after_right_side(active, instruction, reached)
            else:
                at = self._join([reached[position] for position in predecessors], frame, instruction.node)
            if at is None or op == _JOIN:
                pass
            elif op == _ASSUME:
                at = self._assume(active, instruction, at, reached)
            elif step := _STEPS.get(op):
                at = step(self, active, instruction, active.bind_all(instruction.operands), at)
            elif op == Op.LOOP:
                at = loops[len(reached)] = loop = self._add(Loop, at, frame, instruction.node, ())
                loop.condition = None
            elif rest:  # the placeholder
                at = rest(at)
            reached.append(at)
        self.loop = outer
        return at

    def _after_right_side(
        self, active: Activation, instruction: Instruction, reached: list[Event | None]
    ) -> Event | None:
        """The branch of a && or || stays only if its right side acts or can revert."""
        start, ends = reached[instruction.detail], [reached[each] for each in instruction.predecessors]
        end, skipped = ends[0], ends[-1]
        if len(ends) == 2 and end and isinstance(start, Check) and start.other is skipped is not None:
            if not any(_acts(event, end) for event in self.events[start.index + 1 :]):
                for check in (start, skipped):
                    check.__class__, check.deps = Passed, 0  # type: ignore[assignment]
                return end
            self.right_sides[start.condition.key] = start.predecessors[0], end
        return self._join(ends, active.frame, instruction.node)

    def _join(self, ends: Sequence[Event | None], frame: Frame, node: nodes.Node) -> Event | None:
        live = {end: None for end in ends if end}
        if len(live) < 2:
            return live.popitem()[0] if live else None
        first, *others = live
        joined = Event(len(self.events), first, frame, node, self.loop)
        joined.also_follows(others)
        self.events.append(joined)
        return joined

    def _assume(
        self, active: Activation, instruction: Instruction, at: Event, reached: list[Event | None]
    ) -> Event | None:
        condition = active.bind(instruction.operands[0])
        if condition.number is not None:
            return at if condition.number else None
        check = self._add(Check, at, active.frame, instruction.node, ())
        check.condition, check.deps, check.other = condition, condition.deps, None
        if instruction.detail is not None and isinstance(other := reached[instruction.detail], Check):
            check.other, other.other = other, check
        if self.right_sides:
            for fork, end in filter(None, map(self.right_sides.get, _implied(condition))):
                if check.dominators & fork.bit and end.precedes(check):
                    check.dominators |= end.dominators | end.bit  # only the paths through that side get here
        return check

    def _read(self, active: Activation, instruction: Instruction, operands: tuple[Value, ...], at: Event) -> Event:
        if active.frame.foreign:
            active.bound[instruction.result] = values.UNKNOWN_VALUE
            return at
        value = None
        for place in places_of(operands[0]):
            at = read = self._add(Read, at, active.frame, instruction.node, operands)
            read.place, read.type = place, instruction.detail
            write = read.version = self.versions.seen_by(read, place)
            stored = (write.value,) if write and write.place.key == place.key and read.dominators & write.bit else ()
            read.value = _produced(read, Value("load", stored, place.key))
            read.value.key = KEYS["version", place.key, write.index] if write else place.key
            value = Value("either", (value, read.value), "pointer") if value else read.value
        active.bound[instruction.result] = value or values.UNKNOWN_VALUE
        return at

    def _write(
        self, active: Activation, instruction: Instruction, operands: tuple[Value, ...], at: Event
    ) -> Event | None:
        if active.frame.foreign:
            return at
        arms = []
        for place in places_of(operands[0]):
            write = self._add(Write, at, active.frame, instruction.node, operands)
            write.place, write.value = place, operands[1]
            write.how, write.target = instruction.detail
            self.versions.record(write)
            arms.append(write)
        return arms[0] if len(arms) == 1 else self._join(arms, active.frame, instruction.node)

    def _compute(self, active: Activation, instruction: Instruction, operands: tuple[Value, ...], at: Event) -> Event:
        detail: Computation = instruction.detail
        if len(operands) == 3:
            detail = Computation("/", detail.type, detail.checked, rounds_up=not _rounds_down(operands[2]))
            operands = operands[:2]
        is_cast = detail.operator == "cast"
        if is_cast and operands[0].number is not None:
            active.bound[instruction.result] = values.constant(operands[0].number % (1 << detail.type.bits))
            return at
        value = active.bound[instruction.result] = values.make(detail.operator, operands)
        if value.op == "constant":
            return at
        compute = self._add(Compute, at, active.frame, instruction.node, operands)
        compute.detail, compute.operator = detail, detail.operator
        compute.left, compute.right = operands[0], operands[-1]
        compute.value = _produced(compute, value)
        if is_cast:
            value.key = operands[0].key
        return compute

    def _next_round(self, active: Activation, instruction: Instruction, _: tuple[Value, ...], at: Event) -> Event:
        for term, next_term in instruction.detail:
            if carried := active.bound.get(term):  # or nothing in the loop has used it
                later = active.bind(next_term)
                self.consumed |= later.deps
                if not isinstance(later.event, Compute) and later.op not in ("with", "+", "-", ">>", "<<"):
                    carried.later = later
        return at

    def _apply(
        self, active: Activation, instruction: Instruction, operands: tuple[Value, ...], at: Event
    ) -> Event | None:
        """A call through a function value: one arm for each function that it can be."""
        ends, results, arguments = [], [], operands[2:]
        for callee in _callees(operands[0])[:_MOST_CALLEES]:
            arm = Instruction(instruction.op, instruction.node, (), callee.data, (), instruction.loop)
            if callee.op == "function" and len(callee.data.function.node.parameters) == len(arguments):
                ends.append(self._invoke(active, arm, arguments, at))
            elif callee.op == "method":
                arm.detail = callee.data._replace(caught=instruction.detail.caught, target=instruction.detail.target)
                ends.append(self._call(active, arm, (callee.args[0], *operands[1:]), at))
            elif callee.origins == values.ARGUMENT and self.frames[0].function.is_entry:
                arm.detail = instruction.detail  # only an external function can be passed in from outside
                ends.append(self._call(active, arm, (callee, *operands[1:]), at))
            else:
                arm.detail = "function value"
                ends.append(self._missing(active, arm, arguments, at))
            results.append(active.bind(arm.result))
        active.bound[instruction.result] = reduce(lambda one, other: values.make("either", (one, other)), results)
        return self._join(ends, active.frame, instruction.node)

    def _dispatch(self, active: Activation, invocation: Invocation) -> Function | None:
        if invocation.dispatch == "static" or active.frame.foreign:
            return invocation.target_in(active.contract)
        target = self.choices[invocation] = self.target_of(invocation)
        return target

    def _invoke(
        self, active: Activation, instruction: Instruction, operands: tuple[Value, ...], at: Event
    ) -> Event | None:
        frame, invocation = active.frame, instruction.detail
        function = invocation.only_target or self._dispatch(active, invocation)
        size, environment = len(self.events) + len(self.frames), active.environment
        if invocation.is_message:
            environment = environment | {"sender": environment.get("this", _THIS), "callvalue": operands[-1]}
            operands = operands[:-1]
        if recursive := function in self.running:
            at = note = self._add(Note, at, frame, instruction.node, ())
            note.name, note.operands, note.value = "recursion", (), values.UNKNOWN_VALUE
        if function and (recursive or (function.is_view and _only_computes(function, size))):
            result = active.bound[instruction.result] = Value("pure", operands, function.name)
            if function.node.mutability != "pure":
                result.origins |= values.UNKNOWN
                result.deps |= values.UNKNOWN
            self.consumed |= result.deps
            frame.formulas += ((instruction.node, function, result),)
            return at
        if not function or frame.depth >= MAX_DEPTH or size > MAX_SIZE:
            opaque = self._opaque(at, frame, instruction.node, invocation.function.name, operands)
            active.bound[instruction.result] = opaque.value
            return opaque
        callee = Frame(function, self.body_of(function), frame, instruction.node, operands)
        running = Activation(callee, active.contract, environment)
        end = self._enter(running, at)
        for position, term in invocation.shared:
            if changed := callee.body.changes.get(position):
                active.bound[term] = running.bind(changed)
        results = callee.results
        result = results[0] if len(results) == 1 else Value("tuple", results)
        if not operands and result.op in ("select", "either") and any(c.op == "sender" for c in result.choices()):
            result = _SENDER  # a forwarder's stand-in for the caller
        active.bound[instruction.result] = result
        return self._join([end, at], frame, instruction.node) if invocation.may_fail else end

    def _call(
        self, active: Activation, instruction: Instruction, operands: tuple[Value, ...], at: Event
    ) -> Event | None:
        message: Message = instruction.detail
        call = self._add(Call, at, active.frame, instruction.node, operands)
        call.message, call.how, call.name = message, message.how, message.name
        call.target, call.sent, call.arguments, call.payload = operands[0], operands[1], operands[2:], None
        if call.is_low_level and call.arguments:
            call.payload = payload_of(call.arguments[0])
            call.name, call.arguments = decoded((call.payload, *call.arguments[1:]))
        identity = (call.name, *[operand.key for operand in operands]) if message.is_query else call.index
        call.value = active.bound[instruction.result] = _produced(call, Value("result", (), identity))
        created = message.receiver.contract if message.how == "create" else None
        if not created or not created.constructor or active.frame.depth >= MAX_DEPTH or active.frame.foreign:
            return call
        frame = Frame(
            created.constructor, self.body_of(created.constructor), active.frame, instruction.node, call.arguments
        )
        frame.foreign = True
        environment = {"sender": _THIS, "this": call.value, "callvalue": call.sent}
        return self._enter(Activation(frame, created, environment), call) or call

    def _opaque(
        self,
        at: Event,
        frame: Frame,
        node: nodes.Node,
        name: str,
        arguments: tuple[Value, ...],
        is_modifier: bool = False,
    ) -> Opaque:
        opaque = self._add(Opaque, at, frame, node, arguments)
        opaque.name, opaque.arguments, opaque.is_modifier = name, arguments, is_modifier
        opaque.value = _produced(opaque, Value("unknown", (), (name, *[a.key for a in arguments])))
        return opaque

    def _missing(self, active: Activation, instruction: Instruction, operands: tuple[Value, ...], at: Event) -> Event:
        opaque = self._opaque(at, active.frame, instruction.node, instruction.detail, operands)
        active.bound[instruction.result] = opaque.value
        return opaque

    def _note(self, active: Activation, instruction: Instruction, operands: tuple[Value, ...], at: Event) -> Event:
        note = self._add(Note, at, active.frame, instruction.node, operands)
        note.name, note.operands = instruction.detail, operands
        if note.name == "memory_write":
            note.value = active.bound[instruction.result] = operands[1].copy()
            note.value.deps |= note.bit
            return note
        value = Value(_NOTE_VALUES.get(note.name, "unknown"), operands, note.name if note.name == "blockhash" else None)
        if value.op not in ("hash", "unknown"):
            value.origins = Value(value.op).origins
        note.value = active.bound[instruction.result] = _produced(note, value)
        return note

    def _emit(self, active: Activation, instruction: Instruction, operands: tuple[Value, ...], at: Event) -> Event:
        return self._add(Emit, at, active.frame, instruction.node, operands)

    def _test(self, _: Activation, __: Instruction, operands: tuple[Value, ...], at: Event) -> Event:
        if self.loop:
            self.loop.condition = operands[0]
        return at

    def _halt(self, _: Activation, __: Instruction, ___: tuple[Value, ...], at: Event) -> None:
        self.exits.append(at)

    def unreadable(self, function: Function) -> Expansion:
        """A stand-in that may do anything."""
        frame = Frame(function, Body(), None, function.node, ())
        self.events.append(Event(0, None, frame, function.node, None))
        end = self._opaque(self.events[0], frame, function.node, function.name, ())
        return Expansion(frame, self.events, [frame], [end], 0)


_STEPS: dict[int, Callable[[Expander, Activation, Instruction, tuple[Value, ...], Event], Event | None]] = {
    Op.READ: Expander._read,
    Op.WRITE: Expander._write,
    Op.COMPUTE: Expander._compute,
    Op.INVOKE: Expander._invoke,
    Op.CALL: Expander._call,
    Op.OPAQUE: Expander._missing,
    Op.NOTE: Expander._note,
    Op.EMIT: Expander._emit,
    Op.LOOP_TEST: Expander._test,
    Op.HALT: Expander._halt,
    Op.APPLY: Expander._apply,
    Op.NEXT_ROUND: Expander._next_round,
}


def _acts(event: Event, end: Event) -> bool:
    """Whether an event changes something, or is a way to revert before the `end`."""
    if isinstance(event, Check):
        return event.other is None or not (event is end or event.precedes(end))
    return isinstance(event, Write | Opaque) or (isinstance(event, Call) and not event.message.is_query)


def _callees(function: Value) -> list[Value]:
    """What a function value can be. An entry of a table in memory can be any of them."""
    choices = [choice.settled() for choice in function.choices()]
    return [each for c in choices for each in (c.args[0].args if c.op == "index" and c.args[0].op == "tuple" else (c,))]


def _implied(condition: Value) -> Iterator[int]:
    """The keys of the conditions that hold when this one does."""
    pending = [condition]
    for value in islice(pending, _MOST_IMPLIED):
        yield value.key
        if value.op == "&&":
            pending += value.args
        elif value.op == "!" and value.args[0].op == "||":
            pending += map(values.negation, value.args[0].args)


def _rounds_down(rounding: Value) -> bool:
    """By the name of the enum's member, or by a flag that is false. What is not known may round up."""
    name = rounding.label or (rounding.data if rounding.op in ("symbol", "field") else "")
    return bool(names.ROUNDING_DOWN.match(name)) or rounding.data is False


def _only_computes(view: Function, size: int) -> bool:
    """Whether to take a view's call as a plain function of its arguments. Its own code is then judged apart."""
    if not (size > MAX_SIZE_FOR_VIEWS or view.is_formula):
        return False
    returns = view.node.returns
    return bool(returns) and returns[0].location != "storage"


def _produced(event: Event, value: Value) -> Value:
    value.event = event
    value.deps |= event.bit | event.deps
    return value
