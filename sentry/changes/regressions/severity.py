"""A lost step or condition is more severe where it was what made a caller pay, or kept a deed to one time."""

from sentry.changes.regressions.losses import Loss
from sentry.changes.regressions.matching import EntryChange
from sentry.facts.summary.forms import SENDER
from sentry.facts.summary.model import CALLVALUE, Action, Condition, Effect, Purpose, Site, Summary
from sentry.findings import Severity


def with_severity(loss: Loss, change: EntryChange) -> Loss:
    if loss.kind not in ("step_lost", "condition_lost") or not _gains(change.after):
        return loss
    for path, sites in _marks(change.before).items():
        if loss.site in sites and path not in _marks(change.after) and _can_be_repeated(change.after, path):
            return loss._replace(kind="runs_again", says=f"{loss.says}, so the same call can be repeated")
    payment = next((each for each in change.effects.gone if each.site == loss.site and _takes(each)), None)
    is_price = any(each.site == loss.site and CALLVALUE in each.subjects for each in change.conditions.gone)
    is_free = _is_free(change.after, payment) if payment else is_price and not change.after.is_paid
    if change.before.is_paid and is_free:
        return loss._replace(says=f"{loss.says}, so the caller gives nothing in return", severity=Severity.HIGH)
    return loss


def _gains(summary: Summary) -> list[Effect]:
    """What a caller with no privilege is paid or credited."""

    def is_credit(effect: Effect) -> bool:
        sign, amount = effect.change
        return bool(effect.keys) and sign == "+" and amount is not None and amount.op != "number"

    open_effects = (each for each in summary.changes if not any(guard.is_privileged for guard in each.who))
    return [effect for effect in open_effects if effect.action is Action.PAY or is_credit(effect)]


def _takes(effect: Effect) -> bool:
    """From an entry, or from the caller's tokens."""
    if effect.action is Action.WRITE:
        return bool(effect.keys) and (effect.change[0] == "-" or effect.operands[0].number == 0)
    return effect.action is Action.CALL and any(operand.form is SENDER for operand in effect.operands)


def _is_free(summary: Summary, payment: Effect) -> bool:
    """To spend an account's allowance is no payment of what it holds."""
    taken = [[key.form for key in each.keys] for each in summary.changes if _takes(each)]
    allowance = [*(key.form for key in payment.keys), SENDER]
    return not summary.is_paid or taken == [allowance]


def _marks(summary: Summary) -> dict[str, list[Site]]:
    """Entries that a call both tests and sets to a constant, with the sites of those two."""
    found: dict[str, list[Site]] = {}
    for write in summary.changes:
        if write.action is Action.WRITE and write.keys and write.operands[0].number is not None:
            for condition in summary.conditions_for(Purpose.OTHER, Purpose.NONCE):
                if _fails_after(condition, write):
                    found.setdefault(write.target, []).extend((write.site, condition.site))
    return found


def _fails_after(condition: Condition, write: Effect) -> bool:
    return len(condition.clause) == 1 and all(
        not test.is_order
        and test.left.form is write.entry
        and test.right.number is not None
        and (test.right.number == write.operands[0].number) == (test.relation == "!=")
        for test in condition.clause
    )


def _can_be_repeated(summary: Summary, mark: str) -> bool:
    """No other record that the call uses up, such as a cleared amount, stops or empties a second call."""
    spent = {f"storage:{each.target}" for each in summary.changes if _takes(each) and each.target != mark}
    parts: list[Condition | Effect] = [*summary.conditions, *_gains(summary)]
    return not summary.is_paid and not any(spent & part.subjects for part in parts)
