"""An entry point at a glance."""

from collections.abc import Iterable

from sentry.changes.outlines import Outline
from sentry.facts.summary.model import Action, Effect, Purpose, Summary

ANYONE = "anyone"


def outline(summary: Summary) -> Outline:
    identity = summary.identity

    def targets(*actions: Action) -> tuple[str, ...]:
        return _unique(effect.text for effect in summary.changes if effect.action in actions)

    return Outline(
        identity.contract,
        identity.routine.signature,
        identity.home,
        who(summary),
        bool(summary.locks) and not summary.runs_once,  # an initializer's own flag is no news
        _unique(condition.text for condition in summary.conditions_for(Purpose.PAUSE)),
        summary.runs_once,
        targets(Action.WRITE),
        targets(Action.CALL, Action.UNREAD),
        _unique(_payment(effect) for effect in summary.changes if effect.action is Action.PAY),
    )


def who(summary: Summary) -> str:
    if summary.always_reverts:
        return "nobody"
    firm = sorted({guard.text for guard in summary.who if not guard.is_doubtful})
    doubtful = sorted({guard.text for guard in summary.who if guard.is_doubtful})
    if not (firm or doubtful):
        partial = sorted({guard.text for effect in summary.changes for guard in effect.who if not guard.is_doubtful})
        return f"{ANYONE}, and in part {' or '.join(partial)}" if partial else ANYONE
    return " and ".join(f"({text})" if " or " in text and len(firm) > 1 else text for text in firm or doubtful[:1])


def _payment(effect: Effect) -> str:
    asset = "Ether" if effect.recipient is effect.keys[0] else effect.keys[0].text
    recipient = effect.recipient.text
    return f"{asset} to {'`to`' if recipient == 'to' else recipient}"


def _unique(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(texts))
