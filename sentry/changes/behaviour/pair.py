"""One entry point in two versions: the same, different on some input, or unknown."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import NamedTuple

from sentry.changes.behaviour.budget import FOR_AN_ENTRY, Budget
from sentry.changes.behaviour.edits import Hunk
from sentry.changes.behaviour.examples import STARTS, Example, Examples, Goal
from sentry.changes.behaviour.executor.entry import Entry, run_entry
from sentry.changes.behaviour.executor.loops import MORE_ROUNDS
from sentry.changes.behaviour.executor.machine import Aim, UnsupportedError
from sentry.changes.behaviour.executor.outcome import Check, Guard, Message, Outcome, Site, Unread, Visit
from sentry.changes.behaviour.executor.subject import Subject
from sentry.changes.behaviour.observations import Observation, Observer
from sentry.changes.behaviour.proofs import Obligation
from sentry.changes.behaviour.terms.logic import any_of
from sentry.changes.behaviour.terms.solver import Detail
from sentry.changes.behaviour.terms.term import FALSE, Term, record, subterms
from sentry.changes.behaviour.verdicts import Answer, Difference
from sentry.solidity.syntax import nodes
from sentry.solidity.syntax.code import tokens_of
from sentry.support.lazy import cached_property

_REENTRY = "a callee calls back and changes storage"
_MOST_GIVEN = 5
_LONGEST_GIVEN = 80
_QUICK_GOALS = 3
_MOST_EDITS_TRIED = 6
_MOST_CHECKS_TRIED = 8
_MOST_WAYS_TRIED = 6


class Side(NamedTuple):
    subject: Subject
    entry: Entry
    positions: Sequence[int] = ()


class Shown(NamedTuple):
    """An example that holds, and what it shows."""

    observer: Observer
    observations: list[Observation]
    hunks: list[Hunk]  # that cause the first of them
    assumes: tuple[str, ...]

    @property
    def needs_reentry(self) -> bool:
        return _REENTRY in self.assumes

    def difference(self, observation: Observation | None = None) -> Difference:
        observation, legend = observation or self.observations[0], self.observer.legend
        behind = legend.behind(observation.terms)
        behind.sort(key=lambda each: not str(each.data).startswith("argument "))
        given = [
            each
            for each in legend.bindings(behind, is_brief=True)
            if len("".join(each)) <= _LONGEST_GIVEN or len(behind) == 1
        ][:_MOST_GIVEN]
        whole = tuple(legend.bindings(legend.symbols, is_brief=False))
        edits = tuple(hunk.edit for hunk in self.hunks)
        says = observation.says + f", if {_REENTRY}" * self.needs_reentry
        return Difference(observation.kind, says, edits, tuple(given), whole, self.assumes)


class Decision(NamedTuple):
    answer: Answer
    shown: Sequence[Shown] = ()
    reason: str = ""
    site: Site | None = None


class Pair:
    def __init__(self, old: Side, new: Side, hunks: Sequence[Hunk], budget: Budget) -> None:
        self.old, self.new, self.hunks = old, new, hunks
        self.budget = Budget(FOR_AN_ENTRY, budget)
        # Equal terms are one object, with one label. This keeps the symbols of other pairs apart.
        self._start = record(" ".join(side.subject.reach.key(side.entry) for side in (old, new)))
        self.shown: Sequence[Shown] = ()
        self._stopped: tuple[str, Site] | None = None

    def _run(self, aim: Aim) -> tuple[Outcome, Outcome] | None:
        outcomes = []
        for side in (self.new, self.old):  # the first to meet a symbol names it
            try:
                outcomes.append(run_entry(side.subject, side.entry, aim, side.positions, self.budget, self._start))
            except UnsupportedError as error:
                self._stopped = self._stopped or (error.reason, error.site)
                return None
        return outcomes[1], outcomes[0]

    @cached_property
    def examples(self) -> Examples | None:
        outcomes = self._run(Aim.SHORT_EXAMPLE)
        return outcomes and Examples(*outcomes, self.budget)

    @cached_property
    def longer_examples(self) -> Examples | None:
        """None if no loop was cut short."""
        gaps = (*self.examples.old.gaps, *self.examples.new.gaps) if self.examples else ()
        is_cut = any(gap.reason == MORE_ROUNDS for gap in gaps) and not self.budget.is_spent
        return Examples(*outcomes, self.budget) if is_cut and (outcomes := self._run(Aim.EXAMPLE)) else None

    def decide(self, explained: Iterable[Hunk] = (), *, is_likely: bool = False) -> Decision:
        """One example is enough, but for edits that no other entry point has `explained`.

        If it `is_likely` to differ, an example is looked for before a proof.
        """
        decision = self._decide(explained, is_likely)
        self.shown = decision.shown
        return decision

    def go_on_with(self, budget: Budget) -> None:
        self.budget = budget
        for examples in (self.examples, *(each.observer.examples for each in self.shown)):
            if examples:
                examples.budget = budget

    def _decide(self, explained: Iterable[Hunk], is_likely: bool) -> Decision:
        """Cheap ways first."""
        explained = set(explained)
        is_likely = bool(self.hunks) and (is_likely or explained.issuperset(self.hunks))
        if is_likely and self.examples and (shown := self._by_edit(self.examples, explained, (0,), is_quick=True)):
            return Decision("differs", shown)
        proofs = self._run(Aim.PROOF)
        if proofs and any(each.depends_on_aliases for each in proofs) and not self._is_called_through_abi:
            self._stopped, proofs = ("its arguments may be one place under two names", proofs[1].start), None
        obligation = proofs and Obligation(*proofs, self.budget)
        if proofs and obligation and obligation.differs is FALSE:
            return Decision("same", reason=_note(*proofs))
        examples = self.examples
        if examples and not is_likely and (shown := self._by_edit(examples, explained, (0,), is_quick=True)):
            return Decision("differs", shown)
        if proofs and obligation and obligation.is_refuted_quickly():
            return Decision("same", reason=_note(*proofs))
        if examples and (shown := self._with_more_effort(examples, explained)):
            return Decision("differs", shown)
        if proofs and obligation and obligation.is_refuted(Detail.ALL):
            return Decision("same", reason=_note(*proofs))
        if examples and (shown := self._with_reentry(examples)):
            return Decision("differs", shown)
        return self._unknown(proofs)

    @property
    def _is_called_through_abi(self) -> bool:
        """A library's public function gets copies of memory, though not of storage."""
        node = self.new.entry.node
        return (
            isinstance(node, nodes.Function)
            and node.visibility != "internal"
            and all(each.location != "storage" for each in node.parameters)
        )

    def note_if_proved_for_any_caller(self) -> str | None:
        proofs = self._run(Aim.PROOF)
        if not proofs or any(each.depends_on_aliases for each in proofs):
            return None
        return _note(*proofs) if Obligation(*proofs, self.budget).is_refuted_quickly() else None

    def hunks_at(self, site: Site) -> list[Hunk]:
        node = site.node
        return [
            h for h in self.hunks if (span := h.span(site.file)) and span.start < node.end and node.start < span.stop
        ]

    def hunks_behind(self, item: Check | Unread | Visit | Message, *more: Site | None) -> list[Hunk]:
        """The edits of its own statement, or else of the nearest call that leads to it."""
        sites = chain([item.site], filter(None, more), item.site.outwards())
        return next(filter(None, map(self.hunks_at, sites)), [])

    def _by_edit(
        self, examples: Examples, explained: set[Hunk], starts: Sequence[int], *, is_quick: bool = False
    ) -> list[Shown]:
        ways: dict[Hunk | None, list[Guard]] = {}
        for visit in (*examples.new.visits, *examples.old.visits):
            for edited in self.hunks_at(visit.site):
                if visit.guard not in (guards := ways.setdefault(edited, [])):
                    guards.append(visit.guard)
        found: list[Shown] = []
        for hunk in sorted(ways or [None], key=lambda each: each in explained)[:_MOST_EDITS_TRIED]:
            if found and (hunk in explained or any(hunk in each.hunks for each in found)):
                continue
            goals = self._goals(examples, hunk, ways.get(hunk, [()]))
            goals = islice(goals, _QUICK_GOALS if is_quick else None)
            shown = self.first(examples, (each for goal in goals for each in examples.search(goal, starts)))
            if shown and all(shown.hunks != each.hunks for each in found):
                found.append(shown)
        return found

    def _goals(self, examples: Examples, hunk: Hunk | None, guards: list[Guard]) -> Iterator[Goal]:
        """A check that was itself edited, then other effects, then the checks that an edited value reaches."""
        checks = [(check, is_old) for is_old in (True, False) for check in examples.own_checks(is_old)]
        edited = [each for each in checks if not each[0].cause and hunk in self.hunks_behind(each[0], each[0].test)]
        direct = [
            each
            for each in edited
            if hunk in self.hunks_at(each[0].site) or (each[0].test and hunk in self.hunks_at(each[0].test))
        ]
        yield from (examples.only_fails(*each) for each in direct[:_MOST_CHECKS_TRIED])
        for guard in guards[:2] if examples.endings else ():
            yield examples.both_succeed(any_of(examples.endings), guard)
        if examples.midway:
            yield examples.both_succeed(any_of(examples.midway))
        rest = sorted(
            (each for each in checks if not any(each is other for other in direct)),
            key=lambda each: (hunk not in self.hunks_behind(each[0]), bool(each[0].cause)),
        )
        yield from (examples.only_fails(*each) for each in rest[: _MOST_CHECKS_TRIED // 2])

    def _with_more_effort(self, short: Examples, explained: set[Hunk]) -> list[Shown]:
        if found := self._by_edit(short, explained, (1, 0)):
            return found
        longer = self.longer_examples
        found = self._by_edit(longer, explained, (2, 1)) if longer else []
        return found or self._by_edit(short, explained, range(2, len(STARTS))) or self._rare(short)

    def _rare(self, examples: Examples) -> list[Shown]:
        goals = [examples.both_succeed(any_of([*examples.endings, *examples.midway]))]
        checks = [(check, is_old) for is_old in (True, False) for check in examples.own_checks(is_old)]
        goals += [
            examples.only_fails(*each)
            for each in sorted(checks, key=lambda each: not self.hunks_behind(each[0], each[0].test))[:_MOST_WAYS_TRIED]
        ]
        shown = self.first(examples, (each for goal in goals for each in examples.solved(goal)))
        return [shown] if shown else []

    def _with_reentry(self, plain: Examples) -> list[Shown]:
        calls_out = any(isinstance(each, Message) and not each.is_unread for each in plain.new.effects)
        if not calls_out or self.budget.is_spent or not (outcomes := self._run(Aim.REENTRY)):
            return []
        found = self._by_edit(Examples(*outcomes, self.budget), set(self.hunks), (0, 1))
        return [each._replace(assumes=(*each.assumes, _REENTRY)) for each in found]

    def first(self, examples: Examples, candidates: Iterable[Example]) -> Shown | None:
        for example in candidates:
            observer = Observer(examples, example)
            observations = observer.observations()
            if observations and example.sample.is_exact and (assumes := self._assumptions(observer)) is not None:
                return Shown(observer, observations, self.causes(observer, observations[0]), assumes)
        return None

    def _assumptions(self, observer: Observer) -> tuple[str, ...] | None:
        """None if unread code stands where the other version has other code, since the two may do the same."""
        ours, theirs = ([each for each in o.unread if observer.runs(each.guard)] for o in (observer.old, observer.new))
        for own, other, outcome in (
            (ours, observer.new.unread, observer.new),
            (theirs, observer.old.unread, observer.old),
        ):
            keys = {each.key for each in other}
            replaced = {
                h
                for visit in outcome.visits
                if observer.runs(visit.guard) and not visit.is_header
                for h in self.hunks_at(visit.site)
            }
            others = [each for each in other if each.key not in {each.key for each in own}]
            for each in own:
                if each.key not in keys and (others or not replaced.isdisjoint(self.hunks_behind(each))):
                    return None
        models = (name for o in (observer.old, observer.new) for guard, name in o.models if observer.runs(guard))
        unread = (f"{each.name} answers as the input says" for each in (*ours, *theirs) if each.name)
        return tuple(dict.fromkeys((*(f"{name} behaves like our model of it" for name in models), *unread)))

    def causes(self, observer: Observer, observation: Observation) -> list[Hunk]:
        """The edits that worked out a value which only one version has, and on which the difference rests."""
        items = [each for each in (observation.new, observation.old) if each]
        sites = [site for each in items for site in (each.site, each.test if isinstance(each, Check) else None) if site]
        if direct := [hunk for site in sites for hunk in self.hunks_at(site)]:
            return list(dict.fromkeys(direct))
        visits = [[each for each in o.visits if observer.runs(each.guard)] for o in (observer.old, observer.new)]
        ours, theirs = ({term for visit in side for term in visit.terms} for side in visits)
        guards = (term for each in items for term in each.guard)
        behind: set[Term] = set(subterms((*observation.terms, *guards)))
        every = [*visits[1], *visits[0]]
        feeding = [each.site for each in every if not behind.isdisjoint((ours ^ theirs).intersection(each.terms))]
        calling = [site for each in items for site in each.site.outwards()]
        for candidates in (feeding, calling, [each.site for each in every]):
            if found := [hunk for site in candidates for hunk in self.hunks_at(site)]:
                return list(dict.fromkeys(found))
        return list(self.hunks)

    def _unknown(self, proofs: tuple[Outcome, Outcome] | None) -> Decision:
        for own, other in (proofs[::-1], proofs) if proofs else ():
            keys = {each.key for each in other.unread}
            if alone := next((each for each in own.unread if each.key not in keys), None):
                return Decision("unknown", (), alone.reason, alone.site)
        if self._stopped:
            return Decision("unknown", (), *self._stopped)
        visits = [*self.examples.new.visits, *self.examples.old.visits] if self.examples else []
        reason = (
            "the limit of work for one entry point was reached"
            if self.budget.is_spent
            else "neither a proof nor an input that differs was found"
        )
        return Decision("unknown", (), reason, next((each.site for each in visits if not each.is_header), None))


def _note(old: Outcome, new: Outcome) -> str:
    ours, theirs = ({_message(site) for site in outcome.refusals} for outcome in (old, new))
    before, after = _error_arguments(old), _error_arguments(new)
    has_other_arguments = any(before[error] != after[error] for error in before.keys() & after.keys())
    return "it reverts with another message" if (ours - theirs and theirs - ours) or has_other_arguments else ""


def _error_arguments(outcome: Outcome) -> dict[tuple[str, str], list[str]]:
    """By function and error, the members that its arguments name. A plain name may only have been renamed."""
    return {
        (site.function.name, _message(site)): [
            word for dot, word in pairwise(tokens_of(site.file.text, site.node)) if dot == "."
        ]
        for site in outcome.refusals
        if site.function and isinstance(site.node, nodes.Revert)
    }


def _message(site: Site) -> str:
    """Of a `require` or a `revert`: its string, or its error's name."""
    node, words = site.node, tokens_of(site.file.text, site.node)[1:]
    if isinstance(node, nodes.ExpressionStatement) and isinstance(call := node.expression, nodes.Call):
        words = [word for each in call.arguments[1:] for word in tokens_of(site.file.text, each)]
    return next((word for word in words if word not in "();"), "")
