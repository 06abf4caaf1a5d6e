"""Something that had to hold need not any more."""

import re
from collections.abc import Iterator
from itertools import product

from sentry.changes.regressions.losses import Loss, deed, weightiest
from sentry.changes.regressions.matching import EntryChange, Matched
from sentry.facts.summary.clauses import implies, reverses
from sentry.facts.summary.model import (
    CALLER,
    REVERT,
    Action,
    Clause,
    Comparison,
    Condition,
    Effect,
    Purpose,
    Standing,
    Summary,
)
from sentry.findings import Severity
from sentry.solidity.syntax.code import names_in

_KINDS = {
    Purpose.PAUSE: "pause_lost",
    Purpose.SIGNATURE: "signature_lost",
    Purpose.NONCE: "signature_lost",
    Purpose.DEADLINE: "signature_lost",
}
_JUDGED_APART = (Purpose.LOCK, Purpose.ONCE)
_EVERYWHERE = {CALLER, "this"}
_KEYWORDS = {"require", "assert", "address", "msg", "sender", "this", "block", "length", "uint256", "true", "false"}


def condition_losses(change: EntryChange) -> Iterator[Loss]:
    gone = [old for old in change.conditions.gone if old.purpose not in _JUDGED_APART and old.clause]
    gone, added = [old for old in gone if _is_a_protection(old)], change.conditions.added
    added = [new for new in added if not any(_only_asks(new, old) for old in gone)]
    for old in list(gone):
        if new := next((new for new in added if _is_reversed(old, new)), None):
            gone.remove(old)
            is_grave = _KINDS.get(old.purpose) == "signature_lost" or _names_the_caller(old)
            is_opposite = reverses(*old.clause - new.clause, *new.clause - old.clause)
            says = f"required {old.text}, and now requires {'the reverse,' if is_opposite else 'only'} {new.text}"
            yield Loss(
                "condition_reversed", says, old.site, _protected(change, old), Severity.HIGH if is_grave else None
            )
    yield from _caller_left_out(change, gone, added)
    in_place = Matched(gone, added, lambda condition: (change.way(condition.site), len(condition.clause)))
    yield from _checked_too_early(change, [*change.conditions.pairs, *in_place.pairs])
    for old in in_place.gone:
        if _is_implied(change, old) or _is_judged_as_access(change, old) or _is_success_flag(old):
            continue
        if _became_a_branch(change, old) or _lost_its_parameter(change, old):
            continue
        joined = next((new for new in in_place.added if _joins(new, old, gone)), None)
        is_lost = joined or not _is_rewritten(old, in_place.added)
        if is_lost and not change.before.effects and not change.after.effects:  # it is there only to revert
            yield Loss("condition_lost", f"reverted unless {old.text}, and no longer does", old.site, None)
        elif is_lost and (effect := _protected(change, old)):
            if _names_the_caller(old) and not joined and effect.may_be_open:
                says = f"required {old.text}, and now anyone can {deed(effect)}"
                yield Loss("access_opened", says, old.site, effect, None if effect.changes_state else Severity.MEDIUM)
                continue
            if not joined and (relay := _relay(old, effect)):
                says = f"required {old.text}, and now anyone can {deed(effect)} through {relay}"
                yield Loss("access_opened", says, old.site, effect)
                continue
            now = f"now only {joined.text}" if joined else "no longer does"
            yield Loss(_KINDS.get(old.purpose, "condition_lost"), f"required {old.text}, and {now}", old.site, effect)


def _is_a_protection(condition: Condition) -> bool:
    """An assertion states what cannot fail, and so does a test of constants."""
    return bool(condition.subjects - {"this"}) and not (
        condition.site[-1].code.startswith("assert") and condition.purpose is Purpose.OTHER
    )


def _caller_left_out(change: EntryChange, gone: list[Condition], added: list[Condition]) -> Iterator[Loss]:
    """The same contract is asked the same question, and no longer about the caller."""
    for old in gone if not any(CALLER in each.subjects for each in added) else ():
        asked = {subject for subject in old.subjects if subject.startswith("call:")}
        if old.purpose is Purpose.GUARD and CALLER in old.subjects and asked and not _is_judged_as_access(change, old):
            new = next((each for each in added if asked <= each.subjects), None)
            if new and (effect := _protected(change, old)) and effect.may_be_open:
                says = f"required {old.text}, and now {new.text}, so anyone can {deed(effect)}"
                yield Loss("access_opened", says, old.site, effect)


def _lost_its_parameter(change: EntryChange, old: Condition) -> bool:
    before, after = change.before.identity.parameters, change.after.identity.parameters
    gone = {f"${position}" for position, name in enumerate(before) if name not in after}
    return len(after) < len(before) and any(subject.partition(".")[0] in gone for subject in old.subjects)


def _became_a_branch(change: EntryChange, old: Condition) -> bool:
    """The call no longer reverts, and skips all that the check protected."""
    protected = [new for was, new in change.effects.pairs if new.changes_state and was.is_behind(old)]
    return bool(protected) and all(
        any(_follows(known, old.clause) for known in change.after.tests_of(effect.branches)) for effect in protected
    )


def _is_success_flag(condition: Condition) -> bool:
    """Unlike a bound on an amount that comes back beside the flag."""
    return condition.purpose is Purpose.RESULT and not any(test.is_order for test in condition.clause)


def _only_asks(new: Condition, old: Condition) -> bool:
    """The call whose answer was tested is still made, and its answer is dropped."""
    sides = {side for test in old.clause for side in test[1:] if test.right.text != REVERT}
    return all(test.right.text == REVERT and test.left in sides for test in new.clause) and bool(new.clause)


def _relay(condition: Condition, effect: Effect) -> str | None:
    """The one permitted caller is a contract that passes messages on, and this asked it who had sent one."""
    callers = [each for guard in effect.who for each in guard.principals if each.standing is Standing.ACCOUNT]
    for test, caller in product(condition.clause if len(condition.clause) == 1 else (), callers):
        for asked, wanted in ((test.left, test.right), (test.right, test.left)):
            is_answer = any(re.fullmatch(rf"{re.escape(side.form)}\.\w+\(\)", asked.form) for side in caller.test[1:])
            if test.relation == "==" and is_answer and wanted.subjects and not wanted.is_from_arguments:
                return caller.text
    return None


def _names_the_caller(condition: Condition) -> bool:
    """A guard of one item of a batch, or of the account that an argument names."""
    if condition.purpose is Purpose.GUARD and any(CALLER in test.subjects for test in condition.unless):
        return True  # whoever does not act for themselves needs it
    sides = [(test.relation, {test.left.form, test.right.form}) for test in condition.clause]
    return all(relation == "==" and "msg.sender" in forms and "tx.origin" not in forms for relation, forms in sides)


def _is_reversed(old: Condition, new: Condition) -> bool:
    was, now = old.clause - new.clause, new.clause - old.clause
    is_one_test = len(was) == len(now) == 1 and len(old.unless) == len(new.unless)
    return is_one_test and (reverses(*was, *now) or _caps_the_payment(*was, *now))


def _caps_the_payment(was: Comparison, now: Comparison) -> bool:
    """An exact price has become the most that may be sent."""
    return was.relation == "==" and now.is_order and {*was[1:]} == {*now[1:]} and now.left.form == "msg.value"


def _follows(known: Clause, wanted: Clause) -> bool:
    return bool(known) and all(any(implies(test, other) for other in wanted) for test in known)


def _is_implied(change: EntryChange, old: Condition) -> bool:
    wanted = old.clause | old.unless
    certain = [
        *change.after.implied,
        *(test for c in change.after.conditions if len(c.clause | c.unless) == 1 for test in c.clause),
    ]
    return (
        any(_follows(new.clause | new.unless, wanted) for new in change.after.conditions)
        or any(implies(test, other) for test in change.after.implied for other in old.clause)
        or any(_follows_in_two_steps(certain, test) for test in old.clause if test.is_order)
    )


def _follows_in_two_steps(certain: list[Comparison], wanted: Comparison) -> bool:
    above = [test for test in certain if test.is_order and test.left == wanted.left]
    return any(
        implies(test, Comparison("<=" if first.relation == "<" else wanted.relation, first.right, wanted.right))
        for first in above
        for test in certain
    )


def _is_judged_as_access(change: EntryChange, old: Condition) -> bool:
    """A guard of whole effects, unless the caller had to pass a stricter one too."""
    for effect in (
        change.before.changes or change.before.effects if old.purpose in (Purpose.GUARD, Purpose.SIGNATURE) else ()
    ):
        for guard in effect.who:
            if old.clause <= {principal.test for principal in guard.principals} and not guard.is_doubtful:
                return guard.is_privileged or not any(
                    other.is_privileged or other != guard for other in effect.who if not other.is_doubtful
                )
    return False


def _joins(new: Condition, old: Condition, gone: list[Condition]) -> bool:
    """`&&` turned `||`."""
    return old.clause < new.clause and new.clause <= frozenset().union(*(each.clause for each in gone))


def _is_rewritten(old: Condition, added: list[Condition]) -> bool:
    """A new condition speaks of the same things."""
    about = old.subjects - _EVERYWHERE or old.subjects
    if about and about <= frozenset().union(*(new.subjects for new in added)):
        return True
    words = names_in(old.site[-1].code) - _KEYWORDS
    for new in added:
        if any(_is_akin(was, now) for was in old.clause for now in new.clause):
            return True
        if (old.purpose is new.purpose is not Purpose.OTHER) or _asked(old) & _asked(new):
            return True
        if words and 2 * len(words & names_in(new.site[-1].code)) > len(words) and not new.subjects < old.subjects:
            return True
    return False


def _asked(condition: Condition) -> set[str]:
    """The contracts whose answer to a question with no arguments is tested."""
    sides = (side.form for test in condition.clause for side in test[1:])
    return {form.rpartition(".")[0] for form in sides if form.endswith("()") and "." in form}


def _is_akin(was: Comparison, now: Comparison) -> bool:
    """The same thing is bounded from the same side, or compared in the same way."""
    if was.is_order and (now.is_order or now.relation == "=="):
        return bool(was.left.subjects & now.left.subjects or was.right.subjects & now.right.subjects)
    return was.relation == now.relation and bool(was.subjects & now.subjects - _EVERYWHERE)


def _protected(change: EntryChange, old: Condition) -> Effect | None:
    """What is left of the effects that it protected. None if it went away together with one of them."""
    about = old.subjects - _EVERYWHERE
    gone = [effect for effect in change.effects.gone if effect.bit & old.paths and effect.changes_state]
    if any(effect.subjects & about for effect in gone):
        return None
    if about & _used(change.before) - _used(change.after):
        return None  # it vouched for a value that is no longer used
    kept = [new for was, new in change.effects.pairs if was.bit & old.paths]
    if change.before.changes and not any(effect.changes_state for effect in kept):
        return None
    return weightiest([e for e in kept if e.subjects & about and e.changes_state] or kept)


def _used(summary: Summary) -> set[str]:
    return {subject for effect in summary.effects if effect.action is not Action.EMIT for subject in effect.subjects}


def _checked_too_early(change: EntryChange, pairs: list[tuple[Condition, Condition]]) -> Iterator[Loss]:
    """A test of the state that the function leaves has become one of the state that it finds."""
    for old, new in pairs:
        for write in change.after.changes if old.updated - new.updated and old.purpose is Purpose.OTHER else ():
            if write.target in old.updated - new.updated and f"storage:{write.target}" in new.subjects:
                earlier = next((was for was, now in change.effects.pairs if now is write), None)
                is_foreseen = any(write.operands[0].form in side.form for test in new.clause for side in test[1:])
                if earlier and write.bit & new.paths and not (is_foreseen and old.clause == new.clause):
                    says = f"required {old.text} after it changed {write.text}, and now only before"
                    yield Loss("condition_lost", says, old.site, write, beside=earlier.site)
                    break
