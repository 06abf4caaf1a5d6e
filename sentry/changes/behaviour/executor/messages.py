"""Calls to other accounts, deployments and events."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from sentry.changes.behaviour.executor import abi, data, unread
from sentry.changes.behaviour.executor.conversions import coerced, term_as
from sentry.changes.behaviour.executor.machine import Machine
from sentry.changes.behaviour.executor.names import Callee
from sentry.changes.behaviour.executor.outcome import Event, Message, Shown
from sentry.changes.behaviour.executor.surroundings import code_of, this
from sentry.changes.behaviour.executor.types import ADDRESS, BOOL, BYTES, BYTES32, Type
from sentry.changes.behaviour.executor.values import NOTHING, Several, Value, Word
from sentry.changes.behaviour.terms.logic import is_set
from sentry.changes.behaviour.terms.strings import EMPTY, as_bytes, hashed, join, size, unknown_text
from sentry.changes.behaviour.terms.term import ZERO, Label, Term, number, record, symbol
from sentry.solidity.program.symbols import Contract

Options = Mapping[str, Value]
ALL_GAS = number(-1)
_STIPEND = number(-2)  # unlike `gas: 2300`, to which a payment adds as much again


class Sent(NamedTuple):
    """A call whose failure is still to be passed on, or caught."""

    succeeds: Term
    failure: str
    results: Callable[[], Value]


def exchange(
    run: Machine, how: str, target: Term, paid: Term, gas: Term, sent: Term, name: str, callee: str, shown: Shown = ()
) -> tuple[Term, Term]:
    """Whether the call succeeds, and what it returns."""
    is_in_our_name = how in ("delegatecall", "callcode") and run.proves
    identity = record(how + run.subject.reach.layout * is_in_our_name, target, paid, gas, sent)
    if target is this():
        run.assume(f"this.{name}", f"this.{name}()", "a call of the contract itself")
    if how == "staticcall":
        identity = record("read", identity, *unread.seen(run))
    else:
        before = run.state.copy()
        identity = unread.send(
            run, Message(before.guard, run.site, name, callee, identity, target, paid, shown, before)
        )
    text = f"{callee}.{name}()".replace("{", "{{").replace("}", "}}")
    run.state.answer = unknown_text("answer", (identity,), Label(text))
    return symbol("succeeds", (identity,), 0, 1, Label(f"{text} succeeds", "bool", 1)), run.state.answer


def _paid_and_gas(run: Machine, options: Options) -> tuple[Term, Term]:
    paid = term_as(run, options["value"]) if "value" in options else ZERO
    return paid, term_as(run, options["gas"]) if "gas" in options else ALL_GAS


def _arguments(run: Machine, callee: Callee, values: Sequence[Value]) -> list[Value]:
    return [coerced(run, value, kind, "any") for value, kind in zip(values, callee.parameters, strict=True)]


def call_data(run: Machine, callee: Callee, values: Sequence[Value]) -> Term:
    selector = as_bytes(abi.selector(callee.name, callee.parameters), 4)
    return join((selector, abi.encoded(run, _arguments(run, callee, values))))


def shown_arguments(run: Machine, callee: Callee, values: Sequence[Value]) -> Shown:
    names = [name or f"argument {at + 1}" for at, name in enumerate(callee.names)]
    return abi.flattened(run, names, _arguments(run, callee, values))


def typed_call(
    run: Machine, target: Term, text: str, callee: Callee, values: Sequence[Value], options: Options
) -> Sent:
    if not (callee.results and run.proves) or run.version < (0, 8):  # else the decoder finds that nothing came back
        run.require(is_set(size(code_of(run, target))), f"{text} has no code")
    how = "staticcall" if callee.is_view and run.version >= (0, 5) else "call"
    sent, shown = call_data(run, callee, values), () if how == "staticcall" else shown_arguments(run, callee, values)
    succeeds, answer = exchange(run, how, target, *_paid_and_gas(run, options), sent, callee.name, text, shown)

    def results() -> Value:
        if not callee.results:
            return NOTHING
        return unread.as_value(abi.decoded(run, answer, callee.results, f"{text}.{callee.name}()"))

    return Sent(succeeds, f"{text}.{callee.name}() reverts", results)


def address_call(run: Machine, target: Term, text: str, name: str, values: Sequence[Value], options: Options) -> Value:
    if name in ("transfer", "send"):
        succeeds, _ = exchange(run, "call", target, term_as(run, values[0]), _STIPEND, EMPTY, name, text)
        if name == "send":
            return Word(BOOL, succeeds)
        run.require(succeeds, f"{text} refuses the payment")
        return NOTHING
    is_old = run.version < (0, 5)
    if len(values) > 1:
        run.stop("a low-level call with several arguments")
    sent = data.content(run, values[0]) if values else EMPTY
    shown = (("data", Word(BYTES, sent)),) if sent is not EMPTY else ()
    succeeds, answer = exchange(run, name, target, *_paid_and_gas(run, options), sent, name, text, shown)
    return Word(BOOL, succeeds) if is_old else Several((Word(BOOL, succeeds), data.new_bytes(run, answer)))


def create(run: Machine, kind: Type, callee: Callee, values: Sequence[Value], options: Options) -> Sent:
    """The new contract's code is judged where it is written, so here it is only a name."""
    salt = [term_as(run, options["salt"], BYTES32)] if "salt" in options else []
    paid, arguments = _paid_and_gas(run, options)[0], abi.encoded(run, _arguments(run, callee, values))
    which = (
        run.subject.identity(kind.definition) if isinstance(kind.definition, Contract) else run.unread_name(kind.name)
    )
    identity = record(f"create {which}", paid, arguments, *salt)
    before, shown = run.state.copy(), shown_arguments(run, callee, values)
    name = f"new {kind.name}"
    after = unread.send(run, Message(before.guard, run.site, name, "", identity, None, paid, shown, before))
    run.state.answer = unknown_text("answer", (after,))
    succeeds = symbol("succeeds", (after,), 0, 1, Label(f"{name} succeeds", "bool", 1))
    made = Word(kind, symbol("created", (after,), 1, ADDRESS.high, Label(name, "address")))
    return Sent(succeeds, f"{name} reverts", lambda: made)


def emit(run: Machine, event: Callee, values: Sequence[Value]) -> None:
    topics = [] if event.is_anonymous else [abi.topic(event.name, event.parameters)]
    plain = []
    for value, kind, is_indexed in zip(_arguments(run, event, values), event.parameters, event.indexed, strict=True):
        if not is_indexed:
            plain.append(value)
        elif isinstance(value, Word):
            topics.append(abi.as_word(value))
        elif kind.kind == "bytes":
            topics.append(hashed("keccak256", data.content(run, value)))
        else:
            topics.append(symbol("topic of", (abi.encoded(run, [value]),)))
    log(run, event.name, record("event", *topics, abi.encoded(run, plain)), shown_arguments(run, event, values))


def log(run: Machine, name: str, identity: Term, shown: Shown) -> None:
    run.outcome.effects.append(Event(run.state.guard, run.site, name, identity, shown))
    run.state.log = record("log", run.state.log, identity)


def self_destruct(run: Machine, heir: Term) -> None:
    before = run.state.copy()
    shown = (("heir", Word(ADDRESS, heir)),)
    unread.send(
        run, Message(before.guard, run.site, "selfdestruct", "", record("end", heir), None, None, shown, before)
    )
    run.halt(EMPTY)
