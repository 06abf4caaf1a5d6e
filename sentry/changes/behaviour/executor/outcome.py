"""What a run of one entry point gives: when it reverts, what it does, and what could not be followed."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from sentry.changes.behaviour.executor.state import State
from sentry.changes.behaviour.executor.values import Ref, Word
from sentry.changes.behaviour.terms.logic import all_of, either, negated
from sentry.changes.behaviour.terms.strings import EMPTY
from sentry.changes.behaviour.terms.term import Term
from sentry.solidity.program.symbols import File, Function
from sentry.solidity.storage.code import without_comments
from sentry.solidity.syntax import nodes
from sentry.support.lazy import pattern

_BREAK = pattern(r"(?<=[(\[])\s+|\s*\n\s*(?=[.)\]])")
Guard = tuple[Term, ...]
Shown = tuple[tuple[str, Word], ...]  # named values, flattened to words and strings


def one_line(file: File, start: int, end: int) -> str:
    """Code without its comments and its line breaks."""
    code = without_comments(file.text)[start:end].encode("latin-1").decode(errors="replace")
    return " ".join(_BREAK.sub("", code).split())


class Site(NamedTuple):
    """A statement or a condition, and the calls that led to it."""

    file: File
    node: nodes.Node
    function: Function | None
    caller: Site | None

    def outwards(self) -> Iterator[Site]:
        site: Site | None = self
        while site:
            yield site
            site = site.caller

    @property
    def is_in_modifier(self) -> bool:
        return any(each.function and each.function.node.kind == "modifier" for each in self.outwards())

    @property
    def code(self) -> str:
        return one_line(self.file, self.node.start, self.node.end)


class Check(NamedTuple):
    guard: Guard
    condition: Term
    site: Site
    cause: str  # what fails, such as "overflow"; empty where the code says so itself
    test: Site | None  # of the innermost branch around it
    effects_before: int

    @property
    def passes(self) -> Term:
        return either(negated(all_of(self.guard)), self.condition)


class Write(NamedTuple):
    """To storage."""

    guard: Guard
    site: Site
    place: Ref
    value: Term
    replaced: Term


class Message(NamedTuple):
    """A call that can change state, a payment, a deployment, or such a step in code that is not read."""

    guard: Guard
    site: Site
    name: str  # of the function, or how the call is made
    callee: str  # as it is written
    identity: Term  # equal only if the target, the data and the payment are
    target: Term | None
    paid: Term | None
    arguments: Shown
    before: State
    is_unread: bool = False


class Event(NamedTuple):
    guard: Guard
    site: Site
    name: str
    identity: Term
    arguments: Shown


Effect = Write | Message | Event


class Unread(NamedTuple):
    """Code that stands as an unknown function of its inputs."""

    guard: Guard
    site: Site
    key: str  # the same only for the same code
    name: str
    reason: str


class Visit(NamedTuple):
    """A run of edited code, and the values that it worked out."""

    guard: Guard
    site: Site
    terms: list[Term]

    @property
    def is_header(self) -> bool:
        return type(self.site.node) is nodes.Node


class Outcome:
    def __init__(self, start: Site) -> None:
        self.start = start
        self.checks: list[Check] = []
        self.effects: list[Effect] = []
        self.gaps: list[Unread] = []  # paths that end where nothing more could be followed
        self.unread: list[Unread] = []
        self.visits: list[Visit] = []
        self.models: list[tuple[Guard, str]] = []  # the models of libraries that ran
        self.refusals: list[Site] = []  # each `require` and `revert`
        self.depends_on_aliases = False  # of a lone function: a caller can pass one place under two names
        self.parameters: Shown = ()
        self.final: State | None = None  # None if it never finishes
        self.result: Term = EMPTY  # as the caller gets it
        self.results: Shown = ()

    def records(self) -> tuple[list, ...]:  # type: ignore[type-arg]
        return self.checks, self.effects, self.gaps, self.unread, self.visits, self.models, self.refusals

    @property
    def succeeds(self) -> Term:
        return all_of(check.passes for check in self.checks)
