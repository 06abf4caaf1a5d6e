"""What a change takes away from each entry point, and the edit that does it."""

from collections.abc import Iterable, Iterator

from sentry.changes.behaviour.pair import Pair
from sentry.changes.regressions.access import access_losses, caller_left_out
from sentry.changes.regressions.additions import addition_losses, internal_self
from sentry.changes.regressions.bypasses import bypass_losses
from sentry.changes.regressions.conditions import condition_losses
from sentry.changes.regressions.consent import consent_losses
from sentry.changes.regressions.edits import Edit, addition, edit_behind, first_difference
from sentry.changes.regressions.entries import ContractChange
from sentry.changes.regressions.losses import Loss
from sentry.changes.regressions.matching import EntryChange
from sentry.changes.regressions.protections import (
    implementation_left_open,
    never_succeeds,
    protection_losses,
    switched_on,
)
from sentry.changes.regressions.reserved import reserved_writes
from sentry.changes.regressions.results import unchecked_results
from sentry.changes.regressions.roles import confused_roles
from sentry.changes.regressions.runs import Runs
from sentry.changes.regressions.severity import with_severity
from sentry.changes.regressions.signatures import unsigned_arguments
from sentry.changes.regressions.steps import never_finishes, step_losses
from sentry.changes.regressions.unread import as_far_as_read
from sentry.changes.regressions.values import value_losses
from sentry.changes.versions import Versions
from sentry.facts.summary.build import summarise
from sentry.facts.summary.model import Action, Identity, Summary
from sentry.facts.summary.sites import routine_of
from sentry.solidity.program.symbols import Function
from sentry.support.records import Record

# A new heir is meant to differ from its base, though not by dropping these.
_OWED_BY_AN_HEIR = ("access_opened", "runs_again")


class Regression(Record):
    loss: Loss
    edit: Edit
    entry: Identity


def in_entry(
    before: Summary | None, after: Summary | None, contract: ContractChange, pair: Pair | None
) -> Iterator[Regression]:
    versions = contract.versions
    if before and after:
        change = EntryChange(versions, before, after, contract.home)
        if loss := switched_on(change, contract):
            yield Regression(loss, addition(versions, contract.home), after.identity)
        losses = [loss] if (loss := never_succeeds(change, contract)) else _losses(change, contract, pair)
        yield from _placed(
            (loss for loss in losses if not contract.is_new_heir or loss.kind in _OWED_BY_AN_HEIR), change
        )
    elif after and not before and contract.before.contract and not contract.is_new_heir:
        routine = after.identity.routine
        for loss in addition_losses(after, contract) if routine.extent.path in versions.changed else ():
            old = internal_self(after, contract)
            edit = first_difference(versions, routine_of(old), routine) if old else addition(versions, routine)
            yield Regression(loss, edit, after.identity)


def in_contract(contract: ContractChange) -> Iterator[Regression]:
    """What no one entry point shows."""
    for guarded, loss in confused_roles(contract):
        routine = guarded.identity.routine
        yield Regression(
            loss, addition(contract.versions, routine if routine.is_own else contract.home), guarded.identity
        )
    if not contract.is_new_heir and (found := implementation_left_open(contract)):
        before, after, loss = found
        yield from _placed([loss], EntryChange(contract.versions, before, after, contract.home))


def in_function(versions: Versions, old: Function, new: Function, pair: Pair | None) -> Iterator[Regression]:
    """One that no entry point of the project runs, such as a library's, is judged with any arguments."""
    before = summarise(versions.base.deployment(old.contract).trace(old), versions.naming)
    after = summarise(versions.head.deployment(new.contract).trace(new), versions.naming)
    change = EntryChange(versions, before, after, routine_of(new))
    if not (before.always_reverts or after.always_reverts):
        runs = _runs(pair, change)
        exact = (*condition_losses(runs), *step_losses(runs, None), *value_losses(runs)) if runs else ()
        yield from _placed((*access_losses(change), *exact), change)


def _runs(pair: Pair | None, change: EntryChange) -> Runs | None:
    """Those in which the verdict's example was found, since it may take more than one round of a loop."""
    examples = pair and pair.examples
    if pair and any(each.observer.examples is not examples and not each.needs_reentry for each in pair.shown):
        examples = pair.longer_examples
    return Runs(pair, examples, change) if pair and examples else None


def _losses(change: EntryChange, contract: ContractChange, pair: Pair | None) -> list[Loss]:
    if change.after.always_reverts or change.before.always_reverts:
        return []
    if _now_only_delegates(change):
        return list(access_losses(change))
    losses = [
        *access_losses(change),
        *caller_left_out(change),
        *reserved_writes(change.before, change.after, contract),
        *bypass_losses(change, contract),
        *consent_losses(change, contract.before, contract.after),
        *protection_losses(change),
        *unsigned_arguments(change),
        *unchecked_results(change),
    ]
    if runs := _runs(pair, change):
        losses += [*filter(None, [never_finishes(runs)]), *condition_losses(runs), *step_losses(runs, contract.after)]
        losses += () if losses else value_losses(runs)
    return list(as_far_as_read((with_severity(loss, change) for loss in losses), change, contract))


def _now_only_delegates(change: EntryChange) -> bool:
    """Its work has moved to a module, whose own entry point holds the lock and the conditions."""
    keeps_work = any(new.action is Action.WRITE for _, new in change.effects.pairs)
    lost_work = any(old.action is Action.WRITE for old in change.effects.gone)
    return lost_work and not keeps_work and any(new.target == "delegatecall" for new in change.effects.added)


def _placed(losses: Iterable[Loss], change: EntryChange) -> Iterator[Regression]:
    for loss in losses:
        if edit := edit_behind(loss, change):
            yield Regression(loss, edit, change.after.identity)
