"""An entry point has lost its lock or its limit of one run, or cannot succeed any more."""

from collections.abc import Iterator
from itertools import combinations

from sentry.changes.regressions.entries import ContractChange, Version
from sentry.changes.regressions.losses import Loss, deed, main_effect
from sentry.changes.regressions.matching import EntryChange
from sentry.facts.summary.forms import THIS
from sentry.facts.summary.model import Action, Condition, Effect, Purpose, Routine, Summary
from sentry.findings import Severity
from sentry.solidity.program.symbols import Function
from sentry.solidity.syntax import nodes
from sentry.solidity.tables import unread


def never_succeeds(change: EntryChange, contract: ContractChange) -> Loss | None:
    before, after = change.before, change.after
    if before.always_reverts or _unreachable_phase(before, contract.before):
        return None
    phase = _unreachable_phase(after, contract.after)
    if not (after.always_reverts or phase):
        return None
    upgrades = any(routine.name in unread.UPGRADE_FUNCTIONS for routine in before.identity.runs)
    was, now = contract.before.trace(before).function, contract.after.trace(after).function
    if _is_retired(now) and (before.runs_once or (_switches_off(now, was) and not upgrades)):
        return None
    gone = [each for each in change.conditions.gone if each.purpose is Purpose.ONCE] if phase else []
    why = f": it needs {phase.text}, which holds only while an initializer runs" if phase else ""
    severity = Severity.HIGH if before.runs_once or upgrades else None
    return Loss(
        "always_reverts", f"could succeed, and now always reverts{why}", gone[0].site if gone else (), None, severity
    )


def switched_on(change: EntryChange, contract: ContractChange) -> Loss | None:
    """An override that only reverted is gone, so the inherited function runs."""
    if not change.before.always_reverts or not change.after.changes:
        return None
    was, now = contract.before.trace(change.before).function, contract.after.trace(change.after).function
    if not _switches_off(was, now):
        return None
    effect = main_effect(change.after)
    return Loss("access_widened", f"was switched off by an override, and one can now {deed(effect)}", (), effect)


def _switches_off(override: Function, inherited: Function) -> bool:
    bases = override.contract.order if override.contract else ()
    names = {each.name for each in bases if each is not override.contract}
    return _is_retired(override) and bool(inherited.contract and inherited.contract.name in names)


def _is_retired(function: Function) -> bool:
    """Its author has left nothing of it but a revert."""
    statements = function.node.body.statements if function.node.body else []
    return len(statements) == 1 and isinstance(statements[0], nodes.Revert)


def _unreachable_phase(summary: Summary, version: Version) -> Condition | None:
    """It needs a flag that initializers raise only while they run, and does not raise it itself."""
    for condition in summary.conditions:
        for test in condition.clause if len(condition.clause) == 1 and not condition.unless else ():
            path = test.left.form.name
            is_flag = test.relation == "!=" and test.right.number == 0 and test.left.form.op == "load"
            is_raised_here = path in summary.written | summary.locks
            if is_flag and not is_raised_here and _is_only_raised_in_passing(path, condition, version):
                return condition
    return None


def _is_only_raised_in_passing(path: str, condition: Condition, version: Version) -> bool:
    if not any(link.routine.name in unread.SETUP_PHASE_MODIFIERS for link in condition.site):
        return False
    # An initializer that calls out can have another function called back while the flag is up.
    return not any(
        path in each.written | each.locks and any(e.is_external and e.keys[0].form is THIS for e in each.effects)
        for each in version.summaries
    )


def protection_losses(change: EntryChange) -> Iterator[Loss]:
    before, after = change.before, change.after
    effect = main_effect(after)
    latches = [each for each in change.conditions.gone if each.purpose is Purpose.ONCE]
    if before.runs_once and not (after.runs_once or _may_run_once(after)) and after.changes:
        site = (
            latches[0].site if latches else next((e.site for e in change.effects.gone if e.action is Action.WRITE), ())
        )
        who = " and ".join(sorted(guard.text for guard in after.who if not guard.is_doubtful)) or "anyone"
        yield Loss("runs_again", f"ran only once, and now {who} can {deed(effect)} again", site, effect)
    locks = [each for each in before.conditions_for(Purpose.LOCK) if len(each.clause) == 1]
    if before.locks and locks and not after.locks and after.changes and not _is_newly_bracketed(change):
        call = next((each for each in after.effects if each.is_external), None)
        says = "held a lock against re-entry, and no longer does"
        says += ", though a stranger's code can run meanwhile" if after.hands_over else ""
        severity = Severity.HIGH if after.hands_over else Severity.MEDIUM
        yield Loss("lock_lost", says, locks[0].site, call or effect, severity)


def _may_run_once(summary: Summary) -> bool:
    return any(unread.ONCE_NAME.match(condition.site[-1].code) for condition in summary.conditions)


def _is_newly_bracketed(change: EntryChange) -> bool:
    """A new modifier tells another contract when the call starts and when it ends, as a shared lock does."""
    calls = [effect for effect in change.effects.added if effect.is_external]
    kept = [new for _, new in change.effects.pairs if new.changes_state]
    return any(
        first.keys == last.keys
        and _modifiers(first) & _modifiers(last)
        and any(first.precedes(effect) and effect.precedes(last) for effect in kept)
        for first, last in combinations(calls, 2)
    )


def _modifiers(effect: Effect) -> set[Routine]:
    return {link.routine for link in effect.site if link.routine.is_modifier}


def implementation_left_open(contract: ContractChange) -> tuple[Summary, Summary, Loss] | None:
    """The constructor closed the initializers, as `_disableInitializers()` does, and no longer."""
    if contract.after.contract not in contract.unsettled:
        return None
    closing = [(each, effect) for each in contract.before.construction for effect in _closings(each, contract.before)]
    closing = [pair for pair in closing if not any(each.has(pair[1]) for each in contract.after.construction)]
    if not closing or any(_closings(each, contract.after) for each in contract.after.construction):
        return None
    for initializer in contract.after.summaries:
        if initializer.runs_once and not any(guard.is_privileged for guard in initializer.who):
            constructor, effect = closing[0]
            now = next((each for each in contract.after.construction if each.identity.routine.is_own), initializer)
            name = initializer.identity.routine.name
            says = f"closed the initializers, and now anyone can run {name}() on the implementation"
            return constructor, now, Loss("runs_again", says, effect.site, main_effect(initializer))
    return None


def _closings(constructor: Summary, version: Version) -> list[Effect]:
    latches = {
        f"storage:{path}"
        for each in version.summaries
        for latch in each.conditions_for(Purpose.ONCE)
        for path in each.written
        if f"storage:{path}" in latch.subjects
    }
    return [
        effect
        for effect in constructor.changes
        if unread.CLOSES_INITIALIZERS_NAME.match(effect.target) or f"storage:{effect.target}" in latches
    ]
