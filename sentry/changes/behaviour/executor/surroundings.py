"""State variables, and what a call knows of its transaction, its block and other accounts."""

from functools import cache, partial

from sentry.changes.behaviour.executor import data
from sentry.changes.behaviour.executor.conversions import coerced
from sentry.changes.behaviour.executor.machine import Aim, Frame, Machine
from sentry.changes.behaviour.executor.state import Keys, unknown_leaf, zero_leaf
from sentry.changes.behaviour.executor.types import ADDRESS, BYTES, BYTES4, BYTES32, UINT, Type
from sentry.changes.behaviour.executor.values import Path, Ref, Region, Space, Value, Word
from sentry.changes.behaviour.terms.strings import part_of, size, unknown_text, value_of
from sentry.changes.behaviour.terms.term import ZERO, Label, Op, Term, number, symbol
from sentry.solidity.program.symbols import Contract, Variable

AT_A_SLOT = "at "  # starts the name of storage that no variable declares
_ACCOUNTS = ("msg.sender", "tx.origin", "block.coinbase", "this")
_NUMBERS = ("basefee", "blobbasefee", "chainid", "gaslimit", "number", "prevrandao", "timestamp")
_SYNONYMS = {"block.difficulty": "block.prevrandao", "now": "block.timestamp"}
_FAR = 2**64  # a fixed slot from here on is a hash, and meets no variable or mapping
_NEAR = 2**16  # slots that one struct can span
_DEEPEST_CONSTANT = 60


def surrounding(run: Machine, name: str) -> Value | None:
    name = _SYNONYMS.get(name, name)
    if name in _ACCOUNTS:
        scope = run.frame.scope
        kind = run.types.named(scope, "", scope) if name == "this" and isinstance(scope, Contract) else ADDRESS
        return Word(kind, symbol(name, (), 0, ADDRESS.high, Label(name, "address")))
    if name == "tx.gasprice" or name.removeprefix("block.") in _NUMBERS:
        return Word(UINT, symbol(name, label=Label(name)))
    if name == "msg.value":
        return Word(UINT, run.paid)
    if name == "msg.data":
        return data.new_bytes(run, run.calldata(), BYTES, Space.CALLDATA)
    if name == "msg.sig":
        return Word(BYTES4, value_of(part_of(run.calldata(), ZERO, number(4))))
    return gas_left(run) if name == "msg.gas" else None


def this() -> Term:
    return symbol("this", (), 0, ADDRESS.high, Label("this", "address"))


def gas_left(run: Machine) -> Word:
    run.gas_readings += 1
    return Word(UINT, symbol("gasleft", (number(run.gas_readings),), 0, 2**64 - 1, Label("gasleft()")))


def of_account(run: Machine, name: str, account: Term) -> Value | None:
    args = run.state.world, account
    if name == "balance":
        return Word(UINT, symbol(name, args, label=Label("{0}.balance", keys=1)))
    if name == "codehash":
        run.assume("codehash", "", "the hash of an account's code")
        return Word(BYTES32, symbol(name, args, label=Label("{0}.codehash", "fixed_bytes", keys=1)))
    return data.new_bytes(run, code_of(run, account)) if name == "code" else None


def code_of(run: Machine, account: Term) -> Term:
    code = unknown_text("code", (run.state.world, account), Label("{0}.code", keys=1))
    size(code).label = Label("{0}.code.length", "size", 32, 1)
    return code


def state_variable(run: Machine, variable: Variable) -> Value:
    """The value of a constant, and the place of any other."""
    if (known := run.variables.get(variable)) is not None:
        return known
    node, kind = variable.node, run.types.of(variable.node.type, variable.scope)
    if node.mutability == "constant":
        return _constant(run, variable, kind)
    region = Region(Space.STORAGE, None)
    if run.aim in (Aim.PROOF, Aim.REENTRY) and not run.is_deploying:
        region.is_fixed = cache(lambda: not run.subject.reach.may_change(variable, surely=not run.proves))
        region.start = run.start
    if node.mutability == "immutable":
        region = Region(Space.IMMUTABLE, zero_leaf if run.is_deploying else partial(_immutable, run.start))
    place = run.variables[variable] = Ref(
        kind, Path(region, kind, run.subject.storage_name(variable, with_kind=run.proves), node.name), ()
    )
    return place


def _immutable(start: Term, path: Path, keys: Keys) -> Term:
    return unknown_leaf(path.name, (start, *keys), path, path.text)


def _constant(run: Machine, variable: Variable, kind: Type) -> Value:
    if variable.node.value is None or run.depth > _DEEPEST_CONSTANT:
        run.stop(f"the constant {variable.name}")
    run.depth += 1
    visits = len(run.outcome.visits)
    try:
        with run.inside(Frame(variable.scope, None, run.site)):
            run.visit(variable.node)
            value = coerced(run, run.evaluate(variable.node.value), kind)
            run.note(value)
    finally:
        run.depth -= 1
    if isinstance(value, Word) and value.term.op is Op.NUMBER and len(run.outcome.visits) == visits:
        run.variables[variable] = value
    return value


def at_slot(run: Machine, slot: Term, kind: Type, name: str = "") -> Ref:
    """Storage that assembly names by its slot. Two views of it that may overlap are not followed."""
    view = name or kind.definition or kind.spelled()
    if slot.op is Op.NUMBER and slot.low >= _FAR:
        if any(
            abs(slot.low - other) < _NEAR and (seen != view or (other != slot.low and not name))
            for other, seen in run.views.items()
        ):
            run.stop("one slot that is used as two types")
        run.views[slot.low] = view
    elif run.proves or slot.op is Op.NUMBER:
        run.stop("storage at a slot that may be a variable's")
    else:
        run.assume("computed slot", "the storage that assembly picks", "a slot that is worked out in assembly")
    if not run.proves:  # the other version may see the same slot as another type
        run.assume(f"slot as {name or kind.spelled(run.subject.earlier_name)}", "")
    if (view, "slot") not in run.variables:
        shared = name or (
            "struct" if run.subject.reach.by_slot and kind.kind == "struct" else kind.spelled(run.subject.earlier_name)
        )
        path = Path(Region(Space.STORAGE, None), kind, AT_A_SLOT + shared, f"{name}[{{0}}]" if name else kind.name, 1)
        run.variables[view, "slot"] = Ref(kind, path, ())
    known = run.variables[view, "slot"]
    assert isinstance(known, Ref)
    return known._replace(keys=(slot,))
