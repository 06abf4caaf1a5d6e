"""The control of a run: branches that merge again, checks, and what to do about code that cannot be followed."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from enum import Enum, auto
from typing import NoReturn, TypeVar

from sentry.changes.behaviour.executor.outcome import Check, Outcome, Site, Unread, Visit, one_line
from sentry.changes.behaviour.executor.state import BLANK, Keys, Local, State, joined
from sentry.changes.behaviour.executor.subject import Subject
from sentry.changes.behaviour.executor.types import Type
from sentry.changes.behaviour.executor.values import Path, Ref, Region, Space, Value, Word, merged
from sentry.changes.behaviour.terms.logic import conjuncts, negated
from sentry.changes.behaviour.terms.strings import unknown_text
from sentry.changes.behaviour.terms.term import FALSE, TRUE, ZERO, Label, Op, Term
from sentry.solidity.program.symbols import Function, Scope
from sentry.solidity.syntax import nodes

MOST_STEPS = 150_000  # statements, expressions and terms in one run
T = TypeVar("T")


class Aim(Enum):
    PROOF = auto()  # covers every input; may lose sight of a difference's cause, never of a difference
    SHORT_EXAMPLE = auto()  # a loop runs once at most, models of libraries run, and a callee leaves storage alone
    EXAMPLE = auto()  # the same, with a few rounds
    REENTRY = auto()  # like a short example, but a callee may change storage


class PathEndedError(Exception):
    """The present path goes no further: it has reverted or left."""


class UnsupportedError(Exception):
    def __init__(self, reason: str, site: Site) -> None:
        self.reason, self.site = reason, site


class TooLargeError(UnsupportedError):
    pass


class Frame:
    """One run of a function's or a modifier's body."""

    def __init__(self, scope: Scope, function: Function | None, caller: Site | None) -> None:
        self.scope, self.function, self.caller = scope, function, caller
        self.names: list[dict[str, Local]] = [{}]
        self.results: list[Local] = []
        self.returns: list[State] = []
        self.breaks: list[State] = []
        self.continues: list[State] = []
        self.inner: Callable[[], None] | None = None  # what `_` runs
        self.is_unchecked = False
        self.assignments = 0
        self.yul: Callable[[nodes.Expression], Value] | None = None  # evaluates, while a block of assembly runs

    @contextmanager
    def block(self, is_unchecked: bool = False) -> Iterator[dict[str, Local]]:
        was_unchecked = self.is_unchecked
        self.names.append({})
        self.is_unchecked |= is_unchecked
        try:
            yield self.names[-1]
        finally:
            self.names.pop()
            self.is_unchecked = was_unchecked

    def local(self, name: str) -> Local | None:
        for names in reversed(self.names):
            if name in names:
                return names[name]
        return None


class Machine:
    def __init__(self, subject: Subject, aim: Aim, start: Site, state: State) -> None:
        self.subject, self.types, self.aim = subject, subject.types, aim
        self.proves = aim is Aim.PROOF
        self.state, self.site, self.outcome = state, start, Outcome(start)
        self.frame = Frame(start.file, None, None)
        self.halts: list[tuple[State, Term]] = []  # with what each returns
        self._steps = -Term.built
        self.allocations = self.changes = self.depth = self.gas_readings = self.unrolling = 0
        self.round_start: int | None = None  # the allocations before the loop's round that is being summarised
        self.start = state.world
        self.is_deploying = state.epoch is BLANK
        self.writes_storage = False
        self.paid = ZERO
        self.calldata: Callable[[], Term] = lambda: unknown_text("msg.data", (), Label("msg.data"))
        self.variables: dict[object, Value] = {}
        self.views: dict[int, object] = {}  # as what each fixed slot is used
        self._test: Site | None = None
        self._waiting = 0  # states that have left, and have not been joined again

    def evaluate(self, node: nodes.Expression) -> Value:
        raise NotImplementedError

    def execute(self, node: nodes.Statement) -> None:
        raise NotImplementedError

    def invoke(self, function: Function, arguments: list[Value]) -> Value:
        raise NotImplementedError

    @property
    def version(self) -> tuple[int, int]:
        """One compiler builds a contract and all that it imports."""
        return min(self.frame.scope.file.version, self.subject.version)

    def code(self, node: nodes.Node) -> str:
        return one_line(self.frame.scope.file, node.start, node.end)

    def unread_name(self, name: str) -> str:
        return self.subject.reach.unread_name(self.frame.scope, name)

    def is_local(self, node: nodes.Expression) -> bool:
        return isinstance(node, nodes.Identifier) and self.frame.local(node.name) is not None

    @property
    def steps(self) -> int:
        return self._steps + Term.built

    def step(self) -> None:
        self._steps += 1
        if self.steps > MOST_STEPS:
            raise TooLargeError(f"it takes more than the limit of {MOST_STEPS:,} steps", self.site)

    def visit(self, node: nodes.Node) -> None:
        frame = self.frame
        self.site = site = Site(frame.scope.file, node, frame.function, frame.caller)
        if not self.proves and self.subject.is_edited(site.file, node):
            self.outcome.visits.append(Visit(self.state.guard, site, []))

    def note(self, value: Value) -> None:
        """Credits the edit that is being run, if any, with a value."""
        if isinstance(value, Word) and self.outcome.visits:
            for visit in reversed(self.outcome.visits[-20:]):
                if visit.site is self.site:
                    visit.terms.append(value.term)
                    return

    @contextmanager
    def inside(self, frame: Frame) -> Iterator[None]:
        outer, site = self.frame, self.site
        self.frame = frame
        try:
            yield
        finally:
            self.frame, self.site = outer, site

    def allocate(self, type: Type, initial: Callable[[Path, Keys], Term], space: Space = Space.MEMORY) -> Ref:
        self.allocations += 1
        return Ref(type, Path(Region(space, initial, self.allocations), type, f"@{self.allocations}", ""), ())

    def decided(self, condition: Term) -> Term:
        """True or false, if the branches that lead here say so outright."""
        if condition.op is Op.NUMBER:
            return condition
        known = {part for each in self.state.guard for part in conjuncts(each)}
        if known.issuperset(conjuncts(condition)):
            return TRUE
        is_false = negated(condition) in known or any(negated(part) in known for part in conjuncts(condition))
        return FALSE if is_false else condition

    def require(self, condition: Term, cause: str = "") -> None:
        if (condition := self.decided(condition)) is not TRUE:
            self.outcome.checks.append(
                Check(self.state.guard, condition, self.site, cause, self._test, len(self.outcome.effects))
            )
        if condition is FALSE:
            raise PathEndedError

    def revert(self, cause: str = "") -> NoReturn:
        self.outcome.checks.append(
            Check(self.state.guard, FALSE, self.site, cause, self._test, len(self.outcome.effects))
        )
        raise PathEndedError

    def stop(self, reason: str) -> NoReturn:
        """A proof cannot go on. The search for an example goes on without this path."""
        if self.proves:
            raise UnsupportedError(reason, self.site)
        self.outcome.gaps.append(Unread(self.state.guard, self.site, "", "", reason))
        raise PathEndedError

    def assume(self, key: str, name: str, reason: str = "") -> None:
        self.outcome.unread.append(Unread(self.state.guard, self.site, key, name, reason or f"{name} is not on disk"))

    def stop_unless(self, condition: Term, reason: str) -> None:
        self.branch(condition, lambda: None, lambda: self.stop(reason))

    def leave(self, exits: list[State]) -> NoReturn:
        exits.append(self.state)
        self._waiting += 1
        raise PathEndedError

    def halt(self, result: Term) -> NoReturn:
        if self.round_start is not None:
            self.stop("the call ends inside a loop")
        self.halts.append((self.state, result))
        self._waiting += 1
        raise PathEndedError

    def branch(self, condition: Term, then: Callable[[], T], otherwise: Callable[[], T]) -> T:
        """Runs both arms, and goes on with their states and their values merged."""
        outer, self._test = self._test, self.site
        try:
            if (condition := self.decided(condition)).op is Op.NUMBER:
                return then() if condition is TRUE else otherwise()
            return self._both_arms(condition, then, otherwise)
        finally:
            self._test = outer

    def _both_arms(self, condition: Term, then: Callable[[], T], otherwise: Callable[[], T]) -> T:
        before, site, waiting = self.state, self.site, self._waiting
        arms: list[tuple[State, T]] = []
        for holds, arm in ((condition, then), (negated(condition), otherwise)):
            self.state, self.site = before.copy(holds), site
            with suppress(PathEndedError):
                value = arm()
                arms.append((self.state, value))
        self.site = site
        if not arms:
            raise PathEndedError
        if self._waiting == waiting and len(arms) == 1:  # the other arm reverted, so this is a check
            arms[0][0].guard = before.guard
        if len(arms) == 1:
            self.state = arms[0][0]
            return arms[0][1]
        self.state, is_first = joined(arms[0][0], arms[1][0])
        first, second = arms[0][1], arms[1][1]
        return first if first is None else merged(is_first, first, second)  # type: ignore[arg-type,return-value]

    def until(self, exits: list[State], body: Callable[[], object]) -> None:
        """Runs the body, and goes on from wherever it ends or leaves through `exits`."""
        guard, waiting = self.state.guard, self._waiting
        try:
            body()
            state = self.state
        except PathEndedError:
            if not exits:
                raise
            state = exits.pop()
            self._waiting -= 1
        while exits:
            state = joined(exits.pop(), state)[0]
            self._waiting -= 1
        if self._waiting == waiting:  # every path that has not reverted is here again
            state.guard = guard
        self.state = state

    def attempt(self, exactly: Callable[[], T], otherwise: Callable[[str], T]) -> T:
        """If `exactly` cannot be followed, undoes it and gives `otherwise` the reason."""
        gaps, halts, undo = len(self.outcome.gaps), len(self.halts), self.checkpoint()
        try:
            return exactly()
        except TooLargeError:
            raise
        except UnsupportedError as error:
            reason = error.reason
        except PathEndedError:
            if len(self.outcome.gaps) == gaps or len(self.halts) > halts:
                raise
            reason = self.outcome.gaps[-1].reason
        undo()
        return otherwise(reason)

    def aside(self, evaluate: Callable[[], T]) -> T:
        """For the type of an expression that does not run."""
        undo = self.checkpoint()
        try:
            value = evaluate()
        except PathEndedError:
            undo()
            self.stop("an expression whose type is not known")
        undo()
        return value

    def checkpoint(self) -> Callable[[], None]:
        state, site, frame = self.state, self.site, self.frame
        lists = (*self.outcome.records(), self.halts, frame.returns, frame.breaks, frame.continues)
        lengths = [len(each) for each in lists]
        counters = self._waiting, self.changes, self.gas_readings, self.views.copy()
        self.state = state.copy()

        def undo() -> None:
            for each, length in zip(lists, lengths, strict=True):
                del each[length:]
            self._waiting, self.changes, self.gas_readings, self.views = counters
            self.state, self.site, self.frame = state, site, frame

        return undo
