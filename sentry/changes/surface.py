"""How an entry point differs, as a row of the table of what a change does."""

from collections.abc import Iterator

from sentry.changes.access import access_losses
from sentry.changes.entries import ContractChange
from sentry.changes.matching import EntryChange, Matched
from sentry.changes.outlines import Difference
from sentry.changes.outlining import outline
from sentry.facts.summary.model import Purpose, Summary

_SHOWN_ELSEWHERE = (Purpose.GUARD, Purpose.LOCK, Purpose.ONCE, Purpose.PAUSE)


def difference(before: Summary | None, after: Summary | None, contract: ContractChange) -> Difference | None:
    if not any(each and each.changes for each in (before, after)):
        return None
    old, new = outline(before) if before else None, outline(after) if after else None
    if not (before and after):
        existed = bool(contract.before.contract) and not contract.is_new_heir
        return Difference(
            old,
            new,
            (),
            existed and after is not None and not after.who and not after.runs_once,
            contract.home.extent.path,
        )
    change = EntryChange(contract.versions, before, after, contract.home)
    notes = tuple(dict.fromkeys(_notes(change))) if before != after else ()
    if before.identity.routine.signature != after.identity.routine.signature:
        notes = (f"was {before.identity.routine.signature}", *notes)
    return Difference(old, new, notes, any(access_losses(change)), contract.home.extent.path) if notes else None


def _notes(change: EntryChange) -> Iterator[str]:
    before, after = change.before, change.after
    old, new = outline(before), outline(after)
    if (before.who, before.always_reverts) != (after.who, after.always_reverts) and old.who != new.who:
        yield f"who: {old.who} -> {new.who}"
    for name, was, now in (("lock", old.locked, new.locked), ("runs once", old.once, new.once)):
        if was != now:
            yield f"{name}: {'added' if now else 'removed'}"
    if after.always_reverts:
        return
    gone, added = (
        [c for c in side if c.purpose not in _SHOWN_ELSEWHERE[:3] and not c.site[-1].computes]
        for side in (change.conditions.gone, change.conditions.added)
    )
    edited = Matched(gone, added, lambda each: change.way(each.site), lambda each: each.subjects)
    yield from (
        f"requires {was.text} -> {now.text}"
        for was, now in edited.pairs
        if was.text != now.text and _is_bound_changed(was.subjects, now.subjects)
    )
    yield from (f"no longer requires {each.text}" for each in edited.gone)
    yield from (f"now requires {each.text}" for each in edited.added)
    for when, effects, other in (("no longer", change.effects.gone, after), ("now", change.effects.added, before)):
        for effect in effects:
            if effect.changes_state:
                often = " as often" if other.has(effect) and when == "no longer" else " once more" * other.has(effect)
                yield f"{when} {_VERBS.get(effect.action, 'calls')} {effect.text}{often}"
    turned = [
        new
        for was, new in change.effects.pairs
        if new.changes_state and (was.keys, was.operands) != (new.keys, new.operands)
    ]
    if turned:
        names = list(dict.fromkeys(effect.text for effect in turned))
        yield f"other values for {', '.join(names[:3])}{f' and {len(names) - 3} more' if len(names) > 3 else ''}"


_VERBS: dict[str, str] = {"write": "writes", "pay": "pays by"}


def _is_bound_changed(before: frozenset[str], after: frozenset[str]) -> bool:
    return bool(before & after) or not before
