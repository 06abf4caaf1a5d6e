"""Inputs on which two versions of an entry point behave differently."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sentry.changes.behaviour.budget import Budget
from sentry.changes.behaviour.executor.outcome import Check, Guard, Message, Outcome, Write
from sentry.changes.behaviour.executor.state import State
from sentry.changes.behaviour.executor.values import Ref
from sentry.changes.behaviour.terms.logic import all_of, any_of, both, conjuncts, equal, negated, unequal
from sentry.changes.behaviour.terms.sample import Sample, Unknown
from sentry.changes.behaviour.terms.search import satisfy
from sentry.changes.behaviour.terms.solver import Detail, solve
from sentry.changes.behaviour.terms.term import FALSE, TRUE, Term, subterms
from sentry.support.lazy import cached_property

# Amounts, the length of arrays, and whether the amounts are unlike each other.
STARTS = ((1000, 1, False), (10**18, 2, True), (1000, 2, True), (10**27, 1, False), (10**18, 1, False), (3, 2, True))
_WORK_FOR_A_SEARCH = 20_000
_WORK_FOR_A_CONDITION = 500
_MANY_CONDITIONS = 60
_WORK_FOR_THE_SOLVER = 300_000
_MOST_SOLVED_TERMS = 1500
_MOST_PLACES = 150


class Goal(NamedTuple):
    """All the conditions have to hold. With a check, the version that has it reverts there and the other does not."""

    conditions: list[Term]
    check: Check | None = None
    is_old_check: bool = False


class Example(NamedTuple):
    sample: Sample
    goal: Goal


def places(*outcomes: Outcome) -> list[Ref]:
    """Of storage, that are written. Two versions that agree on all of them agree everywhere."""
    written = (each.place for outcome in outcomes for each in outcome.effects if isinstance(each, Write))
    return list({(place.path.name, place.keys): place for place in written}.values())


class Examples:
    def __init__(self, old: Outcome, new: Outcome, budget: Budget) -> None:
        self.old, self.new, self.budget = old, new, budget
        self._followed = [negated(all_of(gap.guard)) for outcome in (old, new) for gap in outcome.gaps]
        self._last: dict[int, dict[Unknown, int]] = {}
        self._tries = 0

    @cached_property
    def places(self) -> list[tuple[Ref, Ref]]:
        """Each as the old version and the new one declare it."""
        ours, theirs = ({place.path.name: place.path for place in places(each)} for each in (self.old, self.new))
        return [
            (
                each._replace(path=ours.get(each.path.name, each.path)),
                each._replace(path=theirs.get(each.path.name, each.path)),
            )
            for each in places(self.old, self.new)[:_MOST_PLACES]
        ]

    def _storage_differs(self, old: State, new: State) -> list[Term]:
        return [unequal(old.term(was.path, was.keys), new.term(now.path, now.keys)) for was, now in self.places]

    @cached_property
    def endings(self) -> list[Term]:
        """Ways in which two runs that both succeed can differ."""
        old, new = self.old.final, self.new.final
        if not (old and new):
            return []
        ways = [unequal(old.log, new.log), *self._storage_differs(old, new), unequal(self.old.result, self.new.result)]
        return [way for way in dict.fromkeys(ways) if way is not FALSE]

    @cached_property
    def midway(self) -> list[Term]:
        """Storage differs while the same call is made."""
        calls = [[each for each in outcome.effects if isinstance(each, Message)] for outcome in (self.old, self.new)]
        ways = []
        for was in calls[0]:
            twins = [now for now in calls[1] if now.identity is was.identity and not now.is_unread]
            for now in [each for each in twins if each.before.world is was.before.world] or twins[:2]:
                same_call = both(*was.guard, *now.guard, equal(was.before.world, now.before.world))
                ways.append(both(same_call, any_of(self._storage_differs(was.before, now.before))))
        return [way for way in dict.fromkeys(ways) if way is not FALSE]

    def both_succeed(self, way: Term, through: Guard = ()) -> Goal:
        passes = (check.passes for outcome in (self.old, self.new) for check in outcome.checks)
        return Goal([*through, *self._followed, *passes, way])

    def only_fails(self, check: Check, is_old: bool) -> Goal:
        failing, other = (self.old, self.new) if is_old else (self.new, self.old)
        earlier = failing.checks[: next(at for at, each in enumerate(failing.checks) if each is check)]
        passes = (each.passes for each in (*earlier, *other.checks))
        return Goal([*check.guard, negated(check.condition), *self._followed, *passes], check, is_old)

    def own_checks(self, is_old: bool) -> list[Check]:
        """Those that the other version does not have in the very same form."""
        own, other = (self.old, self.new) if is_old else (self.new, self.old)
        shared = {part for check in other.checks for part in conjuncts(check.passes)}
        return [check for check in own.checks if not shared.issuperset(conjuncts(check.passes))]

    def search(self, goal: Goal, starts: Sequence[int]) -> Iterator[Example]:
        conditions = list(dict.fromkeys(part for each in goal.conditions for part in conjuncts(each)))
        if all_of(conditions) is FALSE:
            return
        for start in starts if not self.budget.is_spent else ():
            sample = Sample(*STARTS[start])
            if len(conditions) > _MANY_CONDITIONS:  # most are the same for every goal, so go on from the last try
                sample.given = self._last.get(start, {}).copy()
                self._last[start] = sample.given
            self._tries += 1
            is_found = satisfy(
                conditions, sample, self._tries, _WORK_FOR_A_SEARCH + _WORK_FOR_A_CONDITION * len(conditions)
            )
            self.budget.searched(sample.work)
            if is_found:
                yield Example(sample, goal)

    def is_impossible(self, conditions: Sequence[Term]) -> bool:
        if (whole := all_of(conditions)) in (FALSE, TRUE) or self.budget.is_spent:
            return whole is FALSE
        answer = solve(whole, _WORK_FOR_THE_SOLVER // 3, Detail.CONSTANTS)
        self.budget.solved(answer.work)
        return answer.is_impossible

    def solved(self, goal: Goal) -> Iterator[Example]:
        """For a difference that few inputs show. What the solver suggests still has to hold when it is worked out."""
        whole = all_of(goal.conditions)
        if whole in (FALSE, TRUE) or self.budget.is_spent or sum(1 for _ in subterms([whole])) > _MOST_SOLVED_TERMS:
            return
        answer = solve(whole, min(_WORK_FOR_THE_SOLVER, self.budget.for_a_question), Detail.ALL)
        self.budget.solved(answer.work)
        if answer.values is not None:
            sample = Sample()
            sample.suggested = answer.values
            if satisfy(conjuncts(whole), sample, 0, _WORK_FOR_A_SEARCH):
                yield Example(sample, goal)
            self.budget.searched(sample.work)
