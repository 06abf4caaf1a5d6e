"""Code that is not run: it is one unknown function of its inputs, the same in both versions if the code is."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from sentry.changes.behaviour.executor import abi, data
from sentry.changes.behaviour.executor.conversions import concrete
from sentry.changes.behaviour.executor.machine import Aim, Machine
from sentry.changes.behaviour.executor.outcome import Message
from sentry.changes.behaviour.executor.types import UINT, Type
from sentry.changes.behaviour.executor.values import Either, Lost, Ref, Routine, Several, Space, Value, Word, options
from sentry.changes.behaviour.terms.logic import choice
from sentry.changes.behaviour.terms.strings import unknown_text
from sentry.changes.behaviour.terms.term import Label, Term, number, record, symbol


class Reaches(IntEnum):
    NOTHING = 0
    READS = 1
    WRITES = 2


class Unknown(NamedTuple):
    key: str
    name: str  # for a reader
    reason: str
    reaches: Reaches
    is_on_disk: bool = False
    changes_memory: bool = True
    uses_addresses: bool = False  # assembly, which can reach memory that it was not given
    may_halt: bool = False
    needs_last_answer: bool = False
    reverts: bool = True
    gives_nothing: bool = False  # so it is there for what it does


def seen(run: Machine) -> tuple[Term, ...]:
    """What other code can read. An example takes it to answer alike whatever our storage holds."""
    return (run.state.world, run.state.storage()) if run.proves else (run.state.world,)


def send(run: Machine, message: Message) -> Term:
    """Whoever is called may call back, so storage is part of the call, and is unknown after it."""
    state = run.state
    run.outcome.effects.append(message)
    run.changes += 1
    state.world = record("after", message.identity, *seen(run))
    state.log = record("call", state.log, state.world)
    if run.aim in (Aim.PROOF, Aim.REENTRY):
        state.forget_storage(state.world)
    return state.world


def call(
    run: Machine, code: Unknown, names: Sequence[str], inputs: Sequence[Value], outputs: Sequence[Type]
) -> list[Value]:
    inputs = [concrete(run, each) for each in inputs]
    memory = [ref for each in inputs for ref in data.regions_in(run, each)]
    regions = [ref.path.region for ref in memory]
    sharing = [number(regions.index(region)) for region in regions] if code.changes_memory and run.proves else []
    extra = [run.state.answer] if code.needs_last_answer else []
    is_raw = code.uses_addresses and run.proves
    extra += [run.state.log] if is_raw else []  # which holds each earlier write through an address
    identity = record(code.key, *[_digest(run, each) for each in inputs], *sharing, *extra)
    run.assume(code.key, code.name, code.reason)
    before = run.state.copy()
    if code.reaches is Reaches.WRITES and (run.proves or code.gives_nothing or code.is_on_disk):
        words = [each for each in zip(names, inputs, strict=True) if not _is_pointer(each[1])]
        shown = abi.flattened(run, [name for name, _ in words], [value for _, value in words])
        identity = send(run, Message(before.guard, run.site, code.name, "", identity, None, None, shown, before, True))
    elif code.reaches:
        identity = record("read", identity, *seen(run))
    if is_raw and code.changes_memory:
        run.state.log = record("memory", run.state.log, identity)
    if code.reaches and code.reverts and run.proves:
        run.state.answer = unknown_text("answer after", (identity,))
    name = code.name.replace("{", "{{").replace("}", "}}")
    if code.reverts:
        run.require(symbol("passes", (identity,), 0, 1, Label(f"{name} passes", "bool", 1)), f"{code.name} reverts")
    if code.may_halt:
        halts = symbol("halts", (identity,), 0, 1, Label(f"{name} ends the call", "bool", 0))
        run.branch(halts, lambda: run.halt(unknown_text("halts with", (identity,), Label(name))), lambda: None)
    if code.changes_memory and run.proves:
        _scramble(run, inputs, identity)
    shown_as = [code.name if len(outputs) == 1 else f"{code.name}[{at}]" for at in range(len(outputs))]
    results = [data.unknown(run, kind, f"result {at}", (identity,), shown_as[at]) for at, kind in enumerate(outputs)]
    if run.proves and memory:  # a result may be one of the arguments, or its address
        made = [ref.path.region for each in results for ref in data.regions_in(run, each)]
        gives_address = code.is_on_disk and any(kind is UINT for kind in outputs)
        for region in (*made, *regions) if made or gives_address else ():
            region.is_frozen = True
    return results


def as_value(results: Sequence[Value]) -> Value:
    return results[0] if len(results) == 1 else Several(tuple(results))


def _is_pointer(value: Value) -> bool:
    return any(
        isinstance(each, Routine) or (isinstance(each, Ref) and each.space is Space.STORAGE)
        for _, each in options(value)
    )


def _digest(run: Machine, value: Value) -> Term:
    if isinstance(value, Either):
        return choice(value.condition, _digest(run, value.then), _digest(run, value.otherwise))
    if isinstance(value, Word):
        return record(value.type.abi_name(), value.term)
    if isinstance(value, Routine):
        return record(run.subject.reach.key(value.function))
    if isinstance(value, Ref) and value.space is Space.STORAGE:
        return record(f"pointer {value.path.name}", *value.keys)
    if isinstance(value, Ref):
        space = value.space.value if run.proves else ""  # it may matter to the code, and is no difference to show
        return record(f"{space} {value.type.abi_name()}", abi.encoded(run, [value]))
    run.stop(value.reason if isinstance(value, Lost) else "a tuple that is passed on")


def _scramble(run: Machine, inputs: Sequence[Value], identity: Term) -> None:
    """The code may have written to what it was given."""
    for position, value in enumerate(inputs):
        for when, ref in options(value):
            if isinstance(ref, Ref) and ref.space is Space.MEMORY:
                if not ref.type.is_flat:
                    run.stop("nested memory that is passed to code which is not read")
                was_frozen, ref.path.region.is_frozen = ref.path.region.is_frozen, False
                if was_frozen and ref.type.kind != "bytes":
                    run.stop("a write to memory that may have another name")
                data.overwrite(run, ref, data.unknown(run, ref.type, f"left {position}", (identity,), ""), when)
                ref.path.region.is_frozen = was_frozen
