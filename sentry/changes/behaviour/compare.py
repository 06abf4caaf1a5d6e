"""The verdict on each entry point that a change reaches."""

from collections.abc import Iterator

from sentry.changes.behaviour.budget import FOR_A_CHANGE, FOR_KNOWN_EDITS, Budget
from sentry.changes.behaviour.edits import Hunk
from sentry.changes.behaviour.executor.outcome import Site
from sentry.changes.behaviour.lemmas import Lemmas
from sentry.changes.behaviour.pair import Decision, Pair
from sentry.changes.behaviour.selection import Reached, Selection
from sentry.changes.behaviour.terms.term import forget_unused_terms
from sentry.changes.behaviour.verdicts import Difference, EntryVerdict
from sentry.changes.versions import Versions
from sentry.facts.summary.sites import span
from sentry.findings import Location, Problem
from sentry.solidity.program.symbols import Contract, Function, Scope, Variable


class Behaviour:
    def __init__(self, versions: Versions, work: int | None = None) -> None:
        forget_unused_terms()
        self.selection, self._budget = Selection(versions), Budget(work or FOR_A_CHANGE)
        self._reserve = (
            self._budget.left * (FOR_A_CHANGE - FOR_KNOWN_EDITS) // FOR_A_CHANGE
        )  # for edits with no example
        self.verdicts: list[tuple[Reached, EntryVerdict]] = []
        self.problems: list[Problem] = []
        self.pairs: dict[tuple[str, str], Pair] = {}  # by the two keys, where they are not the same
        self._known: dict[tuple[str, str], EntryVerdict] = {}
        self._explained: set[Hunk] = set()
        self._alike: set[Hunk] = set()  # that have left some entry point the same
        self._lemmas = Lemmas(versions.edited, self._budget)
        for reached in _in_order(list(self.selection.reached())):
            bare = _bare(reached)
            try:
                self.verdicts.append((reached, self._verdict(reached, bare)))
            except Exception as error:  # one entry point's failure must not cost the others
                message = f"comparing {bare.name}() with the base failed: {error!r}"
                self.problems.append(Problem("internal", bare.home, None, message))
                self.verdicts.append((reached, bare._replace(reason="the comparison failed with an internal error")))
        self.verdicts.sort(key=lambda each: (each[1].home, each[1].contract, each[1].location, each[1].signature))

    def _verdict(self, reached: Reached, bare: EntryVerdict) -> EntryVerdict:
        old, new = reached.old, reached.new
        head = self.selection.versions.head.program
        if not new and bare.home in head.own_files and bare.home in head.unreadable:
            return bare._replace(reason="its file can no longer be read")
        if not (old and new):
            return _added_or_removed(reached, bare)
        if twin := self._known.get(reached.keys):
            return twin._replace(contract=bare.contract, home=bare.home, location=bare.location)
        note = self._lemmas.note_if_same(old, new, may_prove=not self._alike.isdisjoint(reached.hunks))
        if note is not None:
            return bare._replace(answer="same", reason=note)
        is_known = bool(reached.hunks) and self._explained.issuperset(reached.hunks)
        if is_known and self._budget.left < self._reserve:
            return bare._replace(
                reason="the limit of work was reached, after each edit on the way had shown a difference elsewhere"
            )
        if self._budget.is_spent:
            return bare._replace(reason="the limit of work for one change was reached")
        pair = Pair(old, new, reached.hunks, self._budget)
        decision = pair.decide(self._explained, is_likely=not self._alike)
        if decision.answer == "unknown" and (note := self._lemmas.note_if_same(old, new, may_prove=True)) is not None:
            decision = Decision("same", reason=note)
        if decision.answer == "same":
            self._alike.update(reached.hunks)
        else:
            self.pairs[reached.keys] = pair
        self._explained.update(hunk for each in decision.shown for hunk in each.hunks)
        verdict = bare._replace(
            answer=decision.answer,
            differences=tuple(each.difference() for each in decision.shown),
            reason=decision.reason,
            stopped_at=_stop(decision.site, reached),
            quotes=_files(reached),
        )
        if not (old.subject.reach.rests_on_others or new.subject.reach.rests_on_others):
            self._known[reached.keys] = verdict
        return verdict


def _in_order(reached: list[Reached]) -> Iterator[Reached]:
    """If the limit is reached, each edit has had its smallest entry point run."""
    seen: set[Hunk] = set()
    later = []
    for each in sorted(reached, key=lambda each: (_is_view(each), each.size)):
        if seen.issuperset(each.hunks):
            later.append(each)
        else:
            seen.update(each.hunks if each.old and each.new else ())
            yield each
    yield from later


def _is_view(reached: Reached) -> bool:
    entry = reached.latest.entry
    return isinstance(entry, Variable) or (isinstance(entry, Function) and entry.is_view)


def _files(reached: Reached) -> tuple[str, ...]:
    sides = filter(None, (reached.old, reached.new))
    declared = (each for side in sides for each in side.subject.reach.closure(side.entry))
    return tuple(sorted({each.scope.file.path for each in declared if isinstance(each, Function | Variable)}))


def _bare(reached: Reached) -> EntryVerdict:
    entry, home = reached.latest.entry, reached.home
    entry = entry.constructor or entry if isinstance(entry, Contract) else entry
    scope: Scope = entry if isinstance(entry, Contract) else entry.scope
    file, node = (home.file, home.definitions) if scope.file.is_dependency else (scope.file, entry.node)
    place = span(file, node.start, node.end)
    return EntryVerdict(getattr(home, "name", ""), reached.signature, place, home.file.path, "unknown")


def _added_or_removed(reached: Reached, bare: EntryVerdict) -> EntryVerdict:
    entry, edits = reached.latest.entry, tuple(hunk.edit for hunk in reached.hunks)
    if isinstance(entry, Function) and entry.node.visibility == "internal":
        what = "adds" if reached.new else "removes"
        return bare._replace(reason=f"the change {what} it, and code that is not on disk may call it")
    kind, says = ("added", "is new") if reached.new else ("removed", "is gone, so a call to it reverts")
    if not reached.new and isinstance(reached.home, Contract) and reached.home.has_function("fallback"):
        says = "is gone, so a call to it runs the fallback"
    return bare._replace(answer="differs", differences=(Difference(kind, says, edits),))


def _stop(site: Site | None, reached: Reached) -> Location | None:
    """In the project's own code in the head."""
    own = next((each for each in site.outwards() if not each.file.is_dependency), None) if site else None
    if own and own.file.program is reached.home.file.program:
        return span(own.file, own.node.start, own.node.end)
    return reached.hunks[0].edit.location if site and reached.hunks else None
