"""Which parts of two summaries of one entry point are the same."""

from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

from sentry.changes.versions import Versions
from sentry.facts.summary.model import Condition, Effect, Routine, Site, Summary
from sentry.flow.trace.lookup import grouped
from sentry.support.lazy import cached_property

T = TypeVar("T")


class Matched(Generic[T]):
    """Pairs things one to one, by each key in turn."""

    def __init__(self, before: Sequence[T], after: Sequence[T], *keys: Callable[[T], Hashable]) -> None:
        self.pairs: list[tuple[T, T]] = []
        self.gone, self.added = list(before), list(after)
        for key in keys:
            if self.gone and self.added:
                self._pair_by(key)

    def _pair_by(self, key: Callable[[T], Hashable]) -> None:
        waiting = grouped((key(new), new) for new in reversed(self.added))
        taken, gone = set(), []
        for old in self.gone:
            if alike := waiting.get(key(old)):
                self.pairs.append((old, new := alike.pop()))
                taken.add(id(new))
            else:
                gone.append(old)
        self.gone, self.added = gone, [new for new in self.added if id(new) not in taken]


class EntryChange:
    def __init__(self, versions: Versions, before: Summary, after: Summary, home: Routine) -> None:
        self.home = home  # where a finding sits if no function of the project is left to hold it
        self.versions, self.before, self.after = versions, before, after
        self._codes: dict[str, str] = {}

    def way(self, site: Site) -> tuple[str, ...]:
        """The same for code that is reached through the same statements in both versions."""
        for link in site:
            if link.code not in self._codes:
                self._codes[link.code] = self.versions.spelled(link.code)
        return tuple([self._codes[link.code] for link in site])

    @cached_property
    def effects(self) -> Matched[Effect]:
        matched = Matched(
            self.before.effects,
            self.after.effects,
            lambda effect: (effect.target, effect.keys, self.way(effect.site)),
            lambda effect: (effect.target, self.way(effect.site)),
            lambda effect: (effect.target, effect.keys, effect.operands),
            lambda effect: (effect.target, effect.keys),
            lambda effect: (effect.target, effect.is_external),
        )
        # A struct that is written whole in one version, and field by field in the other.
        for old in list(matched.gone):
            if new := next((each for each in matched.added if each.is_like(old) and each.target != old.target), None):
                matched.gone = [each for each in matched.gone if each is not old]
                matched.pairs.append((old, new))
        return matched

    @cached_property
    def conditions(self) -> Matched[Condition]:
        return Matched(
            self.before.conditions,
            self.after.conditions,
            lambda condition: (condition.clause, self.way(condition.site)),
            lambda condition: (condition.clause, condition.unless),
            lambda condition: condition.clause | condition.unless,
            lambda condition: condition.clause,
        )
