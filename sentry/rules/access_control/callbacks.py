"""Callbacks that other protocols make."""

from sentry.facts.initializers import runs_once
from sentry.facts.locks import mutexes
from sentry.flow.trace.trace import Trace


def was_started_here(trace: Trace) -> bool:
    """The callback demands a flag or a hash that another function sets around an external call."""
    flags = {
        read.place.slot: read.place for read in trace.reads if trace.flows_to(read, "check") and not read.place.keys
    }
    return any(
        other.action_bits & other.following(write) and not runs_once(other)
        for flag in flags.values()
        for other, write in trace.deployment.writes_to(flag)
        if other.is_entry and other is not trace and write.place.slot not in mutexes(trace)
    )
