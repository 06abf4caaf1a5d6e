"""A contract as it is deployed: the traces of its entry points and of its construction."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from weakref import WeakSet, finalize

from sentry.flow.ir.instructions import Body, Invocation
from sentry.flow.ir.lower import lower
from sentry.flow.trace.events import Call, Read, Write
from sentry.flow.trace.expand import Expander
from sentry.flow.trace.keys import forget_keys
from sentry.flow.trace.lookup import grouped
from sentry.flow.trace.places import Place, Slot
from sentry.flow.trace.thresholds import DEFAULT_THRESHOLDS, Thresholds
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import Value
from sentry.solidity.program import binding
from sentry.solidity.program.graphs import closure
from sentry.solidity.program.project import Program
from sentry.solidity.program.symbols import Contract, Function
from sentry.solidity.syntax import nodes
from sentry.support.lazy import cached_property

_MOST_COMPARED = 4  # or a function that every heir changes would take the square of their number
_CALLING_CONTRACT = Value("calling_contract")
_FLOWS: WeakSet[Flow] = WeakSet()  # those whose values still need their keys


def _forget_unused_keys() -> None:
    """Keys name variables, and so would keep a whole program alive, with the git processes that it reads from."""
    if not any(True for _ in _FLOWS):
        forget_keys()


class Flow:
    """Lowers each function once, and summarises it once for each deployed contract."""

    def __init__(self, program: Program, thresholds: Thresholds = DEFAULT_THRESHOLDS) -> None:
        self.program, self.thresholds = program, thresholds
        self.size = 0  # of the traces that are kept
        self.bodies: dict[Function, Body] = {}
        self.expansions: dict[Function, list[tuple[dict[Invocation, Function | None], Trace]]] = {}
        self._deployments: dict[Contract | None, Deployment] = {}
        _FLOWS.add(self)
        finalize(self, _forget_unused_keys).atexit = False

    def body(self, function: Function) -> Body:
        if (body := self.bodies.get(function)) is None:
            body = self.bodies[function] = lower(function)
        return body

    def deployment(self, contract: Contract | None) -> Deployment:
        """None holds the free functions."""
        if contract not in self._deployments:
            self._deployments[contract] = Deployment(self, contract)
        return self._deployments[contract]

    def forget_traces(self) -> None:
        self._deployments.clear()
        self.bodies.clear()
        self.expansions.clear()
        self.size = 0
        if len(_FLOWS) == 1:
            forget_keys()


class Deployment:
    def __init__(self, flow: Flow, contract: Contract | None) -> None:
        self.flow, self.contract = flow, contract
        self._overlapping: dict[Slot, list[tuple[Trace, Write]]] = {}
        self._overlapping_reads: dict[Slot, list[tuple[Trace, Read]]] = {}
        self._traces: dict[Function, Trace] = {}
        self._bound_traces: dict[Hashable, Trace] = {}
        self.read: set[Function] = set()  # the bodies that the answers about it have drawn on
        self.rests_on_more = False  # an answer has drawn on text or settings that no function holds
        self._targets: dict[Invocation, Function | None] = {}
        self._consulted: set[Deployment] = set()

    def body(self, function: Function) -> Body:
        self.read.add(function)
        return self.flow.bodies.get(function) or self.flow.body(function)

    def target(self, invocation: Invocation) -> Function | None:
        if invocation not in self._targets:
            self._targets[invocation] = invocation.target_in(self.contract)
        return self._targets[invocation]

    def note_read(self, function: Function) -> None:
        """Where an answer draws on a function's text."""
        self.read.add(function)

    def other(self, contract: Contract) -> Deployment:
        """Questions reach another contract only through this, so that the cache knows what they rest on."""
        other = self.flow.deployment(contract)
        self._consulted.add(other)
        return other

    def behind(self, call: Call) -> list[Deployment]:
        """The project's contracts that a call can reach, by the type of its target."""
        declared = call.message.receiver.contract
        found = self.flow.program.implementations(declared) if declared and call.how == "function" else []
        return [self.other(contract) for contract in found]

    def targets(self, call: Call, *, bound: bool = False) -> list[Trace]:
        """What a call runs in each contract that it can reach. Empty unless all of them can be read.

        A `bound` trace is seen from here: constants and this contract's caller stand in place of the parameters that
        they are passed to, and its own `msg.sender` is the calling contract.
        """
        found = []
        for other in self.behind(call):
            if not (function := other._called(call)):
                return []
            found.append(other._bound(function, call) if bound else other.trace(function))
        return found

    def _called(self, call: Call) -> Function | None:
        overloads = self.contract.member(call.name) if self.contract else None
        if not isinstance(overloads, list):
            return None
        if declared := call.message.declaration:
            function = binding.best_overload(overloads, declared.parameter_types)
        else:
            function = next((f for f in overloads if len(f.node.parameters) == len(call.arguments)), None)
        return function if function and function.has_body else None

    def _bound(self, function: Function, call: Call) -> Trace:
        known = [_elsewhere(argument) for argument in call.arguments]
        if (plain := self.trace(function)).failure or len(known) != len(function.node.parameters):
            return plain
        asked = function, *[value and value.key for value in known]
        if asked not in self._bound_traces:
            trace = self._bound_traces[asked] = Trace(
                self, *self._expander().expand(function, known, _CALLING_CONTRACT)
            )
            trace.is_bound = True
            self.flow.size += len(trace.events)
        return self._bound_traces[asked]

    @staticmethod
    def consulted_by(deployments: Iterable[Deployment]) -> set[Deployment]:
        """These, and all that the answers about them have drawn on so far."""
        return closure(set(deployments), lambda deployment: deployment._consulted)

    def trace(self, function: Function) -> Trace:
        if function not in self._traces:
            self.note_read(function)  # even if it is refused before it is lowered
            try:
                trace = self._inherited(function) or self._expanded(function)
            except Exception as error:  # one function's failure must not cost the contract's others
                trace = Trace(self, *self._expander().unreadable(function))
                trace.failure = error.with_traceback(None)
            self._traces[function] = trace
            self.flow.size += len(trace.events) + len(trace.frames)
        return self._traces[function]

    def _inherited(self, function: Function) -> Trace | None:
        """Another contract's trace of the function, if every call in it leads to the same code here."""
        for choices, trace in self.flow.expansions.get(function, ())[-_MOST_COMPARED:]:
            if all(self.target(invocation) is target for invocation, target in choices.items()):
                self.read.update([frame.function for frame in trace.frames])
                return trace.within(self)
        return None

    def _expander(self) -> Expander:
        return Expander(self.contract, self.body, self.target)

    def _expanded(self, function: Function) -> Trace:
        expander = self._expander()
        trace = Trace(self, *expander.expand(function))
        self.flow.expansions.setdefault(function, []).append((expander.choices, trace))
        return trace

    @cached_property
    def entries(self) -> list[Trace]:
        # Sorted, so that the order of functions in a file changes no result.
        functions = sorted(self.contract.entries if self.contract else [], key=lambda function: function.signature)
        return [self.trace(function) for function in functions]

    @cached_property
    def transactions(self) -> list[Trace]:
        return [trace for trace in self.entries if trace.changes_state]

    @cached_property
    def construction(self) -> list[Trace]:
        traces: list[Trace] = []
        for contract in self.contract.order if self.contract else ():
            called = {frame.function for trace in traces for frame in trace.frames} if contract.constructor else ()
            if contract.constructor and contract.constructor.has_body and contract.constructor not in called:
                traces.append(self.trace(contract.constructor))
            if initialiser := _initialiser(contract):
                traces.append(self.trace(initialiser))
        return traces

    @cached_property
    def _writes(self) -> dict[Hashable, list[tuple[Trace, Write]]]:
        traces = (*self.entries, *self.construction)
        return grouped((write.place.slot[0], (trace, write)) for trace in traces for write in trace.writes)

    @cached_property
    def _reads(self) -> dict[Hashable, list[tuple[Trace, Read]]]:
        return grouped((read.place.slot[0], (trace, read)) for trace in self.entries for read in trace.reads)

    def writes_to(self, place: Place) -> list[tuple[Trace, Write]]:
        if place.slot not in self._overlapping:
            near = self._writes.get(place.slot[0], ())
            self._overlapping[place.slot] = [(trace, write) for trace, write in near if write.place.overlaps(place)]
        return self._overlapping[place.slot]

    def reads_of(self, place: Place) -> list[tuple[Trace, Read]]:
        if place.slot not in self._overlapping_reads:
            near = self._reads.get(place.slot[0], ())
            self._overlapping_reads[place.slot] = [(trace, read) for trace, read in near if read.place.overlaps(place)]
        return self._overlapping_reads[place.slot]

    def has_function(self, *names: str) -> bool:
        return bool(self.contract and self.contract.has_function(*names))

    @property
    def unused_modifiers(self) -> list[Trace]:
        """A guard that was written and never applied still shows which variable names the privileged."""
        return [self.trace(function) for function in self._unreached if function.node.kind == "modifier"]

    @property
    def unreached(self) -> list[Trace]:
        """The contract's own internal functions that nothing runs, each on its own."""
        return [self.trace(function) for function in self._unreached if not function.is_view]

    @cached_property
    def _unreached(self) -> list[Function]:
        reached = {frame.function for trace in (*self.entries, *self.construction) for frame in trace.frames}
        own = [base for base in self.contract.order if not base.file.is_dependency] if self.contract else []
        return [f for base in own for f in base.functions if f.has_body and f not in reached and not f.is_entry]


def _elsewhere(argument: Value) -> Value | None:
    """An argument as the callee's trace can hold it, which knows none of the caller's events."""
    if argument.op == "this":
        return _CALLING_CONTRACT
    return Value(argument.op, (), argument.data) if argument.op in ("constant", "sender", "origin") else None


def _initialiser(contract: Contract) -> Function | None:
    """The state variables' initial values, as one more constructor."""
    statements: list[nodes.Statement] = []
    for variable in contract.node.variables:
        if variable.value and variable.mutability != "constant":
            span = variable.start, variable.end
            assignment = nodes.Assignment(*span, "=", nodes.Identifier(*span, variable.name), variable.value)
            statements.append(nodes.ExpressionStatement(*span, assignment))
    if not statements:
        return None
    start, end = statements[0].start, statements[-1].end
    block = nodes.Block(start, end, statements, False)
    node = nodes.Function(
        start, end, "constructor", "constructor", [], [], "internal", "", False, False, [], start, lambda: block
    )
    return Function(node, contract)
