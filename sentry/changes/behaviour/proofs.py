"""Whether two runs that cover every input are the same."""

from sentry.changes.behaviour.budget import Budget
from sentry.changes.behaviour.executor.outcome import Outcome
from sentry.changes.behaviour.executor.state import LOWEST_KEY, State, shared_name
from sentry.changes.behaviour.terms.alignment import Pair, partings, replaced
from sentry.changes.behaviour.terms.logic import any_of, both, either, unequal
from sentry.changes.behaviour.terms.solver import Detail, solve, with_equal_tables
from sentry.changes.behaviour.terms.term import FALSE, TRUE, WORD_MAX, Op, Term, subterms, symbol

_WORK_FOR_THE_WHOLE = 800_000
_WORK_FOR_A_PART = 50_000
_SMALL = 300  # terms, which the solver takes in one piece
_MOST_TERMS = 20_000
_MOST_PARTS = 16
_CONTEXT = 4  # levels of what the two share that the proof of a part may use


class Obligation:
    def __init__(self, old: Outcome, new: Outcome, budget: Budget) -> None:
        self._budget = budget
        self._pairs = [(old.succeeds, new.succeeds)]
        if old.final and new.final:
            self._pairs += [(old.result, new.result), *_states(old.final, new.final)]

    @property
    def differs(self) -> Term:
        """Holds for every input on which the versions differ, and perhaps for others."""
        (ours, theirs), *rest = self._pairs
        return either(unequal(ours, theirs), both(ours, any_of(unequal(*pair) for pair in rest)))

    def is_refuted_quickly(self) -> bool:
        if sum(1 for _ in subterms([self.differs])) > _SMALL:
            self._prove_parts()
            if self.is_refuted(Detail.SUMS):
                return True
        return self.is_refuted(Detail.CONSTANTS)

    def is_refuted(self, detail: Detail) -> bool:
        if (differs := self.differs) in (FALSE, TRUE) or self._budget.is_spent:
            return differs is FALSE
        ours, theirs = (set(subterms(pair[side] for pair in self._pairs if pair[0] is not pair[1])) for side in (0, 1))
        if len(ours | theirs) > _MOST_TERMS:
            return False
        answer = solve(
            with_equal_tables(differs, ours, theirs), min(_WORK_FOR_THE_WHOLE, self._budget.for_a_question), detail
        )
        self._budget.solved(answer.work)
        return answer.is_impossible

    def _prove_parts(self) -> None:
        """Where a part of the new version equals a part of the old for every input, it takes the old one's form."""
        tried: set[Pair] = set()
        while len(tried) < _MOST_PARTS and not self._budget.is_spent and self.differs is not FALSE:
            shared = set(subterms(old for old, _ in self._pairs)).intersection(subterms(new for _, new in self._pairs))
            ways = sorted(partings(self._pairs), key=lambda way: _own_size(way[0], shared))
            for old, new in (pair for way in ways[:_MOST_PARTS] for pair in way):
                if (old, new) in tried or len(tried) >= _MOST_PARTS or _own_size((old, new), shared) > _SMALL:
                    continue
                tried.add((old, new))
                if old.free == new.free and self._is_always_equal(old, new, shared):
                    theirs = replaced([each for _, each in self._pairs], {new: old})
                    self._pairs = [(ours, now) for (ours, _), now in zip(self._pairs, theirs, strict=True)]
                    break
            else:
                return

    def _is_always_equal(self, old: Term, new: Term, shared: set[Term]) -> bool:
        if (differs := unequal(old, new)) is TRUE:
            return False
        ours, theirs = set(subterms([old])), set(subterms([new]))
        near = level = (ours | theirs) - shared
        for _ in range(_CONTEXT):
            level = {arg for term in level for arg in term.args} - near
            near = near | level
        cut = {term for term in level if term.op is not Op.NUMBER}
        answer = solve(with_equal_tables(differs, ours, theirs), _WORK_FOR_A_PART, Detail.CONSTANTS, cut)
        self._budget.solved(answer.work)
        return answer.is_impossible


def _own_size(pair: Pair, shared: set[Term]) -> int:
    pending = [each for each in pair if each not in shared]
    seen = set(pending)
    while pending and len(seen) <= _SMALL:
        fresh = {arg for arg in pending.pop().args if arg not in shared} - seen
        seen |= fresh
        pending += fresh
    return min(len(seen), _SMALL + 1)


def _states(old: State, new: State) -> list[Pair]:
    pairs = [(old.log, new.log), (old.world, new.world), (old.epoch, new.epoch)]
    ours, theirs = ({path.name: path for path in state.stored()} for state in (old, new))
    for name in sorted(ours.keys() | theirs.keys()):
        was, now = ours.get(name) or theirs[name], theirs.get(name) or ours[name]
        if shared_name(was) != shared_name(now):
            return [(FALSE, TRUE)]
        anywhere = tuple([symbol(f"key {at}", (), LOWEST_KEY, WORD_MAX) for at in range(was.arity)])
        pairs.append((old.term(was, anywhere), new.term(now, anywhere)))
    return pairs
