"""A loop as an unknown function of one round from any state, and of the state that it starts in.

Two loops whose rounds are equal functions, and whose starts are equal, end alike. That is induction, with no invariant.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from sentry.changes.behaviour.executor import data
from sentry.changes.behaviour.executor.conversions import word
from sentry.changes.behaviour.executor.machine import Machine, PathEndedError
from sentry.changes.behaviour.executor.state import Local, State, Unwritten
from sentry.changes.behaviour.executor.types import BOOL
from sentry.changes.behaviour.executor.values import CONTENT, Lost, Path, Space, Word
from sentry.changes.behaviour.terms.logic import all_of, choice
from sentry.changes.behaviour.terms.strings import unknown_text
from sentry.changes.behaviour.terms.tables import table, variable
from sentry.changes.behaviour.terms.term import FALSE, TRUE, ZERO, Term, number, record, symbol

_STORAGE, _WORLD, _LOG, _ANSWER = _FIELDS = "epoch", "world", "log", "answer"
_POINTER = Lost("a pointer that a loop changes")
Carried = Local | Path | str  # what one round hands to the next


class _Round(NamedTuple):
    variables: dict[Carried, Term]
    nexts: dict[Carried, Term]
    control: tuple[Term, Term, Term]  # it does not revert; another round follows; it returns from the function
    changed: list[Carried]

    def needed(self, wanted: list[Carried]) -> list[Carried]:
        """With all that these and the control rest on. A local that only one version has then does no harm."""
        found = list(wanted)
        while True:
            free = frozenset[Term]().union(
                *(term.free for term in (*self.control, *map(self.nexts.__getitem__, found)))
            )
            if not (more := [each for each, own in self.variables.items() if each not in found and own in free]):
                return [each for each in self.variables if each in found]
            found += more


def summarise(run: Machine, one_round: Callable[[], object]) -> None:
    start = run.state
    carried: list[Carried] = []
    found = _round(run, start, one_round, carried)
    # What a round changes can depend on what earlier ones have changed.
    while more := [each for each in found.changed if each not in carried]:
        carried = _in_order(start, [*carried, *more])
        found = _round(run, start, one_round, carried)

    def summary(parts: list[Carried]) -> Term:
        passes, *rest = found.control
        body = record(
            f"round {len(parts)}",
            passes,
            choice(passes, record("next", *rest, *map(found.nexts.__getitem__, parts)), ZERO),
        )
        names = " ".join(_shared_name(each) for each in parts)
        return record(
            f"loop {names}",
            table([found.variables[each] for each in parts], body),
            *(_value(run, start, each) for each in parts),
        )

    core = found.needed([each for each in found.variables if not isinstance(each, Local) and each != _ANSWER])
    whole = summary(core)
    run.state = start.copy()
    for each in carried:
        if isinstance(each, Local) and each not in found.variables:
            run.state.locals[each] = _POINTER
            continue
        parts, own = found.needed([*core, each]), found.variables[each]
        args = whole if parts == core else summary(parts), number(parts.index(each))
        _set(run, each, symbol("after the loop", args, own.low, own.high))
    run.require(symbol("the loop passes", (whole,), 0, 1), "the loop reverts")
    if found.control[2] is not FALSE:
        run.branch(symbol("the loop returns", (whole,), 0, 1), partial(run.leave, run.frame.returns), lambda: None)


def _round(run: Machine, start: State, one_round: Callable[[], object], carried: list[Carried]) -> _Round:
    frame, outcome = run.frame, run.outcome
    saved = frame.returns, frame.breaks, run.round_start
    checks, allocated, gas_readings = len(outcome.checks), run.allocations, run.gas_readings
    run.state, run.round_start, frame.returns, frame.breaks = start.copy(), allocated, [], []
    run.state.guard = ()
    variables: dict[Carried, Term] = {}
    for each in carried:
        if isinstance(each, Local) and _is_pointer(each):
            run.state.locals[each] = _POINTER
        else:
            kind = each.type if isinstance(each, Local) or (isinstance(each, Path) and not each.arity) else None
            # Unsigned counters of two widths can then be compared.
            variables[each] = variable(kind.low, kind.high) if kind and kind.kind != "uint" else variable()
            _set(run, each, variables[each])
    before, goes_on, returns = run.state.copy(), Local("", BOOL), Local("", BOOL)
    run.state.locals |= {goes_on: Word(BOOL, FALSE), returns: Word(BOOL, TRUE)}

    def marked(body: Callable[[], object], flag: Local, value: Term) -> None:
        body()
        run.state.locals[flag] = Word(BOOL, value)

    end = None
    try:
        with suppress(PathEndedError):
            to_its_end = partial(run.until, frame.breaks, partial(marked, one_round, goes_on, TRUE))
            run.until(frame.returns, partial(marked, to_its_end, returns, FALSE))
            end = run.state
    finally:
        frame.returns, frame.breaks, run.round_start = saved
    if run.gas_readings != gas_readings:
        run.stop("a loop that reads the gas")
    passes = all_of(check.passes for check in outcome.checks[checks:])
    del outcome.checks[checks:]
    if end is None:
        return _Round(variables, dict.fromkeys(variables, ZERO), (passes, FALSE, FALSE), [])
    changed: list[Carried] = [each for each, value in before.locals.items() if end.locals.get(each, value) != value]
    changed += [field for field in _FIELDS if getattr(before, field) is not getattr(end, field)]
    for name, history in end.cells.items():
        if history is not before.cells.get(name) and history.path.region.serial <= allocated:
            if history.path.holds_pointer:
                run.stop("a loop that moves pointers to memory")
            if not (_STORAGE in changed and history.path.region.space is Space.STORAGE):
                changed.append(history.path)
    control = passes, word(run, end.locals[goes_on]).term, word(run, end.locals[returns]).term
    return _Round(variables, {each: _value(run, end, each) for each in variables}, control, changed)


def _is_pointer(local: Local) -> bool:
    kind = local.type
    return kind.kind == "function" or local.location == "storage" or (kind.is_reference and kind.kind != "bytes")


def _in_order(start: State, carried: list[Carried]) -> list[Carried]:
    """Locals as they were declared, memory as it was allocated, and storage by name."""
    paths = [each for each in carried if isinstance(each, Path)]
    if _STORAGE in carried:
        paths = [path for path in paths if path.region.space is not Space.STORAGE]
    paths.sort(key=lambda path: (path.region.serial, path.name))
    return [*(each for each in (*_FIELDS, *start.locals) if each in carried), *paths]


def _shared_name(carried: Carried) -> str:
    if isinstance(carried, Path):
        return "memory" if carried.region.serial else carried.name
    return carried if isinstance(carried, str) else "local"


def _value(run: Machine, state: State, carried: Carried) -> Term:
    if isinstance(carried, Path):
        return state.whole(carried)
    if isinstance(carried, str):
        term: Term = state.storage() if carried == _STORAGE else getattr(state, carried)
        return term
    value = state.locals[carried]
    if carried.type.kind != "bytes":
        return word(run, value).term
    for ref in data.regions_in(run, value):
        ref.path.region.is_frozen = True  # only its content is carried
    return data.content(run, value, state)


def _set(run: Machine, carried: Carried, source: Term) -> None:
    state = run.state
    if isinstance(carried, Path):
        if carried.arity or carried.step == CONTENT:
            state.cells[carried.name] = Unwritten(carried, source, "carried")
        else:
            state.write(carried, (), TRUE, Word(carried.type, source))
    elif carried == _STORAGE:
        state.forget_storage(source)
    elif isinstance(carried, str):
        setattr(state, carried, unknown_text("carried", (source,)) if carried == _ANSWER else source)
    elif carried.type.kind == "bytes":
        space = Space.CALLDATA if carried.location == "calldata" else Space.MEMORY
        state.locals[carried] = string = data.new_bytes(run, unknown_text("carried", (source,)), carried.type, space)
        string.path.region.is_frozen = True
    else:
        state.locals[carried] = Word(carried.type, source)
