"""A new entry point is compared with its nearest siblings, as if they were its base."""

from collections.abc import Iterator, Sequence

from sentry.changes.regressions.losses import Loss, main_effect
from sentry.facts.summary.model import CALLER, Action, Condition, Effect, Purpose, Summary, overlap

_ABOUT_STATE = (Purpose.OTHER, Purpose.PAUSE)


def unlike_siblings(new: Summary, others: Sequence[Summary]) -> Iterator[Loss]:
    """What every function that does the same work tests or brings up to date first, and this one does not."""
    work = {_deed(each) for each in new.changes}
    siblings = [each for each in others if not each.runs_once and work <= {_deed(e) for e in each.changes}]
    if not (siblings and new.written) or _is_more_trusted(new, siblings):
        return
    nearest = min(siblings, key=lambda each: len(each.changes))
    name, touched = nearest.identity.routine.name, _touched(new)
    for check in _checks(nearest):
        state = _state(check)
        if state.isdisjoint(touched) and all(any(_state(c) & state for c in _checks(each)) for each in siblings):
            says = f"is new, and does what {name}() does without its check that {check.text}"
            yield Loss("habit_skipped", says, (), main_effect(new), witness=check.site)
            return
    for step in _updates_first(nearest, work):
        if all(any(e.is_like(step) for e in _updates_first(each, work)) for each in siblings):
            says = f"is new, and does what {name}() does without first updating {step.text}"
            yield Loss("habit_skipped", says, (), main_effect(new), witness=step.site)
            return


def _deed(effect: Effect) -> tuple[Action, str, str]:
    """Adding to a balance is other work than taking from it."""
    return effect.action, effect.target, effect.change[0]


def _is_more_trusted(new: Summary, siblings: list[Summary]) -> bool:
    """A way out for the privileged is often meant to skip what binds everyone else."""
    return any(guard.is_privileged and not any(guard in each.who for each in siblings) for guard in new.who)


def _state(check: Condition) -> set[str]:
    return {subject for subject in check.subjects if subject.startswith("storage:")}


def _checks(summary: Summary) -> list[Condition]:
    """Of state, on every path, and not of who the caller is."""
    own = summary.conditions_for(*_ABOUT_STATE)
    return [each for each in own if _state(each) and not each.unless and not each.site[-1].computes]


def _touched(summary: Summary) -> set[str]:
    """What it tests, in so many words or by a subtraction that reverts."""
    tests = [*summary.implied, *(test for each in summary.conditions for test in each.clause | each.unless)]
    return {subject for test in tests for subject in test.subjects} - {CALLER}


def _updates_first(summary: Summary, work: set[tuple[Action, str, str]]) -> list[Effect]:
    """Writes that take nothing from the caller's arguments, and that the shared work then reads or outdates."""
    shared = [each for each in summary.changes if _deed(each) in work]
    found = []
    for step in (each for each in summary.changes if each.action is Action.WRITE):
        if any(overlap(step.target, target) for _, target, _ in work) or step.operands[0].is_from_arguments:
            continue
        later = [each for each in shared if step.precedes(each)]
        if any(
            f"storage:{step.target}" in each.subjects or f"storage:{each.target}" in step.subjects for each in later
        ):
            found.append(step)
    return found
