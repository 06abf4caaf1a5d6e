"""Inline assembly. Words and fixed slots are followed exactly; a block that needs more is an unknown function."""

from functools import partial

from sentry.changes.behaviour.executor import abi, data, expressions, messages, surroundings, unread
from sentry.changes.behaviour.executor.conversions import term_as, word
from sentry.changes.behaviour.executor.machine import Frame, Machine
from sentry.changes.behaviour.executor.opcodes import ON_WORDS, unsigned
from sentry.changes.behaviour.executor.scratch import Scratch, from_stack
from sentry.changes.behaviour.executor.state import Local
from sentry.changes.behaviour.executor.types import ADDRESS, BYTES, BYTES32, UINT
from sentry.changes.behaviour.executor.values import NOTHING, Ref, Space, Value, Word
from sentry.changes.behaviour.terms.integers import add, wrap
from sentry.changes.behaviour.terms.logic import at_most, choice, less
from sentry.changes.behaviour.terms.strings import EMPTY, hashed, part_of, size, value_of
from sentry.changes.behaviour.terms.term import ZERO, Term, number, record
from sentry.solidity.program.symbols import Variable
from sentry.solidity.syntax import nodes
from sentry.solidity.syntax.code import tokens_of
from sentry.solidity.syntax.literals import number_value

_SURROUNDINGS = {
    "caller": "msg.sender",
    "callvalue": "msg.value",
    "address": "this",
    "origin": "tx.origin",
    "gasprice": "tx.gasprice",
    "gas": "msg.gas",
}
_CALLS = ("call", "callcode", "delegatecall", "staticcall")
_WRITING = {*_CALLS[:3], "sstore", "tstore", "create", "create2", "selfdestruct", *(f"log{n}" for n in range(5))}
_READING = {"sload", "tload", "staticcall", "balance", "selfbalance", "extcodesize", "extcodehash", "extcodecopy"}
_STORING = {"mstore", "mstore8", "mcopy", "calldatacopy", "returndatacopy", "codecopy", "extcodecopy", *_CALLS}
_HALTING = {"return", "stop", "selfdestruct"}
_DEEPEST = 12


def block(run: Machine, node: nodes.Assembly) -> None:
    run.attempt(_Block(run, node).exactly, partial(_as_unknown, run, node))


class _Block:
    def __init__(self, run: Machine, node: nodes.Assembly) -> None:
        self.run, self.node, self.scratch = run, node, Scratch(run)
        self.functions = {function.name: function for function in node.functions}
        self.depth = 0

    def exactly(self) -> None:
        """A variable of a narrow type holds a whole word here, and is cleaned when Solidity reads it again."""
        run, frame = self.run, self.run.frame
        outer = (frame.local(name) for name in dict.fromkeys(tokens_of(frame.scope.file.text, self.node)))
        words = {each: value for each in outer if each and isinstance(value := run.state.locals.get(each), Word)}
        if len(self.functions) < len(self.node.functions):
            run.stop("two functions of one name in assembly")
        frame.yul = self.evaluate
        try:
            with frame.block() as raw:
                for local, value in words.items():
                    if local.type.kind != "unknown":
                        raw[local.name] = Local(local.name, UINT)
                        run.state.locals[raw[local.name]] = Word(UINT, unsigned(abi.as_word(value)))
                given = {local: run.state.locals[local] for local in raw.values()}
                if _only_reverts(self.node, frame):
                    run.visit(self.node)
                    run.revert()
                run.execute(self.node.body)
        finally:
            frame.yul = None
        for local in words:
            if (twin := raw.get(local.name)) and (now := run.state.locals.pop(twin)) != given[twin]:
                run.state.locals[local] = from_stack(local.type, word(run, now).term)

    def evaluate(self, node: nodes.Expression) -> Value:
        run = self.run
        run.step()
        match node:
            case nodes.Number(value=int(value)):
                return Word(UINT, number(value))
            case nodes.Boolean():
                return Word(UINT, number(int(node.value)))
            case nodes.String():
                return Word(UINT, term_as(run, expressions.string(run, node), BYTES32))
            case nodes.YulCall():
                return self._call(node)
            case nodes.Assignment(target=nodes.Tuple(items=items)):
                for item, each in zip(
                    items, expressions.unpacked(run, self.evaluate(node.value), len(items)), strict=True
                ):
                    self._assign(item, each)
                return NOTHING
            case nodes.Assignment():
                self._assign(node.target, self.evaluate(node.value))
                return NOTHING
            case nodes.Identifier():
                return Word(UINT, self._named(node.name))
            case nodes.Member(base=nodes.Identifier(name=name), name="offset" | "length") if local := run.frame.local(
                name
            ):
                if isinstance(ref := expressions.read(run, local), Ref) and ref.space is Space.CALLDATA:
                    return Word(UINT, data.length(run, ref) if node.name == "length" else self.scratch.address_of(ref))
        run.stop(f"{run.code(node)} in assembly")

    def _named(self, name: str) -> Term:
        run = self.run
        found = run.frame.local(name) or run.frame.scope.lookup(name)
        value = expressions.read(run, found) if isinstance(found, Local) else None
        if isinstance(found, Variable) and found.node.mutability == "constant":
            value = surroundings.state_variable(run, found)
        if isinstance(value, Word) and value.type.kind != "unknown":
            return unsigned(abi.as_word(value))
        if not isinstance(value, Ref) or value.space is not Space.MEMORY:
            run.stop(f"{name} in assembly")
        return self.scratch.address_of(value)

    def _assign(self, target: nodes.Expression | None, value: Value | None) -> None:
        run = self.run
        match target:
            case nodes.Identifier(name=name) if (local := run.frame.local(name)) and local.type is UINT and value:
                expressions.assign(run, local, value)
                return
            case nodes.Member(base=nodes.Identifier(name=name), name="slot") if (
                local := run.frame.local(name)
            ) and value:
                run.state.locals[local] = surroundings.at_slot(run, term_as(run, value), local.type)
                return
        run.stop("assembly that sets a pointer")

    def _call(self, node: nodes.YulCall) -> Value:
        run, name, arguments = self.run, node.name, node.arguments
        if name in ("revert", "invalid"):
            run.revert()
        gives_all = name in _CALLS and isinstance(first := arguments[0], nodes.YulCall) and first.name == "gas"
        terms = [term_as(run, self.evaluate(each)) for each in reversed(arguments[gives_all:])][::-1]
        if name in self.functions:
            return self._function(self.functions[name], terms)
        if operation := ON_WORDS.get(name):
            return Word(UINT, operation(*terms))
        if not terms and (known := surroundings.surrounding(run, _SURROUNDINGS.get(name, f"block.{name}"))):
            return Word(UINT, word(run, known).term)
        if name in _CALLS:
            return Word(UINT, self._message(name, *([messages.ALL_GAS] if gives_all else []), *terms))
        result = self._other(name, terms)
        return NOTHING if result is None else Word(UINT, result)

    def _other(self, name: str, terms: list[Term]) -> Term | None:
        run, scratch = self.run, self.scratch
        match name, terms:
            case "pop", _:
                pass
            case (("sload" | "tload"), [slot]):
                place = surroundings.at_slot(run, slot, UINT, "storage" if name[0] == "s" else "transient")
                return unsigned(run.state.term(place.path, place.keys))
            case (("sstore" | "tstore"), [slot, value]):
                place = surroundings.at_slot(run, slot, UINT, "storage" if name[0] == "s" else "transient")
                data.put(run, place, Word(UINT, value))
            case "extcodesize", [account]:
                return size(surroundings.code_of(run, _account(account)))
            case (("balance" | "selfbalance" | "extcodehash"), _):
                account = _account(terms[0]) if terms else surroundings.this()
                known = surroundings.of_account(run, "codehash" if name == "extcodehash" else "balance", account)
                return known and word(run, known).term
            case "returndatasize", []:
                return size(run.state.answer)
            case "calldatasize", []:
                return size(run.calldata())
            case "calldataload", [start]:
                return (
                    scratch.load(start)
                    if scratch.is_calldata(start)
                    else value_of(part_of(run.calldata(), start, number(32)))
                )
            case "stop", []:
                run.halt(EMPTY)
            case "return", [start, length]:
                run.halt(scratch.read(start, length))
            case "selfdestruct", [heir]:
                messages.self_destruct(run, _account(heir))
            case "mload", [address]:
                return scratch.load(address)
            case "mstore", [address, value]:
                scratch.store(address, value)
            case "keccak256", [start, length]:
                return hashed("keccak256", scratch.read(start, length))
            case "mcopy", [address, start, length]:
                scratch.write(address, scratch.read(start, length))
            case "calldatacopy", [address, start, length]:
                is_part = scratch.is_calldata(start)
                scratch.write(
                    address, scratch.read(start, length) if is_part else part_of(run.calldata(), start, length)
                )
            case "returndatacopy", [address, start, length]:
                run.require(at_most(add(start, length), size(run.state.answer)), "too little data")
                scratch.write(address, part_of(run.state.answer, start, length))
            case (("log0" | "log1" | "log2" | "log3" | "log4"), [start, length, *topics]):
                logged = scratch.read(start, length)
                shown = (
                    *((f"topic {at}", Word(BYTES32, each)) for at, each in enumerate(topics)),
                    ("data", Word(BYTES, logged)),
                )
                messages.log(run, name, record("event", *topics, logged), shown)
            case _:
                run.stop(f"{name} in assembly")
        return None

    def _message(self, how: str, gas: Term, target: Term, *rest: Term) -> Term:
        run = self.run
        paid, start, length, out, room = rest if len(rest) == 5 else (ZERO, *rest)
        sent = self.scratch.read(start, length)
        shown = (("data", Word(BYTES, sent)),) if sent is not EMPTY else ()
        succeeds, answer = messages.exchange(run, how, _account(target), paid, gas, sent, how, "the target", shown)
        if room is not ZERO:  # what does not come back stays as it was
            filled = at_most(room, size(answer))
            run.stop_unless(choice(filled, filled, less(size(answer), number(1))), "a short answer")
            self.scratch.write(out, choice(filled, part_of(answer, ZERO, room), self.scratch.read(out, room)))
        return succeeds

    def _function(self, function: nodes.Function, terms: list[Term]) -> Value:
        run = self.run
        if self.depth > _DEEPEST or function.body is None:
            run.stop("recursion in assembly")
        frame = Frame(run.frame.scope, run.frame.function, run.frame.caller)
        frame.yul = self.evaluate
        values = [*terms, *[ZERO] * len(function.returns)]
        for variable, term in zip((*function.parameters, *function.returns), values, strict=True):
            local = frame.names[0][variable.name] = Local(variable.name, UINT)
            run.state.locals[local] = Word(UINT, term)
        self.depth += 1
        try:
            with run.inside(frame):
                run.until(frame.returns, partial(run.execute, function.body))
        finally:
            self.depth -= 1
        results = {name: run.state.locals.pop(local) for name, local in frame.names[0].items()}
        return unread.as_value([results[each.name] for each in function.returns])


def _account(term: Term) -> Term:
    return wrap(term, 0, ADDRESS.high)


def _only_reverts(node: nodes.Assembly, frame: Frame) -> bool:
    """It builds an error's data, which is not compared."""
    match node.body.statements[-1:]:
        case [nodes.ExpressionStatement(expression=nodes.YulCall(name="revert"))]:
            return _HALTING.isdisjoint(tokens_of(frame.scope.file.text, node))
    return False


def _in_decimal(token: str) -> str:
    value = number_value(token) if token.startswith("0x") else None
    return token if value is None else str(value)


def _as_unknown(run: Machine, node: nodes.Assembly, reason: str) -> None:
    """Its key is its text, with the variables that it names by position, so that a rename leaves it as it is."""
    frame = run.frame
    run.visit(node)
    tokens = tokens_of(frame.scope.file.text, node)
    inputs: dict[str, Value] = {}
    assigned: dict[Local, None] = {}
    for at, token in enumerate(tokens):
        name = token.removesuffix("_slot").removesuffix("_offset") if run.version < (0, 7) else token
        found = None if tokens[at - 1] == "." else frame.local(name) or frame.scope.lookup(name)
        if isinstance(found, Local):
            rest = next(t for t in tokens[at + 1 :] if not (t.isidentifier() or t in ",."))
            inputs[name] = expressions.read(run, found)
            if rest == ":":
                assigned[found] = None
        elif isinstance(found, Variable):
            inputs[name] = surroundings.state_variable(run, found)
    if any(local.location == "storage" or local.type.kind == "function" for local in assigned):
        run.stop(reason)
    position = {name: f"${at}" for at, name in enumerate(inputs)}
    words = set(tokens)
    reaches = unread.Reaches(2 if words & _WRITING else bool(words & _READING))
    layout = run.subject.reach.layout * bool(reaches or "slot" in words)
    code = unread.Unknown(
        " ".join(position.get(token) or _in_decimal(token) for token in tokens[tokens.index("{") :]) + layout,
        f"the assembly in {frame.function.name if frame.function else 'it'}()",
        reason,
        reaches,
        is_on_disk=True,
        changes_memory=bool(words & _STORING),
        uses_addresses=bool(words & _STORING or words & {"mload", "keccak256"}),
        may_halt=bool(words & _HALTING),
        needs_last_answer=not words.isdisjoint(("returndatasize", "returndatacopy")),
        reverts=bool(words & {"revert", "invalid", "returndatacopy", "for"}) or reaches is not unread.Reaches.NOTHING,
        gives_nothing=not assigned,
    )
    results = unread.call(run, code, list(inputs), list(inputs.values()), [local.type for local in assigned])
    run.state.locals.update(zip(assigned, results, strict=True))
    run.frame.assignments += bool(assigned)
