"""Runs an entry point, a getter, a deployment or a lone function on arguments that can be anything."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial

from sentry.changes.behaviour.budget import Budget
from sentry.changes.behaviour.executor import abi, data, expressions, functions, messages, names, statements, unread
from sentry.changes.behaviour.executor.conversions import store, term_as, word
from sentry.changes.behaviour.executor.machine import Aim, Frame, Machine, PathEndedError
from sentry.changes.behaviour.executor.outcome import Outcome, Site
from sentry.changes.behaviour.executor.state import BLANK, Local, State
from sentry.changes.behaviour.executor.subject import Subject
from sentry.changes.behaviour.executor.surroundings import state_variable
from sentry.changes.behaviour.executor.types import BYTES, Type
from sentry.changes.behaviour.executor.values import ITEM, Path, Ref, Region, Space, Value, Word, options
from sentry.changes.behaviour.terms.logic import at_most, equal, less
from sentry.changes.behaviour.terms.strings import EMPTY, as_bytes, hashed, join, text, unknown_text
from sentry.changes.behaviour.terms.term import ZERO, Label, Term, number, symbol
from sentry.solidity.program.symbols import Contract, Function, Variable
from sentry.solidity.storage.layout import lineage
from sentry.solidity.syntax import nodes

Entry = Function | Variable | Contract  # a contract stands for its deployment


class Executor(Machine):
    def evaluate(self, node: nodes.Expression) -> Value:
        return self.frame.yul(node) if self.frame.yul else expressions.evaluate(self, node)

    def execute(self, node: nodes.Statement) -> None:
        statements.execute(self, node)

    def invoke(self, function: Function, arguments: list[Value]) -> Value:
        return functions.invoke(self, function, arguments)


def run_entry(
    subject: Subject, entry: Entry, aim: Aim, positions: Sequence[int], budget: Budget, start: Term
) -> Outcome:
    """`positions` are those that its parameters have in the other version."""
    file = entry.scope.file if isinstance(entry, Variable) else entry.file
    header = nodes.Node(entry.node.start, entry.node.start)
    run = Executor(
        subject, aim, Site(file, header, None, None), State(BLANK if isinstance(entry, Contract) else start, start)
    )
    run.frame = Frame(entry if isinstance(entry, Contract) else entry.scope, None, None)
    result = Local("", BYTES)
    ends: list[State] = []

    def whole() -> None:
        with suppress(PathEndedError):
            if isinstance(entry, Contract):
                run.halt(_deploy(run, entry))
            run.halt(_getter(run, entry) if isinstance(entry, Variable) else _function(run, entry, positions))
        for state, string in run.halts:
            state.locals = {result: Word(BYTES, string)}
            ends.append(state)
        raise PathEndedError

    try:
        with suppress(PathEndedError):
            run.until(ends, whole)
            run.outcome.final, run.outcome.result = run.state, word(run, run.state.locals[result]).term
    finally:
        budget.executed(run.steps)
    return run.outcome


def _arguments(run: Machine, callee: names.Callee, locations: Sequence[str], positions: Sequence[int]) -> list[Value]:
    values: list[Value] = []
    for at, (kind, location) in enumerate(zip(callee.parameters, locations, strict=True)):
        name, shown = f"argument {positions[at] if positions else at}", callee.names[at] or f"argument {at + 1}"
        if location == "storage":
            values.append(Ref(kind, Path(Region(Space.STORAGE, None), kind, name, shown), ()))
        elif kind.kind == "enum":  # the other version may have more members
            raw = symbol(name, (run.start,), 0, 255, Label(shown, "enum"))
            run.require(at_most(raw, number(kind.high)), "a value outside the enum")
            values.append(Word(kind, raw))
        else:
            name += f" {kind.detail} {location}" * (run.proves and kind.kind == "unknown")
            space = Space.CALLDATA if location == "calldata" else Space.MEMORY
            values.append(data.unknown(run, kind, name, (run.start,), shown, space))
    plain = [
        (name or f"argument {at + 1}", value)
        for at, (name, value) in enumerate(zip(callee.names, values, strict=True))
        if locations[at] != "storage" and callee.parameters[at].kind != "function"
    ]
    run.outcome.parameters = abi.flattened(run, [name for name, _ in plain], [value for _, value in plain])
    return values


def _take_payment(run: Machine, is_payable: bool) -> None:
    paid = symbol("msg.value", label=Label("msg.value", usual=0))
    if is_payable:
        run.paid = paid
    else:
        run.require(equal(paid, ZERO), "it is not payable")


def _function(run: Machine, function: Function, positions: Sequence[int]) -> Term:
    node, callee = function.node, names.callee_of(run, function)
    run.visit(nodes.Node(node.start, node.body_start))
    _take_payment(run, node.mutability == "payable" or not function.is_entry)
    if node.kind == "modifier":
        run.stop(f"the modifier {node.name}, which code that is not on disk may use")
    if node.kind == "fallback" and node.parameters:
        values: list[Value] = [data.new_bytes(run, run.calldata(), BYTES, Space.CALLDATA)]
    else:
        values = _arguments(run, callee, [each.location for each in node.parameters], positions)
    if not function.is_entry:
        run.state.answer = unknown_text("the last answer", ())
    if node.kind == "receive":
        run.calldata = lambda: EMPTY
    elif node.kind == "function" and function.is_entry and not run.proves:
        given = [data.copied(run, each, each.type) if isinstance(each, Ref) else each for each in values]
        run.calldata = cache(partial(messages.call_data, run, callee, given))
    if run.proves and run.subject.reach.is_model(function.scope):
        found = run.invoke(function, values)
        results = (
            [each for each in expressions.unpacked(run, found, len(node.returns)) if each]
            if len(node.returns) != 1
            else [found]
        )
    else:
        results = functions.entered(run, function, values)
    if node.kind == "fallback":
        return data.content(run, results[0]) if results else EMPTY
    labels = [
        each.name or ("the result" if len(results) == 1 else f"result {at + 1}") for at, each in enumerate(node.returns)
    ]
    if function.is_entry:
        return _returned(run, labels, results)
    if any(isinstance(each, Ref) and each.space is Space.STORAGE for each in results):
        run.stop("a pointer to storage that is returned")
    run.outcome.depends_on_aliases = _depends_on_aliases(run, values, results)
    lent = [(name, each) for name, each in zip(callee.names, values, strict=True) if _is_in(Space.MEMORY, each)]
    left = _returned(run, [*labels, *(name for name, _ in lent)], [*results, *(value for _, value in lent)])
    # Unlike assembly that ends the whole call. Its caller can also ask what the last call returned.
    return join((text(b"returns"), as_bytes(hashed("keccak256", run.state.answer)), left)) if run.proves else left


def _is_in(space: Space, value: Value) -> bool:
    return any(isinstance(each, Ref) and each.space is space for _, each in options(value))


def _depends_on_aliases(run: Machine, arguments: Sequence[Value], results: Sequence[Value]) -> bool:
    """Its arguments were taken to be apart from all else, and its results are compared by content."""
    written = {history.path.region for history in run.state.cells.values()}
    stored = [
        each for each in (*arguments, *run.variables.values()) if isinstance(each, Ref) and each.space is Space.STORAGE
    ]
    pointers = [each for each in stored if each in arguments]
    if run.writes_storage and any(
        a is not b and (a.type.holds(b.type) or b.type.holds(a.type)) for a in pointers for b in stored
    ):
        return True
    lent = [each for each in arguments if isinstance(each, Ref) and each.space is Space.MEMORY]
    made = [each for each in results if _is_in(Space.MEMORY, each)]
    if any(each.path.region in written for each in lent) and (len(lent) > 1 or not lent[0].type.is_flat):
        return True
    shares = [ref.path.region for each in made for ref in data.regions_in(run, each)]
    is_nested = any(not data.type_of(run, each).is_flat for each in made)
    return is_nested or len(set(shares)) < len(shares) or any(each.path.region in shares for each in lent)


def _returned(run: Machine, labels: Sequence[str], results: Sequence[Value]) -> Term:
    run.outcome.results = abi.flattened(run, labels, results)
    return abi.encoded(run, results)


def _getter(run: Machine, variable: Variable) -> Term:
    callee = names.getter_of(run, variable)
    run.visit(variable.node)
    _take_payment(run, False)
    value = state_variable(run, variable)
    for key in _arguments(run, callee, ["memory"] * len(callee.parameters), ()):
        assert isinstance(value, Ref)
        kind: Type = value.type
        is_text = kind.kind == "mapping" and kind.parts[0].kind == "bytes"
        term = hashed("keccak256", data.content(run, key)) if is_text else term_as(run, key, data.type_of(run, key))
        if kind.kind == "array":
            run.require(less(term, data.length(run, value)), "an index out of range")
        value = value.part(ITEM, term)
    if isinstance(value, Ref) and value.type.kind == "struct":
        kept = [
            (at, field) for at, field in enumerate(value.type.fields) if field.type.kind not in ("mapping", "array")
        ]
        return _returned(run, [field.name for _, field in kept], [abi.part(run, value, at) for at, _ in kept])
    is_place = isinstance(value, Ref) and variable.node.mutability != "constant"
    return _returned(
        run, ["the result"], [data.load(run.state, value) if isinstance(value, Ref) and is_place else value]
    )


def _deploy(run: Machine, contract: Contract) -> Term:
    """As the default pipeline does: every initial value, then the bases' arguments, then the constructors."""
    own, bases = contract.constructor, lineage(contract)
    _take_payment(run, bool(own and own.node.mutability == "payable"))
    given: dict[object, list[Value]] = {}
    if own:
        given[contract] = _arguments(run, names.callee_of(run, own), ["memory"] * len(own.node.parameters), ())
    for base in reversed(contract.order):
        for variable in base.variables:
            if variable.node.value and variable.node.mutability != "constant":
                with run.inside(Frame(base, None, None)):
                    run.visit(variable.node)
                    store(run, state_variable(run, variable), run.evaluate(variable.node.value))
    frames: dict[Contract, Frame] = {}
    names_in_order = {base if isinstance(base, str) else base.name: at for at, base in enumerate(bases)}
    for base in contract.order:
        constructor = base.constructor
        frames[base] = frame = Frame(base, constructor, None)
        with run.inside(frame):
            if constructor:
                callee = names.callee_of(run, constructor)
                if len(given.get(base, ())) != len(callee.parameters):  # an abstract contract leaves them to its heir
                    pairs = zip(callee.names, callee.parameters, strict=True)
                    given[base] = [
                        data.unknown(run, kind, f"{run.subject.earlier_name(base.name)} {at}", (run.start,), name)
                        for at, (name, kind) in enumerate(pairs)
                    ]
                run.visit(nodes.Node(constructor.node.start, constructor.node.body_start))
                functions.bind(run, constructor.node.parameters, given.get(base, ()))
            calls = (*base.node.bases, *(constructor.node.modifiers if constructor else ()))
            for call in sorted(calls, key=lambda each: names_in_order.get(each.path[-1], 0)):
                found = base.follow(call.path)
                if call.arguments and (isinstance(found, Contract) or call.path[-1] in bases):
                    run.visit(call)
                    given[found or call.path[-1]] = [run.evaluate(argument) for argument in call.arguments]
    for each in reversed(bases):
        if isinstance(each, str) or (run.proves and run.subject.reach.is_model(each) and each.node.kind == "contract"):
            name = each if isinstance(each, str) else each.name
            key = f"constructor {run.unread_name(name)}"
            code = unread.Unknown(
                key,
                f"{name}'s constructor",
                f"{name} is not on disk",
                unread.Reaches.WRITES,
                changes_memory=False,
                gives_nothing=True,
            )
            values = given.get(each, [])
            unread.call(run, code, [f"argument {at + 1}" for at in range(len(values))], values, [])
        elif each.constructor and each.constructor.has_body:
            functions.with_modifiers(run, frames[each], each.constructor.node.modifiers)
    return EMPTY
