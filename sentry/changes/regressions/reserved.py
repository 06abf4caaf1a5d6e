"""An open entry point writes state that the base kept for the privileged."""

from collections.abc import Iterator

from sentry.changes.regressions.entries import ContractChange
from sentry.changes.regressions.losses import Loss
from sentry.facts.guards import (
    CALLER,
    Access,
    access,
    guards,
    is_guarded_by_proxy,
    leaves_guard_to_dispatcher,
    partly_guarded,
)
from sentry.facts.impacts import destinations
from sentry.facts.initializers import required_unset, runs_once
from sentry.facts.locks import mutexes
from sentry.facts.origins import Writer, guarding_places, who_writes, writer_of, written_value
from sentry.facts.privileges import is_new_record
from sentry.facts.summary.expressions import Naming
from sentry.facts.summary.model import Summary
from sentry.findings import Severity
from sentry.flow.trace.answers import remembered_by
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Read, Write
from sentry.flow.trace.lookup import grouped
from sentry.flow.trace.places import Place
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.uses import reads_over
from sentry.flow.trace.values import ARGUMENT, CALLVALUE, CARRIED, RESULT, STORAGE, Value
from sentry.solidity.tables import unread

Path = tuple[str, ...]  # a variable and its fields, the same in both versions
Writes = list[tuple[Trace, Write]]


def reserved_writes(before: Summary | None, after: Summary, contract: ContractChange) -> Iterator[Loss]:
    """An entry point that anyone can call gains a write that only the privileged had, whatever it charges."""
    naming, trace = contract.versions.naming, contract.after.trace(after)
    had = [_path(write.place, naming) for write in contract.before.trace(before).writes] if before else []
    found = []
    for write in trace.writes if not runs_once(trace) else ():
        path = _path(write.place, naming)
        if any(_overlap(path, each) for each in had) or not _is_open(trace, write):
            continue
        earlier = _writers(contract.before.deployment, naming).get(path[0], [])
        earlier = [(t, w) for t, w in earlier if _overlap(path, _path(w.place, naming))]
        earlier = [
            (t, w) for t, w in earlier if not (_gives_up(w) and writer_of(t, w) is Writer.ANYONE) or _gives_up(write)
        ]
        is_reserved = bool(earlier) and all(_is_restricted(*each) for each in earlier)
        if is_reserved and (severity := _severity(trace, write, earlier)):
            severity = Severity.MEDIUM if any(access(*each) is Access.UNSURE for each in earlier) else severity
            found.append((severity is not Severity.HIGH, write.index, severity, write, earlier))
    if found:
        _, _, severity, write, earlier = min(found)
        effect = next((each for each in after.effects if each.bit == write.bit), None)
        says = f"{'now' if before else 'is new, and'} lets anyone change {write.place.name}, {_kept_for(earlier)}"
        kind = "access_opened" if before else "new_open_entry"
        yield Loss(kind, says, (), effect, severity, added=effect.site if effect else ())


def _path(place: Place, naming: Naming) -> Path:
    fields = [str(field) for field in place.slot[1:]]
    return tuple(map(naming.of, [place.variable.name, *fields] if place.variable else fields or [place.name]))


def _overlap(one: Path, other: Path) -> bool:
    return one[: len(other)] == other[: len(one)]


@remembered_by(id)
def _writers(deployment: Deployment, naming: Naming) -> dict[str, Writes]:
    traces = (*deployment.transactions, *deployment.construction)
    return grouped((_path(w.place, naming)[0], (t, w)) for t in traces for w in t.writes if not w.frame.foreign)


def _is_restricted(trace: Trace, write: Write) -> bool:
    """A modifier that is not on disk counts only if its name says so."""
    if access(trace, write) is Access.UNSURE and not runs_once(trace):
        return any(unread.GUARD_NAME.match(each.name) for each in trace.opaque)
    return writer_of(trace, write) is not Writer.ANYONE and not leaves_guard_to_dispatcher(trace.deployment)


def _is_open(trace: Trace, write: Write) -> bool:
    if write.frame.foreign or write.place.is_transient or write.place.slot in mutexes(trace):
        return False
    if not (write.place.variable or write.place.slot[1:] or write.place.name.isidentifier()):
        return False  # a slot without a name cannot be told from others
    if access(trace, write) is Access.HOLDER and not write.place.keys:  # of a record that is there for the taking
        records = [read.place for guard in guards(trace) for read in trace.among(guard.deps, Read)]
        return bool(records) and all(who_writes(trace.deployment, each) is Writer.ANYONE for each in records)
    is_guarded = partly_guarded(trace, write) or is_guarded_by_proxy(trace, write)
    return access(trace, write) is Access.ANYONE and not is_guarded


def _severity(trace: Trace, write: Write, earlier: Writes) -> Severity | None:
    """None for upkeep: a tally, a time, a new record, or a grant that its holder uses up."""
    place, value, base = write.place, write.value, earlier[0][0].deployment
    old = [each.place for _, each in earlier]
    is_picked = any(_is_callers_choice(choice) for choice in value.choices())
    is_listing = bool(value.number) and any(map(_is_callers_choice, place.keys))
    is_seat = any(seat.overlaps(each) for _, _, seat in guarding_places(base).values() for each in old)
    is_destination = not place.keys and any(each.slot in destinations(base) for each in old)
    is_vacated = value.is_constant and not place.keys and not trace.tested & (STORAGE | RESULT)
    if (is_seat and (is_picked or is_listing or is_vacated)) or (is_destination and is_picked):
        return None if _is_set_back(trace, write) else Severity.HIGH
    if (place.keys and is_new_record(trace, write)) or not _is_setting(place, earlier):
        return None
    if is_picked and not place.is_callers:
        return Severity.HIGH
    is_conditional = any(read.bit & trace.tested for read in reads_over(trace, place.whole()))
    is_ban = any(ban.overlaps(each) for other in base.transactions for ban in required_unset(other) for each in old)
    uses_up = write.taken is not None or (place.is_callers and value.number == 0 and not is_ban)
    is_steered = value.origins & (ARGUMENT | CALLVALUE) or (value.is_constant and not is_conditional)
    return Severity.MEDIUM if is_steered and not uses_up else None


def _gives_up(write: Write) -> bool:
    """Callers may resign a role or spend a grant, and still not be able to take one."""
    return write.value.number == 0 and any(key.origins & (ARGUMENT | CALLER) for key in write.place.keys)


def _is_callers_choice(value: Value) -> bool:
    return bool(value.origins & (ARGUMENT | CALLER)) and not value.origins & (STORAGE | RESULT)


def _is_set_back(trace: Trace, write: Write) -> bool:
    """As when a contract notes whom it expects a callback from."""
    later = trace.among(trace.following(write), Write)
    return any(each.place.key == write.place.key and not _is_callers_choice(each.value) for each in later)


def _is_setting(place: Place, earlier: Writes) -> bool:
    """The privileged chose its value, or threw it as a switch. Nobody kept a count in it."""
    if any(
        write.place.is_read_by(part) for _, write in earlier if write.added or write.taken for part in write.value.args
    ):
        return False
    values = ((trace, write, written_value(write, place)) for trace, write in earlier)
    return any(
        value.origins & ~CARRIED == ARGUMENT
        or (writer_of(trace, write) is Writer.PRIVILEGED and isinstance(value.data, bool))
        for trace, write, value in values
    )


def _kept_for(earlier: Writes) -> str:
    writers = ((write.value.is_constant, t.function.name, writer_of(t, write)) for t, write in earlier)
    guarded = [name for _, name, writer in sorted(writers) if writer is Writer.PRIVILEGED]
    return f"which {guarded[0]}() allows only to the privileged" if guarded else "which only the set-up could"
