"""The exact runs of an entry point in two versions, and the questions that regressions ask of them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from sentry.changes.behaviour.edits import Hunk
from sentry.changes.behaviour.examples import Examples, Goal
from sentry.changes.behaviour.executor.outcome import Check, Event, Message, Outcome, Site, Write
from sentry.changes.behaviour.pair import Pair, Shown
from sentry.changes.behaviour.terms.term import Op, Term
from sentry.changes.regressions.matching import EntryChange
from sentry.facts.summary import model
from sentry.facts.summary.sites import routine_of, span
from sentry.solidity.syntax import nodes
from sentry.support.lazy import cached_property

Step = Write | Message
Part = TypeVar("Part", model.Condition, model.Effect)
_MOST_GIVEN = 3
_EVERYWHERE = frozenset(("msg.sender", "this"))


def is_argument(subject: str) -> bool:
    return subject.startswith("argument ")


def is_answer(subject: str) -> bool:
    """Of another contract."""
    return subject.endswith(")")


class Runs:
    def __init__(self, pair: Pair, examples: Examples, change: EntryChange) -> None:
        self.pair, self.examples, self.change = pair, examples, change
        self.old, self.new = examples.old, examples.new
        self._subjects: dict[Term, frozenset[str]] = {}
        self._codes: dict[nodes.Node, str] = {}

    def subjects(self, *terms: Term) -> frozenset[str]:
        """The arguments, variables and answers of other contracts that these are worked out from."""
        return frozenset[str]().union(*[self._subjects_of(term) for term in terms]) - _EVERYWHERE

    def _subjects_of(self, term: Term) -> frozenset[str]:
        if (known := self._subjects.get(term)) is None:
            own: Iterable[str] = ()
            if term.op is Op.SYMBOL and term.label and term.label.text:
                name = str(term.data).partition("@")[0]
                is_asked = any(arg.op is Op.RECORD and arg.args for arg in term.args) or name.startswith("decoded")
                own = [term.label.text.removesuffix(" succeeds") if is_asked else name]
            is_world = term.op is Op.RECORD and term.data == "after"
            args = () if is_world else term.args
            known = self._subjects[term] = frozenset(own).union(*[self._subjects_of(arg) for arg in args])
        return known

    def about(self, effect: Step | Event) -> frozenset[str]:
        if isinstance(effect, Write):
            return self.subjects(effect.value, *effect.place.keys) | {effect.place.path.name}
        return self.subjects(effect.identity)

    def code(self, site: Site) -> str:
        """The same in both versions, whatever the layout and the renames."""
        if site.node not in self._codes:
            self._codes[site.node] = self.change.versions.spelled(site.code)
        return self._codes[site.node]

    def way(self, site: Site) -> tuple[nodes.Node, ...]:
        """The rounds of a loop share one."""
        return tuple([each.node for each in site.outwards() if type(each.node) is not nodes.Node])

    def count(self, named: Iterable[tuple[str, Site]]) -> Counter[str]:
        return Counter(name for name, _ in {(name, self.way(site)) for name, site in named})

    def is_edited(self, site: Site, *more: Site | None) -> bool:
        return any(self.pair.hunks_at(each) for each in (*site.outwards(), *filter(None, more)))

    @cached_property
    def steps(self) -> tuple[list[Step], list[Step]]:
        old, new = ([each for each in side.effects if not isinstance(each, Event)] for side in (self.old, self.new))
        return old, new

    def shown(self, goals: Iterable[Goal]) -> Shown | None:
        goals, examples = list(goals), self.examples
        searched = (each for starts in ((0, 1), (2, 3)) for goal in goals for each in examples.search(goal, starts))
        return self.pair.first(examples, searched)

    def shown_for(self, hunk: Hunk) -> Shown | None:
        """The example that the verdict has for this edit."""
        return next((each for each in self.pair.shown if hunk in each.hunks), None)

    def visits(self, outcome: Outcome, hunk: Hunk) -> Iterator[Site]:
        return (each.site for each in outcome.visits if hunk in self.pair.hunks_at(each.site))

    def site_of(self, site: Site, test: Site | None = None) -> model.Site:
        """As a summary gives one. With `test`, the statement is the `revert` under that condition."""
        links: list[model.Link] = []
        for each in site.outwards():
            function, node = each.function, each.node
            if function and (type(node) is not nodes.Node or not links):
                start = test.node.start if test and not links else node.start
                code = test.code if test and not links else each.code
                computes = bool(function.node.returns) and (
                    function.node.mutability == "pure" or each.file.is_dependency
                )
                links.append(model.Link(routine_of(function), span(each.file, start, node.end), code, computes))
        return tuple(reversed(links))

    def summarised(self, parts: Sequence[Part], item: Check | Step) -> list[Part]:
        """The parts of a summary that stand for it. A summary stops at a library's well-known functions."""
        test = item.test if isinstance(item, Check) and isinstance(item.site.node, nodes.Revert) else None
        own = self.site_of(item.site, test)

        def is_it(site: model.Site) -> bool:
            places = ((ours.location, theirs.location) for ours, theirs in zip(own, site, strict=False))
            return all(a.path == b.path and a[1:3] < b[3:5] and b[1:3] < a[3:5] for a, b in places)

        return [part for part in parts if own and part.site and is_it(part.site)]


def deed_of(step: Step) -> str:
    return step.place.path.name if isinstance(step, Write) else f"call {step.name}"


def told(step: Step) -> str:
    if isinstance(step, Write):
        return step.place.path.text.format(*["..."] * step.place.path.arity)
    return f"{step.callee}.{step.name}()" if step.callee else step.name


def with_example(says: str, shown: Shown | None, kinds: Sequence[str] = ()) -> str:
    if shown is None:
        return says
    seen = next((each for each in shown.observations if each.kind in kinds), shown.observations[0])
    given = ", ".join(f"{name} = {value}" for name, value in shown.difference(seen).given[:_MOST_GIVEN])
    if seen.kind == "accepts":
        return f"{says} (it now accepts {given})" if given else says
    if seen.kind == "order":  # the alert has said which
        return f"{says} (with {given})" if given else says
    what = seen.says
    if seen.old and not seen.new:  # the alert has said what is gone
        what = what.partition(": ")[2] or what.replace("no longer calls", "it called").replace(
            "no longer pays", "it paid"
        )
    return f"{says} (with {given}: {what})" if given else f"{says} ({what})"
