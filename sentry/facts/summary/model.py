"""The summary of an entry point.

It says who may call and what is at stake, and never that two versions behave the same. Fields that quote the source or
say where it is take no part in comparisons.
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import StrEnum
from typing import Any, ClassVar, NamedTuple

from sentry.facts.summary.forms import Form
from sentry.findings import Location
from sentry.support.lazy import cached_property
from sentry.support.records import Record

# Subjects, beside `$N` for a parameter, `storage:PATH` and `call:NAME`.
CALLER, SIGNER, TIME, CALLVALUE = "caller", "signer", "time", "callvalue"
REVERT = "a revert"  # the text of what a checking call is compared with


class Compared(Record):
    """A record that is compared without its `_incidental` fields."""

    _incidental: ClassVar[frozenset[str]] = frozenset({"text", "site", "bit", "past", "identity"})

    @cached_property
    def _key(self) -> tuple[Any, ...]:
        return tuple([getattr(self, field) for field in self._fields if field not in self._incidental])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Compared) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)


class Expression:
    """`form` is canonical, `subjects` is what the value comes from, and `text` has the code's own names."""

    __slots__ = ("form", "number", "subjects", "text")

    def __init__(self, form: Form, subjects: frozenset[str], text: str, number: int | None = None) -> None:
        self.form, self.subjects, self.text, self.number = form, subjects, text, number

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Expression) and self.form is other.form

    def __hash__(self) -> int:
        return hash(self.form)

    def __repr__(self) -> str:
        return self.text

    def __lt__(self, other: Expression) -> bool:
        return (self.number is not None, self.form) < (other.number is not None, other.form)

    @property
    def is_from_arguments(self) -> bool:
        return any(subject[0] == "$" for subject in self.subjects)

    @property
    def is_argument(self) -> bool:
        """One argument or one field of it, as it was given."""
        return self.form.op == "argument"


class Comparison(NamedTuple):
    """`relation` is ==, !=, < or <=. A flag is compared with zero."""

    relation: str
    left: Expression
    right: Expression

    @property
    def subjects(self) -> frozenset[str]:
        return self.left.subjects | self.right.subjects

    @property
    def is_order(self) -> bool:
        return self.relation[0] == "<"

    @property
    def is_up_to_caller(self) -> bool:
        """Its arguments decide it."""
        return any(s[0] == "$" for s in self.subjects) and all(s[0] == "$" or s == CALLER for s in self.subjects)

    @property
    def text(self) -> str:
        if self.right.text == REVERT:
            return f"{self.left.text} to pass"
        return f"{self.left.text} {self.relation} {self.right.text}"


Clause = frozenset[Comparison]  # at least one of them holds


class Routine(NamedTuple):
    """A function or modifier."""

    contract: str
    name: str
    signature: str
    extent: Location
    is_own: bool  # not a dependency's
    is_view: bool
    is_modifier: bool

    @property
    def key(self) -> tuple[str, str]:
        return self.contract, self.signature


class Link(NamedTuple):
    """A piece of code in one function."""

    routine: Routine
    location: Location
    code: str
    computes: bool  # the function only works out a value


Site = tuple[Link, ...]  # from the entry point, through each call, to the code itself


class Standing(StrEnum):
    ACCOUNT = "account"  # the one in a variable, or that another contract names
    ROLE = "role"
    SIGNER = "signer"
    HOLDER = "holder"  # of a record that anyone can come to have
    UNKNOWN = "unknown"  # code that is not on disk may check the caller


class Principal(Compared):
    standing: Standing
    test: Comparison
    text: str


class Guard(Compared):
    """The caller must be one of these."""

    principals: frozenset[Principal]
    site: Site

    @property
    def is_privileged(self) -> bool:
        return all(principal.standing in (Standing.ACCOUNT, Standing.ROLE) for principal in self.principals)

    @property
    def is_doubtful(self) -> bool:
        return any(principal.standing is Standing.UNKNOWN for principal in self.principals)

    @property
    def text(self) -> str:
        return " or ".join(sorted({principal.text for principal in self.principals}))


class Purpose(StrEnum):
    GUARD = "guard"
    LOCK = "lock"
    ONCE = "once"
    PAUSE = "pause"
    SIGNATURE = "signature"
    NONCE = "nonce"
    DEADLINE = "deadline"
    RESULT = "result"  # of a call that changes something
    OTHER = "other"


class Condition(Compared):
    """The call reverts unless the clause holds, or one of the comparisons in `unless` does."""

    clause: Clause
    unless: Clause  # the nearest branches that lead around it
    purpose: Purpose
    updated: frozenset[str]  # the storage that it reads after the function has written it
    site: Site
    bit: int

    @property
    def subjects(self) -> frozenset[str]:
        return frozenset().union(*(comparison.subjects for comparison in self.clause))

    @property
    def text(self) -> str:
        return " || ".join(sorted(comparison.text for comparison in self.clause))

    @property
    def is_call(self) -> bool:
        """Of a function that is there only to revert."""
        return any(comparison.right.text == REVERT for comparison in self.clause)


class Action(StrEnum):
    WRITE = "write"
    CALL = "call"
    PAY = "pay"
    UNREAD = "unread"  # a function that is not on disk
    EMIT = "emit"
    RETURN = "return"


class Effect(Compared):
    action: Action
    target: str  # a storage path, or the name of what is called
    keys: tuple[Expression, ...]  # which entry is written, or which account is called
    operands: tuple[Expression, ...]
    who: frozenset[Guard]  # all must pass; none means anyone
    checked: bool  # a call's failure is noticed
    text: str
    site: Site
    bit: int
    past: int

    @property
    def changes_state(self) -> bool:
        return self.action not in (Action.EMIT, Action.RETURN)

    @property
    def is_external(self) -> bool:
        return self.action in (Action.CALL, Action.PAY)

    @property
    def is_open(self) -> bool:
        return not self.who

    @property
    def may_be_open(self) -> bool:
        """Only code that could not be read may guard it."""
        return all(guard.is_doubtful for guard in self.who)

    @cached_property
    def subjects(self) -> frozenset[str]:
        own = [f"storage:{self.target}"] if self.action is Action.WRITE else []
        return frozenset(own).union(*(each.subjects for each in (*self.keys, *self.operands)))

    @property
    def entry(self) -> Form:
        """What a write replaces."""
        return Form("load", self.target, tuple([key.form for key in self.keys]))

    @property
    def change(self) -> tuple[str, Form | None]:
        """Whether a write adds, subtracts or sets, and the amount that it adds or subtracts."""
        value = self.operands[0].form if self.action is Action.WRITE else None
        if value and len(value.parts) == 2 and self.entry in value.parts[: {"+": 2, "-": 1}.get(value.op, 0)]:
            return value.op, value.parts[value.parts[0] is self.entry]
        return "=", None

    @property
    def recipient(self) -> Expression:
        """Of a payment."""
        if self.target == "ether" or self.operands[0].number != 0:
            return self.keys[0]
        return self.operands[1 if self.target == "transfer" else 2]

    def precedes(self, other: Effect) -> bool:
        return bool(self.bit & other.past)

    def is_like(self, other: Effect) -> bool:
        """The same storage or the same callee, whatever the operands. A struct overlaps its fields."""
        if self.action is not other.action:
            return self.is_external and other.is_external and self.target == other.target
        return self.target == other.target or (self.action is Action.WRITE and overlap(self.target, other.target))


class Identity(NamedTuple):
    contract: str  # the deployed one
    routine: Routine
    parameters: tuple[str, ...]
    runs: frozenset[Routine]  # every function and modifier on its paths
    home: Location  # of the function or, where a dependency declares that, of the deployed contract

    @property
    def name(self) -> str:
        return f"{self.contract}.{self.routine.name}"


class Summary(Compared):
    identity: Identity
    conditions: tuple[Condition, ...]
    implied: frozenset[Comparison]  # what checked arithmetic and typed calls demand without saying so
    effects: tuple[Effect, ...]
    locks: frozenset[str]
    runs_once: bool
    always_reverts: bool
    is_paid: bool  # the caller gives something up
    hands_over: bool  # a stranger's code can run
    is_whole: bool  # no limit cut its expansion short
    guards_without_effect: frozenset[Guard]  # where it does nothing: those that it is still behind

    def conditions_for(self, *purposes: Purpose) -> list[Condition]:
        return [condition for condition in self.conditions if condition.purpose in purposes]

    @cached_property
    def changes(self) -> list[Effect]:
        return [effect for effect in self.effects if effect.changes_state]

    @cached_property
    def written(self) -> frozenset[str]:
        return frozenset(effect.target for effect in self.effects if effect.action is Action.WRITE)

    @cached_property
    def who(self) -> frozenset[Guard]:
        """The guards that all its effects are behind."""
        effects = self.changes or self.effects
        return frozenset.intersection(*(effect.who for effect in effects)) if effects else self.guards_without_effect

    def like(self, effect: Effect) -> Iterator[Effect]:
        return (own for own in self._by_root.get(effect.target.partition(".")[0], ()) if own.is_like(effect))

    def has(self, effect: Effect) -> bool:
        return next(self.like(effect), None) is not None

    @cached_property
    def _by_root(self) -> dict[str, list[Effect]]:
        table: dict[str, list[Effect]] = {}
        for effect in self.effects:
            table.setdefault(effect.target.partition(".")[0], []).append(effect)
        return table


def overlap(path: str, other: str) -> bool:
    return f"{path}.".startswith(f"{other}.") or other.startswith(f"{path}.")
