"""What a function does for a caller who pays and proves nothing, and what shows that it was meant for fewer."""

from __future__ import annotations

from collections.abc import Iterator

from sentry.facts.conditions import facts
from sentry.facts.custody import is_router, trusts_caller
from sentry.facts.guards import CALLER, Access, access, guards, privileged_guard
from sentry.facts.initializers import required_unset, runs_once
from sentry.facts.locks import mutexes
from sentry.facts.origins import Writer, from_caller, given_in, is_input, payments_in, users_choose, writer_of
from sentry.facts.tokens import transfers
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Call, Check, Event, Read, Write
from sentry.flow.trace.lookup import grouped
from sentry.flow.trace.places import Place, loaded_from
from sentry.flow.trace.trace import Trace, bits, depended_on
from sentry.flow.trace.uses import calls_named, writes_over
from sentry.flow.trace.values import ARGUMENT, BALANCE, HASHED, NUMBER, RESULT, SIGNED, STORAGE, TIME, Value
from sentry.solidity.program.types import Type
from sentry.support.records import Record

_FEWEST_GUARDED = 3
_MOST_NEIGHBOURS = 8


class Sign(Record):
    """Something that the project does elsewhere."""

    what: str  # siblings, idle_guard, idle_owner, idle_account, own_record, guarded_record or one_caller
    witness: Event
    where: Trace


@remembered
def serves_stranger(trace: Trace) -> bool:
    """It never asks who the caller is, keeps no record of them, and takes nothing."""
    if payments_in(trace) or any(not transfer.is_outgoing for transfer in transfers(trace)):
        return False
    if any(write.place.is_transient and write.place.keys for write in trace.writes):
        return False  # a debt that the caller has to settle before the transaction ends
    own_record = any(read.place.is_callers for read in trace.reads) or any(w.place.is_callers for w in trace.writes)
    return not own_record and not trace.flows_to(CALLER, "effect") and not guards(trace) and not may_prove(trace)


@remembered
def may_prove(trace: Trace) -> bool:
    """It takes what looks like a proof or a signature, and only checks it, in a way that is not understood."""
    words = [given for given in trace.inputs if given.type.kind == "word"]
    proofs = bits(g for g in trace.inputs if g.name and (_holds_bytes(g.type) or (g in words and len(words) > 1)))
    hashed = (check for check in trace.requirements if check.deps & (HASHED | SIGNED) and check.condition.op != "!")
    return bool(proofs & (~trace.acted_on | depended_on(hashed)))


def _holds_bytes(declared: Type, depth: int = 3) -> bool:
    inner = [*declared.struct.fields.values()] if declared.struct else [declared.element] if declared.element else []
    if declared.kind == "bytes" or (declared.element and declared.element.kind == "word"):
        return declared.name != "string"
    return bool(depth) and any(_holds_bytes(each, depth - 1) for each in inner)


@remembered
def sign_of_privilege(trace: Trace) -> Sign | None:
    return _idle_guard(trace) or _guarded_siblings(trace) or _idle_account(trace) or _one_caller(trace)


def _idle_guard(trace: Trace) -> Sign | None:
    deployment = trace.deployment
    guarded = _guarded(deployment)
    # A base offers more guards than each of its heirs needs.
    idle = [m for m in deployment.unused_modifiers if not guarded or m.function.scope is trace.function.scope]
    for modifier in idle:
        if guard := privileged_guard(modifier):
            return Sign("idle_guard", guard, modifier)
    alone = not guarded and len(_obliging(deployment)) <= 1 and not transfers(trace)
    for inherited in deployment.transactions if alone else ():
        if inherited.function.file.is_dependency and (guard := privileged_guard(inherited)):
            return Sign("idle_owner", guard, inherited)
    return None


def _guarded_siblings(trace: Trace) -> Sign | None:
    """Of the functions that would do as they are told, most are guarded. For a bare setter one is enough,
    but not for a tally, which many contracts let anyone add to."""
    guarded = sorted(_guarded(trace.deployment), key=lambda other: other.function.scope is not trace.function.scope)
    others = sum(other is not trace for other in _obliging(trace.deployment))
    tallies = all(write.added and write.place.is_read_by(write.value.args[0]) for write in trace.writes)
    needed = _FEWEST_GUARDED * max(others, 1) if trace.actions or others or tallies else 1
    guard = privileged_guard(guarded[0]) if len(guarded) >= needed else None
    return Sign("siblings", guard, guarded[0]) if guard else None


def _idle_account(trace: Trace) -> Sign | None:
    """The contract is given an account that it then never pays, calls or compares with anything."""
    deployment = trace.deployment
    if trace.calls or any(other is not trace for other in _obliging(deployment)):
        return None
    for setter in (*deployment.construction, *deployment.transactions):
        for write in setter.writes:
            variable = write.place.variable
            named = (
                variable
                and variable.type.kind == "address"
                and not write.place.keys
                and from_caller(setter, write.value)
            )
            if named and variable and not variable.scope.file.is_dependency and _is_only_shown(deployment, write.place):
                return Sign("idle_account", write, setter)
    return None


def _is_only_shown(deployment: Deployment, place: Place) -> bool:
    return not any(
        read.bit & (t.tested | t.acted_on | t.returned | depended_on(t.calls)) and not writes_over(t, place)
        for t, read in deployment.reads_of(place)
    )


def sign_of_own_record(trace: Trace, write: Write) -> Sign | None:
    """Elsewhere, each account sets only its own entry of this variable."""
    others = [(t, w) for t, w in trace.deployment.writes_to(write.place) if t is not trace and w.place.is_callers]
    own = (Sign("own_record", w, t) for t, w in others if w.place.slot == write.place.slot and is_input(w.value))
    return next(own, None) if write.named_accounts and is_input(write.value) else None


def sign_of_guarded_record(trace: Trace, write: Write) -> Sign | None:
    """Every other function that changes entries of this variable first ties the caller to them."""
    if (
        not any(is_input(key) for key in write.place.keys)
        or trace.actions
        or trace.flows_to(TIME | NUMBER, "requirement")
    ):
        return None
    others = [(t, w) for t, w in trace.deployment.writes_to(write.place) if t.is_entry and not runs_once(t)]
    others = [(t, w) for t, w in others if t is not trace and not _shares_code(trace, w)]
    if not others or any(access(other, each) in (Access.ANYONE, Access.SIGNED) for other, each in others):
        return None
    other, guarded = others[0]
    return Sign("guarded_record", guarded, other)


@remembered
def _guarded(deployment: Deployment) -> list[Trace]:
    own = (t for t in deployment.transactions if not t.function.file.is_dependency and not runs_once(t))
    return [trace for trace in own if privileged_guard(trace)]


@remembered
def _obliging(deployment: Deployment) -> list[Trace]:
    """The functions that do on a stranger's terms what they are asked."""
    return [
        trace
        for trace in deployment.transactions
        if serves_stranger(trace) and not runs_once(trace)
        if any(dictated_writes(trace)) or any(_carries_terms(trace, call) for call in _fixed_calls(trace))
    ]


def _one_caller(trace: Trace) -> Sign | None:
    """A contract that this one knows calls it, and only after a guard or a payment that this function skips."""
    calls = [
        (entry, call)
        for neighbour in _neighbours(trace.deployment)
        for entry in neighbour.transactions
        for call in entry.among(calls_named(entry, trace.function.name), Call)
        if any(target.function is trace.function for target in neighbour.targets(call))
    ]
    if len({entry.deployment for entry, _ in calls}) != 1:
        return None
    earned = all(access(entry, call) > Access.ANYONE or payments_in(entry) for entry, call in calls)
    return Sign("one_caller", calls[0][1], calls[0][0]) if earned else None


@remembered
def _neighbours(deployment: Deployment) -> list[Deployment]:
    """The contracts that create this one, and those that its variables point to."""
    contract, program = deployment.contract, deployment.flow.program
    if not contract:
        return []
    declared = [variable.type.contract for base in contract.order for variable in base.variables]
    known = [
        *program.creators(contract),
        *(each for kind in declared if kind for each in program.implementations(kind)),
    ]
    return [deployment.other(other) for other in dict.fromkeys(known) if other is not contract][:_MOST_NEIGHBOURS]


def dictated_writes(trace: Trace) -> Iterator[Write]:
    """The writes that put a number, a flag or an address of the caller's choice in state that all share."""
    for write in trace.writes if serves_stranger(trace) else ():
        place = write.place
        if place.is_transient or place.slot in mutexes(trace) or is_new_record(trace, write):
            continue
        chosen = is_dictated(
            trace, write.value, naming=not place.keys or _lists_account(write) or _is_stored_as_given(trace, write)
        )
        if (chosen or _switches_entry(trace, write) or _throws_switch(trace)) and not _is_open_elsewhere(trace, place):
            yield write


def is_dictated(trace: Trace, value: Value, *, naming: bool = False) -> bool:
    """An argument that nothing pins down goes into it. One that names a record counts only with `naming`."""
    free = given_in(trace, value).keys() - _pinned(trace)
    return bool(free if naming else free - _names_of_records(trace))


@remembered
def _names_of_records(trace: Trace) -> set[int]:
    places = [*(read.place for read in trace.reads), *(write.place for write in trace.writes)]
    return {given for place in places for key in place.keys for given in given_in(trace, key)}


@remembered
def _pinned(trace: Trace) -> set[int]:
    """The arguments that must agree with what is stored, or with another contract's answer."""
    equal = (f for f in facts(trace) if f.op == "==" and f.check.enforced and f.certain)
    agreed = [a for f in equal for a, b in ((f.left, f.right), (f.right, f.left)) if b.origins & (STORAGE | RESULT)]
    return {given for side in agreed for given in given_in(trace, side)}


def _switches_entry(trace: Trace, write: Write) -> bool:
    """It sets or clears the entry that the caller names, whatever the time and the rest of the state."""
    named = write.value.is_constant and any(key.origins & ARGUMENT for key in write.place.keys)
    if not named or trace.flows_to(TIME | NUMBER, "check") or trace.flows_to(RESULT, "storage") or trace.actions:
        return False
    branches = depended_on(check for check in trace.among(write.dominators, Check) if not check.enforced)
    others = (read for read in trace.among(branches, Read) if not writes_over(trace, read.place.whole()))
    return not branches & RESULT and not any(others)


def _throws_switch(trace: Trace) -> bool:
    """All that the function does is to set flags, whatever the time and the rest of the state."""
    flags = all(each.value.is_constant and not each.place.keys for each in trace.writes)
    if not flags or trace.calls or trace.opaque or trace.flows_to(TIME | NUMBER | BALANCE | ARGUMENT, "check"):
        return False
    return all(writes_over(trace, read.place) for read in trace.among(trace.tested, Read))


def _is_stored_as_given(trace: Trace, write: Write) -> bool:
    return (
        len(trace.writes) == 1
        and write.value.op == "input"
        and all(key.key != write.value.key for key in write.place.keys)
    )


def _lists_account(write: Write) -> bool:
    """It adds an account that the caller names to one list that all share."""
    return (
        write.how == "push"
        and len(write.place.keys) == 1
        and write.value.op == "input"
        and write.value.event.type.is_account
    )


def is_new_record(trace: Trace, write: Write) -> bool:
    """Under a counter, at the end of a list, or where the function demands that there is none yet."""
    keys = write.place.keys
    if _lists_account(write):
        return False
    if write.how == "push" or any(key.origins & (STORAGE | RESULT) and not key.deps & ARGUMENT for key in keys):
        return True
    unset = [place for place in required_unset(trace) if place.keys]
    fresh = any(place.keys[0].key == key.key for place in unset for key in keys)
    return fresh and not _is_managed(trace, write.place)


def _is_managed(trace: Trace, place: Place) -> bool:
    """Only the privileged change such a record once it is there."""
    others = [(t, w) for t, w in trace.deployment.writes_to(place.whole()) if t is not trace and t.is_entry]
    return bool(others) and all(writer_of(other, write) is not Writer.ANYONE for other, write in others)


def _is_open_elsewhere(trace: Trace, place: Place) -> bool:
    """Other strangers' calls dictate it too, so it is no setting."""
    return any(
        other is not trace
        and other.is_entry
        and not _shares_code(trace, write)
        and serves_stranger(other)
        and writer_of(other, write) is Writer.ANYONE
        and is_dictated(other, write.value)
        and len(write.place.slot) >= len(place.slot)
        for other, write in trace.deployment.writes_to(place)
    )


def _shares_code(trace: Trace, write: Write) -> bool:
    """A batch or a wrapper that runs this very function."""
    return any(frame.function is trace.function for frame in write.frame.stack())


def borrowed_privileges(trace: Trace) -> Iterator[tuple[Call, bool]]:
    """The calls that pass a stranger's arguments to a contract that trusts this one, and whether it stores them."""
    for call in trace.actions if serves_stranger(trace) else ():
        given = [n for n, argument in enumerate(call.arguments) if is_dictated(trace, argument)]
        if given and trusts_caller(
            trace, call, Access.UNSURE if len(trace.actions) > 1 or trace.writes else Access.HOLDER
        ):
            targets = trace.deployment.targets(call)
            stored = trusts_caller(trace, call) and all(_stores(callee, given) for callee in targets)
            if stored or _carries_terms(trace, call) or _is_odd_one_out(trace):
                yield call, stored


def _is_odd_one_out(trace: Trace) -> bool:
    """It makes one call, in a contract whose other functions are all for the privileged."""
    own = [t for t in trace.deployment.transactions if not t.function.file.is_dependency and not runs_once(t)]
    others = len(_guarded(trace.deployment))
    return len(trace.actions) == 1 and not trace.writes and _FEWEST_GUARDED <= others == len(own) - 1


def _fixed_calls(trace: Trace) -> Iterator[Call]:
    for call in trace.actions if serves_stranger(trace) else ():
        if (
            call.how not in ("create", "delegatecall")
            and call.target.op != "this"
            and not users_choose(trace, call.target)
        ):
            yield call


def _carries_terms(trace: Trace, call: Call) -> bool:
    """The caller dictates more of it than for whom it is made."""
    parts = (part for argument in (*call.arguments, call.sent) for part in given_in(trace, argument).values())
    return any(is_dictated(trace, part) and not _is_account(part) for part in parts)


def _is_account(given: Value) -> bool:
    """An address among the arguments, or one of a list of them."""
    whole = given.args[0] if given.op == "index" else given
    return whole.op == "input" and bool((whole.event.type.element or whole.event.type).is_account)


def _stores(callee: Trace, positions: list[int]) -> bool:
    """One of these arguments becomes a setting there."""
    given = bits(each for each in callee.inputs if each.position in positions)
    for write in callee.writes:
        parts = (
            [part for key in write.place.keys for part in given_in(callee, key).values()]
            if _switches_entry(callee, write)
            else []
        )
        parts += [
            part
            for part in given_in(callee, write.value).values()
            if is_dictated(callee, part, naming=not write.place.keys)
        ]
        if write.how != "push" and depended_on(parts) & given:
            return True
    return False


@remembered
def _callers(deployment: Deployment) -> dict[object, list[Trace]]:
    own = (trace for trace in deployment.transactions if not runs_once(trace))
    return grouped(dict.fromkeys((_identity(call.target), trace) for trace in own for call in trace.actions))


def dictated_calls(trace: Trace) -> Iterator[Call]:
    """The calls on a stranger's terms, to a contract that only the privileged deal with otherwise."""
    return (call for call in _fixed_calls(trace) if _carries_terms(trace, call) and _is_reserved(trace, call.target))


def _is_reserved(trace: Trace, target: Value) -> bool:
    others = _callers(trace.deployment).get(_identity(target), [])
    return all(other is trace or privileged_guard(other) for other in others) and not is_router(trace.deployment)


def _identity(target: Value) -> object:
    return place.slot if (place := loaded_from(target)) else target.key


@remembered
def is_toolbox(deployment: Deployment) -> bool:
    """Many functions, no storage and no guard: code that a privileged contract runs by delegatecall."""
    transactions = deployment.transactions
    return len(transactions) > 2 * _FEWEST_GUARDED and not any(t.writes or guards(t) for t in transactions)
