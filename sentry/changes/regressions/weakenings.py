"""A check is still there, and no longer protects what it did."""

from collections.abc import Iterator

from sentry.changes.regressions.losses import Loss, weightiest
from sentry.changes.regressions.matching import EntryChange
from sentry.facts.summary.model import CALLER, TIME, Action, Comparison, Condition, Effect, Purpose, Summary

_JUDGED_APART = (Purpose.LOCK, Purpose.ONCE, Purpose.GUARD, Purpose.RESULT)
_NO_LIMIT = (0, 2**256 - 1)


def weakening_losses(change: EntryChange) -> Iterator[Loss]:
    yield from _unsigned(change)
    yield from _about_another_account(change)
    yield from _avoidable(change)
    yield from _limits_not_passed_on(change)
    yield from _always_agrees(change)


def _arguments(subjects: frozenset[str]) -> set[str]:
    return {subject for subject in subjects if subject[0] == "$"}


def _name(summary: Summary, subject: str) -> str:
    position, dot, field = subject[1:].partition(".")
    known = position.isdigit() and int(position) < len(summary.identity.parameters)
    return f"{summary.identity.parameters[int(position)]}{dot}{field}" if known else "msg.sender"


def _unsigned(change: EntryChange) -> Iterator[Loss]:
    """A signature or a proof no longer covers an argument that is still acted on."""
    signatures = change.after.conditions_for(Purpose.SIGNATURE)
    covered = frozenset[str]().union(*(each.subjects for each in signatures))
    roots = {subject.partition(".")[0] for subject in covered}
    parts: list[Condition | Effect] = [*change.after.changes, *change.after.conditions_for(Purpose.DEADLINE)]
    for old in change.conditions.gone if signatures and "$data" not in covered else ():
        for subject in sorted(_arguments(old.subjects) - covered - roots if old.purpose is Purpose.SIGNATURE else ()):
            if subject.partition(".")[0] not in covered and any(subject in part.subjects for part in parts):
                fed = [each for each in change.after.changes if subject in each.subjects] or change.after.changes
                says = f"needed `{_name(change.before, subject)}` to be signed or proven, and now the caller picks it"
                yield Loss("signature_lost", says, old.site, weightiest(fed))


def _about_another_account(change: EntryChange) -> Iterator[Loss]:
    """The same state is tested, for another account than the one whose entry is changed."""

    def accounts(condition: Condition) -> set[str]:
        return _arguments(condition.subjects) | condition.subjects & {CALLER}

    def state(condition: Condition) -> frozenset[str]:
        return condition.subjects - accounts(condition)

    for old in change.conditions.gone:
        alike = [each for each in change.after.conditions if state(each) == state(old) and state(old) - {TIME}]
        new = next((each for each in alike if each in change.conditions.added and accounts(each) - accounts(old)), None)
        if new is None or old.purpose in (*_JUDGED_APART, Purpose.SIGNATURE):
            continue
        for dropped in sorted(accounts(old).difference(*map(accounts, alike))):
            writes = [each for each in change.after.changes if f"storage:{each.target}" in old.subjects]
            if write := next((each for each in writes if each.keys and each.keys[0].subjects == {dropped}), None):
                name = _name(change.before, dropped)
                says = f"required {old.text}, and now checks another account while it changes {write.text} of `{name}`"
                yield Loss("condition_lost", says, old.site, write)


def _avoidable(change: EntryChange) -> Iterator[Loss]:
    """The caller can now pick arguments that lead round a check."""
    conditions = change.conditions
    widened = [(old, new) for old in conditions.gone for new in conditions.added if old.clause < new.clause]
    for old, new in (*conditions.pairs, *widened):
        ways = (new.clause | new.unless) - old.clause - old.unless
        is_replaced = not old.clause | old.unless <= new.clause | new.unless
        if not ways or is_replaced or old.purpose in _JUDGED_APART or not old.clause:
            continue
        twins = [each for each in change.after.conditions if each is not new and each.subjects & old.subjects]
        if any(each in change.conditions.added or each.clause == old.clause for each in twins):
            continue  # the other way has a check of its own
        exposed = [
            now
            for was, now in change.effects.pairs
            if now.changes_state and was.is_behind(old) and (old.clause < new.clause or not now.is_behind(new))
        ]
        way = min((test for test in ways if _is_an_escape(test, change.after)), key=lambda t: t.text, default=None)
        if way and (effect := weightiest(exposed)):
            kind = "signature_lost" if old.purpose is Purpose.SIGNATURE else "condition_lost"
            yield Loss(kind, f"required {old.text}, and now skips that when {way.text}", old.site, effect)


def _is_an_escape(test: Comparison, summary: Summary) -> bool:
    """A special value, such as a zero amount, is a case of its own, unless the argument is only a switch."""
    is_switch = not any(test.subjects & effect.subjects for effect in summary.changes)
    return test.is_up_to_caller and (test.is_order or (is_switch and test.right.number == 0))


def _limits_not_passed_on(change: EntryChange) -> Iterator[Loss]:
    """Another contract was given the caller's minimum or deadline, and now gets one that cannot fail."""
    after = change.after
    parts: list[Condition | Effect] = [*after.conditions, *after.changes]
    for old, new in change.effects.pairs:
        for was, now in zip(old.operands, new.operands, strict=False) if new.action is Action.CALL else ():
            is_void = now.number in _NO_LIMIT or now.subjects == {TIME}
            if not (is_void and was.is_argument):
                continue
            is_still_taken = _name(change.before, was.form).partition(".")[0] in after.identity.parameters
            is_used = any(was.form in part.subjects for part in parts)
            if is_still_taken and not is_used and len(old.operands) == len(new.operands):
                says = f"passed `{was.text}` to {old.text}, and now ignores it and passes {now.text}"
                yield Loss("condition_lost", says, old.site, new)


def _always_agrees(change: EntryChange) -> Iterator[Loss]:
    """A view that other contracts ask about an account now gives the same yes for all."""
    for old, new in change.effects.pairs if change.after.identity.routine.is_view else ():
        if new.action is Action.RETURN and [each.number for each in new.operands] == [1] and len(old.operands) == 1:
            (answer,) = old.operands
            if answer.is_from_arguments and any(subject.startswith("storage:") for subject in answer.subjects):
                yield Loss("condition_lost", f"answered by {answer.text}, and now always says yes", old.site, None)
