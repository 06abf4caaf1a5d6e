"""An entry point does less than it did, or does it in another order or another direction."""

from collections.abc import Iterator
from itertools import pairwise

from sentry.changes.regressions.consent import spends_unneeded_grant
from sentry.changes.regressions.entries import Version
from sentry.changes.regressions.losses import Loss, weightiest
from sentry.changes.regressions.matching import EntryChange, Matched
from sentry.changes.renames import likeness
from sentry.facts.summary.model import Action, Condition, Effect, Purpose, Rounding, Site, overlap
from sentry.findings import Severity
from sentry.solidity.syntax.code import tokens

_LEAST_LIKENESS = 0.35
_MOST_REORDERED = 200  # effects, past which pairs of them are not compared


def step_losses(change: EntryChange, head: Version) -> Iterator[Loss]:
    kept = [(old, new) for old, new in change.effects.pairs if new.changes_state]
    answers = [(old, new) for old, new in change.effects.pairs if new.action is Action.RETURN]
    if (kept or answers) and not change.before.runs_once:
        yield from _dropped(change, head, kept or answers)
    elif kept and not (change.conditions.added or _does_more(change)):
        yield from _guardian_left_unset(change, head)
    yield from _reordered(change, kept)
    yield from _miscounted(kept)
    yield from _for_another_account(change, kept)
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


def _miscounted(kept: list[tuple[Effect, Effect]]) -> Iterator[Loss]:
    """The same amount goes into the same entry with the other sign, or replaces it."""
    for old, new in kept:
        (was, amount), (now, same) = old.change, new.change
        if old.entry == new.entry and amount == same and was != now and was in "+-" and now != "?":
            did = f"{'added to' if was == '+' else 'subtracted from'} {old.text}"
            says = f"{did}, and now {({'+': 'adds to', '-': 'subtracts from', '=': 'overwrites'})[now]} it"
            yield Loss("step_lost", says, old.site, new)


def _for_another_account(change: EntryChange, kept: list[tuple[Effect, Effect]]) -> Iterator[Loss]:
    """A checkpoint is taken for another account than the one whose entry, which it is worked out from, changes."""
    writes = [(old, new) for old, new in kept if new.action is Action.WRITE and old.keys and new.keys]
    for old, new in writes:
        account = old.keys[-1]
        if account == new.keys[-1] or any(each.keys[-1:] == (account,) for each in change.after.like(old)):
            continue
        for was, now in writes:
            if was.keys[-1] == now.keys[-1] == account and f"storage:{now.target}" in _read_by(old):
                says = f"updated {old.text} for {account.text}, whose {now.text} it changes, and now for "
                yield Loss("step_lost", says + new.keys[-1].text, old.site, now)
                break


def _dropped(change: EntryChange, head: Version, kept: list[tuple[Effect, Effect]]) -> Iterator[Loss]:
    """Where nothing took its place, and the contract still relies on it."""
    if _does_more(change):
        return
    for step in change.effects.gone:
        if not step.changes_state or step.action is Action.PAY or _is_repeated(change, step):
            continue
        if spends_unneeded_grant(step, change, head) or _is_covered(change, step):
            continue
        near = [new for old, new in kept if old.precedes(step) or step.precedes(old)]
        near = [new for new in near if new.changes_state or f"storage:{step.target}" in new.subjects]
        if not near:
            continue
        is_payment = step.is_external and change.before.is_paid and not change.after.is_paid
        helper = _dropped_helper(change, step)
        is_left_over = step.is_external and not change.conditions.added and _is_modifier_of(head, helper)
        if (witness := _still_needed(step, change, head)) or is_payment or is_left_over:
            did = f"updated {step.text}" if step.action is Action.WRITE else f"called {step.text}"
            spends = _spends_signature(change, step)
            if spends:
                did += " so that a signature counts once"
            elif helper:
                did = f"ran {helper}(), which {did}"
            elif change.after.has(step):
                did += " with this statement too"
            else:
                did += " along with its other effects"
            says = f"{did}, and no longer does"
            kind, severity = ("signature_lost", Severity.HIGH) if spends else ("step_lost", None)
            yield Loss(kind, says, step.site, weightiest(near), severity, witness=witness)


def _guardian_left_unset(change: EntryChange, head: Version) -> Iterator[Loss]:
    """An initializer no longer names the account that guards compare with, and nothing else does."""
    for step in change.effects.gone:
        set_ups = (each for each in (*head.summaries, *head.construction) if each.runs_once or not each.who)
        if step.action is not Action.WRITE or any(step.target in each.written for each in set_ups):
            continue
        for other in head.summaries:
            if any(f"storage:{step.target}" in each.test.subjects for guard in other.who for each in guard.principals):
                says = f"set {step.text}, and no longer does, so nobody can call {other.identity.routine.name}()"
                yield Loss("step_lost", says, step.site, None)
                break


def _is_covered(change: EntryChange, step: Effect) -> bool:
    """A write to the whole struct takes in the field's."""
    return any(
        len(each.target) < len(step.target) and each.keys == step.keys[: len(each.keys)]
        for each in change.after.like(step)
    )


def _is_modifier_of(head: Version, name: str) -> bool:
    """A modifier that stays in the contract was not retired, only left off."""
    bases = head.contract.order if head.contract else ()
    return any(each.name == name and each.node.kind == "modifier" for base in bases for each in base.functions)


def _dropped_helper(change: EntryChange, step: Effect) -> str:
    """The outermost function or modifier on the way to the step that no longer does anything here."""
    parts: list[Condition | Effect] = [*change.after.conditions, *change.after.effects]
    running = {link.routine.name for part in parts for link in part.site}
    return next((link.routine.name for link in step.site[1:] if link.routine.name not in running), "")


def _spends_signature(change: EntryChange, step: Effect) -> bool:
    signed = change.before.conditions_for(Purpose.SIGNATURE, Purpose.NONCE)
    return (
        step.action is Action.WRITE
        and any(f"storage:{step.target}" in each.subjects for each in signed)
        and bool(step.keys)
    )


def _is_repeated(change: EntryChange, step: Effect) -> bool:
    """The same step ran twice, with nothing else in between."""
    gone = {id(effect) for effect in change.effects.gone}
    for twin in change.before.like(step):
        if (
            id(twin) not in gone
            and twin.keys == step.keys
            and (twin.site[-1] == step.site[-1] or twin.operands == step.operands)
        ):
            first, last = (twin, step) if twin.precedes(step) else (step, twin)
            between = (e for e in change.before.changes if first.precedes(e) and e.precedes(last))
            own = {effect.site[-1] for effect in change.effects.gone}
            if first.precedes(last) and all(effect.site[-1] in own for effect in between):
                return True
    return False


def _still_needed(step: Effect, change: EntryChange, head: Version) -> Site:
    """Where the head still reads that storage, or still makes that call along with the same effects."""
    for other in head.summaries:
        if step.action is Action.WRITE:
            parts: list[Condition | Effect] = [*other.conditions, *other.effects]
            for part in parts:
                reads = (subject[8:] for subject in _read_by(part) if subject.startswith("storage:"))
                if any(overlap(path, step.target) for path in reads):
                    return part.site
        elif other.identity.routine != change.after.identity.routine:
            for twin in other.like(step):
                if twin.site[-1].code == step.site[-1].code:
                    return twin.site
    variable = head.contract.member(step.target.partition(".")[0]) if head.contract else None
    is_published = getattr(getattr(variable, "node", None), "visibility", "") == "public"
    return next((e.site for other in head.summaries for e in other.like(step)), ()) if is_published else ()


def _read_by(part: Condition | Effect) -> frozenset[str]:
    if isinstance(part, Effect):
        return frozenset().union(*(each.subjects for each in (*part.keys, *part.operands)))
    return part.subjects


def _reordered(change: EntryChange, kept: list[tuple[Effect, Effect]]) -> Iterator[Loss]:
    kept = sorted(kept, key=lambda pair: pair[0].bit)
    if len(kept) > _MOST_REORDERED or all(a[1].bit <= b[1].bit for a, b in pairwise(kept)):
        return
    for position, (first, now_last) in enumerate(kept):
        for second, now_first in kept[position + 1 :] if first.action is Action.WRITE else ():
            if not (first.precedes(second) and now_first.precedes(now_last)) or first.is_like(second):
                continue
            if second.is_external and not any(e.is_like(first) and e.precedes(now_first) for _, e in kept):
                verb = "sent" if second.target == "ether" else "called"
                says = f"changed {first.text} before it {verb} {second.text}, and now only afterwards"
                yield Loss("write_after_call", says, first.site, now_first, beside=second.site)
            elif _reads_another_value(change, (first, now_last), (second, now_first)):
                says = f"worked out {first.text} before it changed {second.text}, and now afterwards"
                yield Loss("step_lost", says, first.site, now_last, beside=second.site)
            elif second.action is Action.WRITE and _reads_another_value(change, (second, now_first), (first, now_last)):
                says = f"worked out {second.text} after it changed {first.text}, and now before"
                yield Loss("step_lost", says, second.site, now_first, beside=first.site)


def _reads_another_value(change: EntryChange, step: tuple[Effect, Effect], write: tuple[Effect, Effect]) -> bool:
    """The same two pieces of code have changed places, so the step sees the other side of the write."""
    if any(change.way(old.site) != change.way(new.site) for old, new in (step, write)):
        return False
    reads_it = write[0].action is Action.WRITE and f"storage:{write[0].target}" in _read_by(step[0])
    return reads_it and step[0].operands != step[1].operands


def _is_another_formula(change: EntryChange, old: Rounding, new: Rounding) -> bool:
    """The statement shares little with the old one."""
    edited = (
        (was, now) for was, now in zip(old.site, new.site, strict=False) if change.way((was,)) != change.way((now,))
    )
    codes = next(([tokens(was.code), tokens(now.code)] for was, now in edited), None)
    return codes is not None and likeness(*codes) < _LEAST_LIKENESS


def rounding_losses(change: EntryChange) -> Iterator[Loss]:
    gone, added = change.roundings.gone, change.roundings.added
    # The same division, or the one that took its place in the same statement.
    turned = Matched(gone, added, lambda each: change.way(each.site), lambda each: each.subjects)
    for old, new in turned.pairs:
        if old.up != new.up and not _is_another_formula(change, old, new):
            says = f"rounded {'up' if old.up else 'down'}, and now rounds {'up' if new.up else 'down'}"
            fed = [effect for effect in change.after.effects if new.subjects <= effect.subjects]
            yield Loss("rounding_reversed", says, old.site, weightiest(fed))
