"""Words for the other side of a contradiction."""

from collections.abc import Iterable

from sentry.flow.trace.trace import Trace
from sentry.rules import wording
from sentry.rules.source import Source
from sentry.solidity.syntax import nodes

_MOST_NAMED = 2


def listed(traces: Iterable[Trace]) -> str:
    """As in "deposit(), withdraw() and 3 more"."""
    names = list(dict.fromkeys(map(wording.function, traces)))
    if len(names) > _MOST_NAMED + 1:
        names[_MOST_NAMED:] = [f"{len(names) - _MOST_NAMED} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def code(source: Source, node: nodes.Node) -> str:
    return wording.code(source.frame, node)
