"""An entry point accepts what a check refused: the check is gone, turned round, widened, or made too early."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from sentry.changes.behaviour.executor.outcome import Check, Outcome, Write, one_line
from sentry.changes.behaviour.observations import clipped
from sentry.changes.behaviour.pair import Shown
from sentry.changes.behaviour.terms.logic import all_of, any_of, conjuncts, negated
from sentry.changes.behaviour.terms.term import FALSE, ONE, ZERO, Op, Term, subterms
from sentry.changes.regressions.access import is_judged_as_access, names_the_caller, opened_by
from sentry.changes.regressions.losses import Loss, main_effect, weightiest
from sentry.changes.regressions.runs import Runs, Step, deed_of, is_answer, is_argument, told, with_example
from sentry.facts.summary.model import Condition, Effect, Purpose
from sentry.findings import Severity
from sentry.solidity.known import KNOWN_PREFIX
from sentry.solidity.syntax import nodes
from sentry.solidity.syntax.code import tokens

_KINDS = {
    Purpose.PAUSE: "pause_lost",
    Purpose.SIGNATURE: "signature_lost",
    Purpose.NONCE: "signature_lost",
    Purpose.DEADLINE: "signature_lost",
}
_PANICS = ("an underflow", "a division by zero", "an index out of range")
_BRANCHING = frozenset(("if", "?", "|", "&"))
_MOST_CLAUSES = 12  # that are looked into, for one entry point


class Clause(NamedTuple):
    """One thing that the code demands in so many words."""

    term: Term
    check: Check
    code: str

    @property
    def is_branch(self) -> bool:
        return self.check.test is not None and isinstance(self.check.site.node, nodes.Revert)

    @property
    def text(self) -> str:
        site = self.check.site
        own = next((each for each in site.outwards() if not each.file.path.startswith(KNOWN_PREFIX)), site)
        if own is not site:  # nobody can look up the words of our model of a library
            return f"`{clipped(own.code.rstrip(';'))}` to pass"
        if self.is_branch and self.check.test:
            return f"`{clipped(self.check.test.code)}` to be false"
        call = site.node.expression if isinstance(site.node, nodes.ExpressionStatement) else None
        if isinstance(call, nodes.Call) and call.arguments and not self.check.cause:
            return f"`{clipped(one_line(site.file, call.arguments[0].start, call.arguments[0].end))}`"
        return f"`{clipped(site.code.rstrip(';'))}` to pass"


def condition_losses(runs: Runs) -> Iterator[Loss]:
    change = runs.change
    old = list(_clauses(runs, runs.old, change.before.conditions))
    new = list(_clauses(runs, runs.new, change.after.conditions))
    gone, added = _only_in(runs, old, new), _only_in(runs, new, old)
    for clause in gone[:_MOST_CLAUSES]:
        if loss := _of_gone(runs, clause, added):
            yield loss
    kept = {clause.term for clause in new}
    altered = [each for each in old if each.term not in kept and each not in gone]
    yield from filter(None, (_too_early(runs, each, new) for each in altered[:_MOST_CLAUSES]))
    yield from _skipped(runs, old, new)
    yield from _always_agrees(runs)
    yield from _unshielded(runs)


def _clauses(runs: Runs, outcome: Outcome, summarised: tuple[Condition, ...]) -> Iterator[Clause]:
    for check in outcome.checks:
        node = check.site.node
        if check.cause:  # a call that is made only so that it can revert counts as a check
            is_alone = isinstance(node, nodes.Invocation | nodes.ExpressionStatement) and check.cause.endswith(
                "reverts"
            )
            if not (is_alone and any(each.is_call for each in runs.summarised(summarised, check))):
                continue
        is_branch = check.condition is FALSE and check.test is not None and bool(check.guard)
        code = runs.code(check.test if is_branch and check.test else check.site)
        if not code.startswith(" assert "):  # which states what cannot fail
            holds = negated(check.guard[-1]) if is_branch else check.condition
            yield from (Clause(term, check, code) for term in conjuncts(holds) if term is not FALSE)


def _only_in(runs: Runs, own: list[Clause], other: list[Clause]) -> list[Clause]:
    """The other version neither has the same term, nor runs the same statement as often."""
    terms = {each.term for each in other}
    ours, theirs = (runs.count((each.code, each.check.site) for each in side) for side in (own, other))
    found = (each for each in own if each.term not in terms and ours[each.code] > theirs[each.code])
    return list({(runs.way(each.check.site), runs.subjects(each.term)): each for each in reversed([*found])}.values())[
        ::-1
    ]


def _of_gone(runs: Runs, old: Clause, added: list[Clause]) -> Loss | None:
    change, about = runs.change, runs.subjects(old.term)
    lost = runs.summarised(change.conditions.gone, old.check)
    known = lost or runs.summarised(change.before.conditions, old.check)
    condition = known[0] if known else None
    purpose = condition.purpose if condition else Purpose.OTHER
    if purpose in (Purpose.LOCK, Purpose.ONCE) or (purpose is Purpose.RESULT and _order(old.term) is None):
        return None  # each has a kind of its own
    site = condition.site if condition else runs.site_of(old.check.site, old.check.test if old.is_branch else None)
    protected = _protected(runs, old)
    if protected is None or not site:
        return None
    effect = _summarised(runs, protected)
    if new := next((each for each in added if _is_reversed(old.term, each.term)), None):
        if effect and _now_guards(runs, new, effect):
            return None
        is_grave = _KINDS.get(purpose) == "signature_lost" or bool(condition and names_the_caller(condition))
        says = with_example(f"required {old.text}, and now {new.text}", _accepted(runs, old, [])[0])
        return Loss("condition_reversed", says, site, effect, Severity.HIGH if is_grave else None)
    widened = next((each for each in added if _is_widened(runs, old.term, each.term, added)), None)
    if (condition and is_judged_as_access(change, condition)) or (not widened and _is_replaced(runs, about, added)):
        return None
    shown, is_possible = _accepted(runs, old, protected)
    # A run that is cut short also misses checks that are still there.
    kept = {change.way(each.site) for each in change.conditions.added}
    if not (shown or (is_possible and any(change.way(each.site) not in kept for each in lost))):
        return None
    if condition and effect and not widened and (opened := opened_by(condition, effect)):
        return opened
    if shown and _is_range_check(runs, old, protected):  # unlike a calculation's own checks, which go when it does
        site = tuple(link._replace(computes=False) for link in site)
    says = f"required {old.text}, and {f'now only {widened.text}' if widened else 'no longer does'}"
    return Loss(_KINDS.get(purpose, "condition_lost"), with_example(says, shown), site, effect)


def _now_guards(runs: Runs, new: Clause, effect: Effect) -> bool:
    """Turned round, it keeps strangers out of what they could do before."""
    guards = {each.site for each in effect.who if each.is_privileged}
    is_guard = any(each.site in guards for each in runs.summarised(runs.change.after.conditions, new.check))
    return is_guard and all(each.is_open for each in runs.change.before.like(effect))


def _is_range_check(runs: Runs, old: Clause, protected: list[Step]) -> bool:
    """A checked cast has become a plain one."""
    value = [each for each in _order(old.term) or () if each.op is not Op.NUMBER]
    written = subterms(each.value if isinstance(each, Write) else each.identity for each in protected)
    return len(value) == 1 and any(each.op is Op.WRAP and each.args[0] is value[0] for each in written)


def _accepted(runs: Runs, old: Clause, protected: list[Step]) -> tuple[Shown | None, bool]:
    """An input that it refused, and on which what it protected now happens. And whether there can be one."""
    goal = runs.examples.only_fails(old.check, True)
    happens = [any_of(all_of(each.guard) for each in protected)] if protected else []
    goal = goal._replace(conditions=[negated(old.term), *happens, *goal.conditions])
    if shown := runs.shown([goal]):
        return shown, True
    near = [each for each in goal.conditions if not runs.subjects(each).isdisjoint(runs.subjects(old.term))]
    if runs.examples.is_impossible([negated(old.term), *happens, *near]):
        return None, False
    return runs.pair.first(runs.examples, runs.examples.solved(goal)), True


def _protected(runs: Runs, old: Clause) -> list[Step] | None:
    """The steps of the head that it stood before. None if it went away together with what it vouched for."""
    before, after = runs.steps
    about, kept = runs.subjects(old.term), {deed_of(each) for each in after}
    later = {id(each) for each in runs.old.effects[old.check.effects_before :]}
    own = [each for each in before if not each.site.is_in_modifier] or before
    behind = [each for each in own if id(each) in later] or own
    related = [each for each in behind if not about.isdisjoint(runs.about(each))]
    used, still_used = (frozenset[str]().union(*map(runs.about, side)) for side in (before, after))
    named = runs.subjects(*(word.term for _, word in runs.new.parameters))
    marks = {(deed_of(each), each.value) for each in after if isinstance(each, Write)}
    if any(isinstance(each, Write) and each.value is ONE and (deed_of(each), ONE) not in marks for each in related):
        return None
    if any(deed_of(each) not in kept for each in related) or (about & used) - still_used:
        return None
    if any(
        is_argument(subject) and subject.partition("/")[0] not in {n.partition("/")[0] for n in named}
        for subject in about
    ):
        return None
    deeds = {deed_of(each) for each in related or behind}
    found = [each for each in after if deed_of(each) in deeds]
    return found if found or not before else None


def _summarised(runs: Runs, steps: list[Step]) -> Effect | None:
    effects = runs.change.after.changes
    return weightiest([each for step in steps[:20] for each in runs.summarised(effects, step)]) or main_effect(
        runs.change.after
    )


def _alternatives(term: Term) -> set[Term]:
    return set(map(negated, term.args[0].args)) if term.op is Op.NOT and term.args[0].op is Op.ALL else {term}


def _order(term: Term) -> tuple[Term, Term] | None:
    """The lesser and the greater."""
    if term.op is Op.LESS:
        return term.args[0], term.args[1]
    return (term.args[0].args[1], term.args[0].args[0]) if term.op is Op.NOT and term.args[0].op is Op.LESS else None


def _as_bound(term: Term) -> tuple[Term, Term] | None:
    """`x < 1` is kept as `x == 0`, and `x > 0` as its negation."""
    test = term.args[0] if term.op is Op.NOT else term
    if test.op is not Op.EQUAL or ZERO not in test.args:
        return None
    value = test.args[test.args[0] is ZERO]
    return (value, ONE) if test is term else (ONE, value)


def _is_reversed(old: Term, new: Term) -> bool:
    was, now = _alternatives(old) - _alternatives(new), _alternatives(new) - _alternatives(old)
    if old is negated(new) or len(was) != 1 or len(now) != 1:
        return old is negated(new)
    (one,), (other,) = was, now
    ours, theirs = _order(one), _order(other)
    if (ours or theirs) and (was_bound := ours or _as_bound(one)) and (now_bound := theirs or _as_bound(other)):
        pairs = zip(was_bound, reversed(now_bound), strict=True)
        return all(a is b or (a.op is b.op is Op.NUMBER and abs(a.low - b.low) <= 1) for a, b in pairs)
    # An exact price has become the most that may be sent.
    is_capped = theirs and one.op is Op.EQUAL and {*one.args} == {*theirs} and theirs[0].data == "msg.value"
    return one is negated(other) or bool(is_capped)


def _is_widened(runs: Runs, old: Term, new: Term, added: list[Clause]) -> bool:
    """It has another way to hold: one that had to hold as well, or one that the caller picks at no cost."""
    was, now = _alternatives(old), _alternatives(new)
    if not was < now:
        return False
    demanded = {
        part
        for check in runs.old.checks
        for part in (*conjuncts(check.condition), *conjuncts(negated(all_of(check.guard[-1:]))))
    }
    used = frozenset[str]().union(*map(runs.about, runs.steps[1]))
    ways = [(each, runs.subjects(each)) for each in now - was]
    return any(
        each in demanded or (about and all(map(is_argument, about)) and (_order(each) or about.isdisjoint(used)))
        for each, about in ways
    )


def _is_replaced(runs: Runs, about: frozenset[str], added: list[Clause]) -> bool:
    """A new check tests some of the same state, or has another contract judge the same arguments.

    If this one tested only arguments, one of those is enough.
    """
    tested = runs.subjects(*(each.term for each in added))
    state = {subject for subject in about if not is_argument(subject) and subject != "block.timestamp"}
    given = {subject for subject in about if is_argument(subject)}
    is_asked = bool(given) and given <= tested and any(map(is_answer, tested))
    return is_asked or not tested.isdisjoint(state or about)


def _too_early(runs: Runs, old: Clause, new: list[Clause]) -> Loss | None:
    """A test of the state that the function leaves has become one of the state that it finds."""
    twins = [each for each in new if each.code == old.code]
    earlier = [each for each in runs.old.effects[: old.check.effects_before] if isinstance(each, Write)]
    parts = set(subterms([old.term])) if twins else set()
    for write in (each for each in earlier if each.value in parts and each.value is not each.replaced):
        if all(
            any(
                deed_of(each) == deed_of(write)
                for each in runs.new.effects[twin.check.effects_before :]
                if isinstance(each, Write)
            )
            and not any(
                deed_of(each) == deed_of(write)
                for each in runs.new.effects[: twin.check.effects_before]
                if isinstance(each, Write)
            )
            for twin in twins
        ) and (shown := _accepted(runs, old, [])[0]):
            says = with_example(f"required {old.text} after it changed {told(write)}, and now only before", shown)
            site = runs.site_of(old.check.site, old.check.test if old.is_branch else None)
            return Loss("condition_lost", says, site, main_effect(runs.change.after), beside=runs.site_of(write.site))
    return None


def _skipped(runs: Runs, old: list[Clause], new: list[Clause]) -> Iterator[Loss]:
    """A new branch on an argument's size leads round a check. A special value, such as zero, is a case of its own."""
    guards = {part for each in old for test in each.check.guard for part in conjuncts(test)}
    for clause in new:
        fresh = (part for test in clause.check.guard for part in conjuncts(test) if part not in guards)
        way = next((each for each in fresh if _order(each) and all(map(is_argument, runs.subjects(each) or "-"))), None)
        was = next((each for each in old if each.code == clause.code), None) if way else None
        if (
            was
            and way is not negated(clause.term)
            and (protected := _protected(runs, was))
            and len([e for e in new if e.code == was.code]) == len([e for e in old if e.code == was.code])
        ):
            goal = runs.examples.only_fails(was.check, True)
            happens = any_of(all_of(each.guard) for each in protected)
            if way and (shown := runs.shown([goal._replace(conditions=[negated(way), happens, *goal.conditions])])):
                says = with_example(f"required {was.text}, and now a branch on its arguments skips that", shown)
                yield Loss("condition_lost", says, runs.site_of(was.check.site), _summarised(runs, protected))
                return


def _unshielded(runs: Runs) -> Iterator[Loss]:
    """An edit only takes a test out, and what it kept from a panic now ends in one."""
    for shown in (each for each in runs.pair.shown if each.observations[0].kind == "refuses"):
        check = shown.observer.goal.check
        for hunk in shown.hunks if check and check.cause in _PANICS else ():
            was, now = Counter(tokens(hunk.edit.was)), Counter(tokens(hunk.edit.now))
            site = next(runs.visits(runs.old, hunk), None)
            if check and site and now <= was and not _BRANCHING.isdisjoint(was - now):
                says = with_example(f"took care to avoid {check.cause}, and no longer does", shown)
                yield Loss("condition_lost", says, runs.site_of(site), main_effect(runs.change.after))
                return


def _always_agrees(runs: Runs) -> Iterator[Loss]:
    """A view that other contracts ask about an account now gives the same yes for all."""
    answers = [word for outcome in (runs.old, runs.new) for _, word in outcome.results]
    if len(answers) == 2 and answers[1].term is ONE and answers[0].term is not ZERO and answers[1].type.kind == "bool":
        about = runs.subjects(answers[0].term)
        visit = next((each for each in runs.old.visits if not each.is_header), None)
        if visit and not runs.steps[0] and 0 < sum(map(is_argument, about)) < len(about):
            says = f"answered by `{clipped(visit.site.code.rstrip(';'))}`, and now always says yes"
            yield Loss("condition_lost", says, runs.site_of(visit.site), None)
