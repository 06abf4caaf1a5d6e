"""What a comparison of two versions says."""

from sentry.facts.summary.model import Action, Effect, Site, Summary
from sentry.findings import Severity
from sentry.support.records import Record

_WEIGHT = {Action.PAY: 0, Action.WRITE: 1, Action.CALL: 1, Action.UNREAD: 2, Action.RETURN: 3, Action.EMIT: 4}


class Loss(Record):
    """The finding's sentence is the name of the edited function followed by `says`."""

    kind: str
    says: str
    site: Site  # in the base: what is gone. Empty for a new entry point.
    effect: Effect | None  # in the head: what it protected
    severity: Severity | None = None  # if not the kind's usual one
    beside: Site = ()  # in the base: what it has changed places with
    added: Site = ()  # in the head: the new code that does the harm, where none is gone
    cause: str | None = None  # the edit, where it lies outside any function: losses that share it are shown as one
    witness: Site = ()  # in the head: another function that still has the protection


def weightiest(effects: list[Effect]) -> Effect | None:
    """The one to name: a payment before a write, and the caller's doing before upkeep."""

    def rank(effect: Effect) -> tuple[int, bool, bool]:
        inputs = [subject[1:] for subject in effect.subjects if subject[0] == "$"]
        # A parameter says more than raw calldata, in which a clone keeps its constants.
        return _WEIGHT[effect.action], not any(map(str.isdecimal, inputs)), not inputs

    return min(effects, key=rank, default=None)


def main_effect(summary: Summary) -> Effect | None:
    return weightiest(list(summary.effects))


def deed(effect: Effect | None) -> str:
    """As in "anyone can ..."."""
    if effect is None or not effect.changes_state:
        return "call it"
    if effect.action is Action.WRITE:
        return f"change {effect.text}"
    return f"send {effect.text}" if effect.target == "ether" else f"make it call {effect.text}"
