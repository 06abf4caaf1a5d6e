"""A call's failure made the function revert, and no longer does."""

from collections.abc import Iterator

from sentry.changes.regressions.losses import Loss
from sentry.changes.regressions.matching import EntryChange
from sentry.facts.summary.model import Action, Condition, Effect, Purpose


def unchecked_results(change: EntryChange) -> Iterator[Loss]:
    kept = [(old, new) for old, new in change.effects.pairs if new.changes_state]
    tests = [each for each in change.conditions.gone if each.purpose is Purpose.RESULT]
    for old, new in kept:
        is_dropped = not new.checked or _is_only_reported(change, tests, new)
        if old.checked and is_dropped and not any(e.checked and e.is_like(new) for e in change.effects.added):
            says = f"checked the result of {old.text}, and now goes on when it fails"
            yield Loss("result_unchecked", says, tests[0].site if tests else old.site, new)


def _is_only_reported(change: EntryChange, tests: list[Condition], call: Effect) -> bool:
    """Its failure made the function revert. Now the result is at most logged, and nothing new makes up for it."""
    result, after = f"call:{call.target}", change.after
    parts: list[Condition | Effect] = [*after.conditions, *(e for e in after.effects if e.action is not Action.EMIT)]
    is_handled = any(result in part.subjects for part in parts) or change.conditions.added or _does_more(change)
    return any(result in test.subjects for test in tests) and not is_handled


def _does_more(change: EntryChange) -> bool:
    return any(effect.changes_state for effect in change.effects.added)
