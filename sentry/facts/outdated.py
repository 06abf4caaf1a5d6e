"""Checks that were made on an earlier state of storage. Expansion sees writes; here are the changes that it cannot."""

from sentry.facts.locks import mutexes
from sentry.facts.origins import Writer, users_choose, who_writes
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.events import Read, Write
from sentry.flow.trace.trace import Trace, bits
from sentry.flow.trace.uses import writes_over
from sentry.flow.trace.values import Value
from sentry.solidity.tables import names


def before_last_change(trace: Trace, value: Value) -> int:
    """The bits of the events that come before the last time at which a loaded value can have changed unseen."""
    read = value.event
    if not isinstance(read, Read) or value.op != "load":
        return 0
    earlier = 0
    if read.loop and any(
        write.place.key == read.place.key and write.loop and read.loop in write.loops() and write.value.op != "+"
        for write in trace.among(trace.following(read, writes_over(trace, read.place)), Write)
    ):
        earlier = read.loop.past  # an earlier round has written it
    calls = trace.calls and _reentering(trace) & read.past
    if calls and who_writes(trace.deployment, read.place) is Writer.ANYONE:
        earlier |= trace.last(calls).past
    return earlier


@remembered
def _reentering(trace: Trace) -> int:
    """The bits of the calls during which a stranger can call this contract again. A token is taken not to."""
    open_ended = (c for c in trace.actions if not c.message.gas_limited and c.name not in names.TOKEN_AMOUNT_CALLS)
    return 0 if mutexes(trace) else bits(c for c in open_ended if c.how != "create" and users_choose(trace, c.target))
