"""A team's rule, as data."""

from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from sentry.findings import POLICY, Severity

Names = tuple[str, ...]  # any one of them


class Thing(StrEnum):
    """What a name can stand for."""

    CONTRACT = "contract"
    FUNCTION = "function"
    VARIABLE = "state variable"
    CALLEE = "function or modifier"
    EVENT = "event"
    VALUE = "name"


class Fact(StrEnum):
    """What `require` and `forbid` can ask for, by its key."""

    CALLER = "caller"
    ROLE = "role"
    LOCK = "lock"
    PAUSE = "pause"
    CALLS_BEFORE = "calls-before"
    CALLS_AFTER = "calls-after"
    CALLS = "calls"
    WRITES = "writes"
    PAYS = "pays"
    CONDITION = "condition"
    EMITS = "emits"
    ONLY = "only"


NAMED = {
    Fact.CALLER: Thing.VALUE,
    Fact.ROLE: Thing.VALUE,
    Fact.PAUSE: Thing.VALUE,
    Fact.CALLS_BEFORE: Thing.CALLEE,
    Fact.CALLS_AFTER: Thing.CALLEE,
    Fact.CALLS: Thing.CALLEE,
    Fact.WRITES: Thing.VARIABLE,
    Fact.CONDITION: Thing.VALUE,
    Fact.EMITS: Thing.EVENT,
    Fact.ONLY: Thing.FUNCTION,
}


class Demand(NamedTuple):
    fact: Fact
    names: Names = ()  # none stands for any
    is_forbidden: bool = False


class Where(NamedTuple):
    """An entry point must fit every part that is given."""

    contract: Names = ()
    function: Names = ()
    excepted: Names = ()
    writes: Names = ()
    calls: Names = ()
    role: Names = ()
    pays: bool = False


_PICKS = {
    "contract": Thing.CONTRACT,
    "function": Thing.FUNCTION,
    "excepted": Thing.FUNCTION,
    "writes": Thing.VARIABLE,
    "calls": Thing.CALLEE,
    "role": Thing.VALUE,
}


class Policy(NamedTuple):
    name: str
    message: str
    where: Where
    demands: tuple[Demand, ...]
    severity: Severity = Severity.MEDIUM

    @property
    def id(self) -> str:
        return f"{POLICY}/{self.name}"

    def names(self) -> Iterator[tuple[Thing, str]]:
        yield from ((thing, name) for part, thing in _PICKS.items() for name in getattr(self.where, part))
        yield from ((NAMED[demand.fact], name) for demand in self.demands for name in demand.names)

    def also_named(self, spellings: Callable[[str], Iterable[str]]) -> "Policy":
        """The same rule, knowing each thing by all of its spellings."""

        def widened(names: Names) -> Names:
            return tuple(dict.fromkeys(each for name in names for each in spellings(name)))

        where = self.where._replace(**{part: widened(getattr(self.where, part)) for part in _PICKS})  # type: ignore[arg-type]
        return self._replace(where=where, demands=tuple(d._replace(names=widened(d.names)) for d in self.demands))
