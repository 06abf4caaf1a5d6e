"""An entry point is open to callers that it kept out."""

from collections.abc import Iterator
from itertools import product

from sentry.changes.regressions.losses import Loss, deed, main_effect, weightiest
from sentry.changes.regressions.matching import EntryChange
from sentry.facts.summary.forms import ORIGIN, SENDER, THIS, Form
from sentry.facts.summary.model import CALLER, SIGNER, Action, Condition, Effect, Guard, Principal, Purpose, Standing
from sentry.findings import Severity
from sentry.solidity.syntax.code import names_in
from sentry.solidity.tables.unread import TRANSFER_CALLS


def access_losses(change: EntryChange) -> Iterator[Loss]:
    exposed: dict[tuple[Guard, frozenset[Guard], frozenset[Guard]], list[Effect]] = {}
    for before, effect in _guarded_effects(change):
        for guard in before - effect.who:
            if not any(_is_as_strict(change, other, guard) for other in effect.who):
                exposed.setdefault((guard, before, effect.who), []).append(effect)
    for (guard, before, now), effects in exposed.items():
        if loss := _judged(change, guard, before, now, weightiest(effects)):
            yield loss


def _guarded_effects(change: EntryChange) -> Iterator[tuple[frozenset[Guard], Effect]]:
    """Each effect of the head, with the guards that it was behind. Events count only where nothing else happens."""
    acts = bool(change.after.changes)
    if acts or not change.before.changes:
        yield from ((old.who, new) for old, new in change.effects.pairs if _is_a_deed(new) or not acts)
        added = [new for new in change.effects.added if _is_a_deed(new) or not acts]
        # A new call of unread code may be the guard of the rest.
        guards_rest = any(each.action is not Action.UNREAD for each in change.after.changes)
        yield from ((change.before.who, new) for new in added if not (guards_rest and new.action is Action.UNREAD))


def _is_a_deed(effect: Effect) -> bool:
    """A delegatecall to the contract itself keeps the caller, whom the function that it runs then checks."""
    return effect.changes_state and not (effect.target == "delegatecall" and effect.keys[0].form is THIS)


def _is_as_strict(change: EntryChange, guard: Guard, earlier: Guard) -> bool:
    in_place = change.way(guard.site) == change.way(earlier.site)
    if in_place and len(guard.principals) > len(earlier.principals):
        return False
    return all(any(_is_same(now, was, in_place) for was in earlier.principals) for now in guard.principals)


def _is_same(now: Principal, was: Principal, in_place: bool) -> bool:
    if now.test == was.test or (now.standing is was.standing is Standing.SIGNER):
        return True
    if _is_called_the_same(now, was):
        return True
    if now.test.relation != was.test.relation:
        return False
    if in_place and (_is_looked_up(now) or _is_looked_up(was)):
        return True  # the check reads as it did, and only the way to look the account up differs
    if now.standing is was.standing is Standing.HOLDER:
        return bool(now.test.subjects & was.test.subjects - {CALLER})
    return now.test.subjects == was.test.subjects and (in_place or now.standing is Standing.ACCOUNT)


def _is_called_the_same(now: Principal, was: Principal) -> bool:
    """The same role, getter or field, reached in another way."""
    if any(side.is_from_arguments for each in (now, was) for side in each.test[1:]) and not _roles(was):
        return False
    if now.standing is was.standing is Standing.ROLE and _roles(now) and _roles(now) == _roles(was):
        return _named(now, "storage:") - _keys(now) == _named(was, "storage:") - _keys(was)
    if Standing.UNKNOWN in (now.standing, was.standing):
        return bool(_roles(now)) and _roles(now) == _roles(was)
    stored, asked = ([_named(each, kind) for each in (now, was)] for kind in ("storage:", "call:"))
    is_account = now.standing is was.standing is Standing.ACCOUNT and now.test.relation == was.test.relation
    is_same_store = stored[0] == stored[1] if all(stored) else bool(asked[0])
    return is_account and asked[0] == asked[1] and is_same_store


def _named(principal: Principal, kind: str) -> set[str]:
    return {subject.replace("_", "") for subject in principal.test.subjects if subject.startswith(kind)}


def _roles(principal: Principal) -> set[str]:
    return {word for word in names_in(principal.test.left.text) if word.isupper()}


def _keys(principal: Principal) -> set[str]:
    """The roles among its subjects, where variables hold them."""
    return {f"storage:{role.replace('_', '')}" for role in _roles(principal)}


def _is_looked_up(principal: Principal) -> bool:
    return any(subject.startswith("call:") for subject in principal.test.subjects)


def _judged(
    change: EntryChange, lost: Guard, before: frozenset[Guard], now: frozenset[Guard], effect: Effect | None
) -> Loss | None:
    if lost.is_doubtful:
        return None  # it is reported as a condition
    if any(_asks_of_itself(each.test.left.form) for each in lost.principals):
        return None  # it asked whether callers may act for themselves
    if not lost.is_privileged and _is_self_served(change, lost):
        return None
    fresh = [guard for guard in now if not any(_is_as_strict(change, guard, earlier) for earlier in before)]
    fresh = [guard for guard in fresh if not guard.is_doubtful] or [g for g in fresh if _is_new_code(change, g)]
    firm = [guard for guard in now if not guard.is_doubtful and (guard.is_privileged or not lost.is_privileged)]
    signed = all(principal.standing is Standing.SIGNER for principal in lost.principals)
    if fresh or (firm and lost.is_privileged):
        if not lost.is_privileged and (all(guard.is_privileged for guard in fresh) or not _names_caller(lost)):
            return None
        admitted = " and ".join(sorted(guard.text for guard in fresh or firm))
        says = f"was open only to {lost.text}, and now {admitted} can {deed(effect)}"
        return Loss("access_widened", says, lost.site, effect, cause=f"{lost.text} gives way to {admitted}")
    if firm:
        return None
    if signed:
        return Loss("signature_lost", f"needed {lost.text}, and now anyone can {deed(effect)}", lost.site, effect)
    if elsewhere := _checked_elsewhere(change):
        says = f"was open only to {lost.text}, and now leaves it to {elsewhere.text} to check the caller"
        return Loss("access_widened", says, lost.site, effect)
    rest = " and ".join(sorted({guard.text for guard in now if not guard.is_doubtful}))
    anyone = f"anyone who passes the check on {rest}" if rest else "anyone"
    only_reads = not change.after.changes and effect is not None and effect.action is Action.RETURN
    severity = Severity.MEDIUM if only_reads or (change.after.runs_once and not change.before.runs_once) else None
    return Loss(
        "access_opened",
        f"was open only to {lost.text}, and now {anyone} can {deed(effect)}",
        lost.site,
        effect,
        severity,
    )


def _is_self_served(change: EntryChange, guard: Guard) -> bool:
    """It asks for a record of the caller's, which the same function made for whoever had none."""
    made = {f"storage:{each.target}" for each in change.before.changes if each.is_open and CALLER in each.subjects}
    return all(each.standing is Standing.HOLDER and made & each.test.subjects for each in guard.principals)


def _asks_of_itself(question: Form) -> bool:
    question = question.parts[0] if question.op in ("item", "decode") else question
    return question.op in ("answer", "applied") and question.parts.count(SENDER) > 1


def _is_new_code(change: EntryChange, guard: Guard) -> bool:
    """Code that could not be read may be the new guard, unless it ran before too."""
    parts: list[Condition | Effect] = [*change.before.conditions, *change.before.effects]
    return change.way(guard.site) not in {change.way(part.site) for part in parts}


def _names_caller(guard: Guard) -> bool:
    """And does not merely look at the caller's own records."""
    tests = [principal.test for principal in guard.principals]
    return any(SENDER in (test.left.form, test.right.form) or SIGNER in test.subjects for test in tests)


def _checked_elsewhere(change: EntryChange) -> Effect | None:
    """A call that was not shown the caller before, or that now runs other code in this contract's name."""
    shown = [new for old, new in change.effects.pairs if CALLER not in old.subjects] + change.effects.added
    for effect in shown:
        is_shown_caller = any(operand.form is SENDER for operand in effect.operands)
        if effect.action is Action.CALL and is_shown_caller and effect.target not in TRANSFER_CALLS:
            return effect
    is_all_new = not any(new.changes_state for _, new in change.effects.pairs)
    unseen = (
        e for e in change.effects.added if e.target == "delegatecall" or (is_all_new and e.action is Action.UNREAD)
    )
    return next(unseen, None)


def caller_left_out(change: EntryChange) -> Iterator[Loss]:
    """The same contract is asked the same question, and no longer about the caller."""
    gone, added = change.conditions.gone, change.conditions.added
    for old in gone if not any(CALLER in each.subjects for each in added) else ():
        asked = {subject for subject in old.subjects if subject.startswith("call:")}
        if old.purpose is Purpose.GUARD and CALLER in old.subjects and asked and not is_judged_as_access(change, old):
            new = next((each for each in added if asked <= each.subjects), None)
            if new and (effect := main_effect(change.after)) and effect.may_be_open:
                says = f"required {old.text}, and now {new.text}, so anyone can {deed(effect)}"
                yield Loss("access_opened", says, old.site, effect)


def _relay(condition: Condition, effect: Effect) -> str | None:
    """The one permitted caller is a contract that passes messages on, and this asked it who had sent one."""
    callers = [each for guard in effect.who for each in guard.principals if each.standing is Standing.ACCOUNT]
    for test, caller in product(condition.clause if len(condition.clause) == 1 else (), callers):
        for asked, wanted in ((test.left, test.right), (test.right, test.left)):
            is_answer = asked.form.op == "answer" and any(asked.form.parts == (side.form,) for side in caller.test[1:])
            if test.relation == "==" and is_answer and wanted.subjects and not wanted.is_from_arguments:
                return caller.text
    return None


def names_the_caller(condition: Condition) -> bool:
    """A guard of one item of a batch, or of the account that an argument names."""
    if condition.purpose is Purpose.GUARD and any(CALLER in test.subjects for test in condition.unless):
        return True  # whoever does not act for themselves needs it
    sides = [(test.relation, {test.left.form, test.right.form}) for test in condition.clause]
    return all(relation == "==" and SENDER in forms and ORIGIN not in forms for relation, forms in sides)


def is_judged_as_access(change: EntryChange, old: Condition) -> bool:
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


def opened_by(lost: Condition, effect: Effect) -> Loss | None:
    """If the check that is gone was what kept strangers from the effect."""
    if names_the_caller(lost) and effect.may_be_open:
        says = f"required {lost.text}, and now anyone can {deed(effect)}"
        return Loss("access_opened", says, lost.site, effect, None if effect.changes_state else Severity.MEDIUM)
    if relay := _relay(lost, effect):
        return Loss(
            "access_opened",
            f"required {lost.text}, and now anyone can {deed(effect)} through {relay}",
            lost.site,
            effect,
        )
    return None
