"""What a reader is told beside the code."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence

from sentry.changes.behaviour.verdicts import EntryVerdict
from sentry.review.excerpts import compact
from sentry.review.messages import one_line
from sentry.rules.catalogue import KINDS
from sentry.rules.logic import RULE as LOGIC
from sentry.support.errors import UsageError
from sentry.support.sources import Sources
from sentry.workspace.tree import read_text

NOTES = ".sol-sentry/context.md"
_LONGEST_NOTES = 12_000  # characters
_MOST_ROWS = 40


def team_notes(trusted: Sources | None, home: str, warn: Callable[[str], None]) -> str:
    """With a base, `trusted` is the base: a change must not brief its own reviewer."""
    path = posixpath.join(home, NOTES)
    try:
        text = read_text(trusted, path).strip() if trusted and trusted.is_file(path) else ""
    except UsageError as error:
        warn(f"{error}; the review goes without it")
        return ""
    if len(text) > _LONGEST_NOTES:
        warn(f"{path}: only the first {_LONGEST_NOTES:,} characters are sent")
    return text[:_LONGEST_NOTES]


def claimable(rules: Iterable[str]) -> list[str]:
    """The kinds that describe a fault in code as it stands."""
    return [rule for rule in rules if rule == LOGIC or (KINDS[rule].check and not rule.startswith("invariants/"))]


def kinds_text(rules: Iterable[str]) -> str:
    classes = defaultdict(list)
    for rule in rules:
        name, _, kind = rule.partition("/")
        classes[name].append(kind)
    return "\n".join(f"{name}/ {' '.join(kinds)}" for name, kinds in classes.items())


def table_text(verdicts: Sequence[EntryVerdict], paths: Collection[str]) -> str:
    """How the entry points that concern these files differ."""
    rows = []
    for each in verdicts:
        if each.differences and (each.home in paths or each.location.path in paths):
            what = "; ".join(difference.text for difference in each.differences)
            rows.append(one_line(compact(f"{each.contract}.{each.signature}: {what}".encode())))
    more = len(rows) - _MOST_ROWS
    return "\n".join([*rows[:_MOST_ROWS], *[f"and {more} more"] * (more > 0)])
