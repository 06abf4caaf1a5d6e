"""What the new version's initializers do on a proxy that the old version's have already set up."""

from collections.abc import Iterator, Mapping

from sentry.changes.layouts.faults import Fault
from sentry.facts import upgrades
from sentry.facts.guards import CALLER, Access, access, guards
from sentry.facts.initializers import runs_once
from sentry.facts.locks import mutexes
from sentry.facts.origins import guarding_places
from sentry.findings import Severity
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Read, Write
from sentry.flow.trace.places import Place
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import ARGUMENT
from sentry.solidity.program.symbols import Contract
from sentry.solidity.storage.namespaces import namespaces_of
from sentry.solidity.tables import names
from sentry.support.lazy import cached_property

_MOST_NAMED = 3


def initializer_faults(before: Deployment, after: Deployment, renamed: Mapping[str, str]) -> Iterator[Fault]:
    """`renamed` has the old names of variables and members, by their new ones."""
    upgrade = _Upgrade(before, after, renamed)
    misnumbered = list(upgrade.misnumbered())
    yield from (*upgrade.reopened(), *misnumbered)
    yield from (fault for fault in upgrade.unset() if all(fault.node is not each.node for each in misnumbered))


def may_be_set_up_otherwise(old: Contract, new: Contract) -> bool:
    """Tracing is slow, and is needed only where there is new state or a reinitializer."""

    def state(contract: Contract) -> set[str]:
        structs = [s for base in contract.order for s in (*base.node.structs, *base.file.unit.structs)]
        structs += [each.struct.node for each in namespaces_of(contract)]
        variables = {each.name for base in contract.order for each in base.node.variables if not each.mutability}
        return variables | {f"{struct.name}.{member.name}" for struct in structs for member in struct.fields}

    modifiers = (used.path[-1] for function in new.entries for used in function.node.modifiers)
    return "reinitializer" in modifiers or not state(new) <= state(old)


class _Upgrade:
    def __init__(self, before: Deployment, after: Deployment, renamed: Mapping[str, str]) -> None:
        self._before, self._after, self._renamed = before, after, renamed
        self._ran = {trace.function.name: upgrades.version_of(trace) for trace in _set_ups(self._before)}
        self._live = max((version or 0 for version in self._ran.values()), default=0)

    def _is_spent(self, trace: Trace) -> bool:
        if version := upgrades.version_of(trace):
            return version <= self._live
        is_numbered = any(used.path[-1] == "reinitializer" for used in trace.function.node.modifiers)
        return not is_numbered and trace.function.name in self._ran and runs_once(trace)

    def _old_name(self, place: Place) -> str:
        return ".".join(self._renamed.get(part, part) for part in place.name.split("."))

    @cached_property
    def _stored(self) -> set[str]:
        """What the old version can have given a value."""
        return {write.place.name for trace in self._before.entries for write in trace.writes}

    def _had_value(self, place: Place) -> bool:
        name = self._old_name(place)
        return any(f"{name}.".startswith(f"{each}.") or each.startswith(f"{name}.") for each in self._stored)

    def _is_new(self, place: Place) -> bool:
        variable, old = place.variable, self._before.contract
        if (
            variable
            and old
            and old.has_missing_base
            and all(variable.scope.file.path != b.file.path for b in old.order)
        ):
            return False  # it may be that of a base which could not be read
        return not self._had_value(place) and not (variable and variable.node.mutability)

    def unset(self) -> Iterator[Fault]:
        for trace in filter(self._is_spent, _set_ups(self._after)):
            written = (w.place for w in upgrades.own_writes(trace) if w.value.number != 0 and not w.frame.foreign)
            needed = {
                place.name: reader
                for place in written
                if self._is_new(place) and not self._can_be_set(place) and (reader := self._reader(place))
            }
            if needed:
                (name, reader), *others = sorted(
                    needed.items(), key=lambda pair: pair[1] not in names.UPGRADE_FUNCTIONS
                )
                more = f" (with {', '.join(name for name, _ in others[:_MOST_NAMED])})" * bool(others)
                says = f"{name} is new{more} and only {trace.function.name}() sets it, which a live proxy has run"
                fault = _fault("unset_variable", trace, f"{says}, so {reader}() reads it unset")
                # Nobody could upgrade the proxy again to mend it.
                yield fault._replace(severity=Severity.HIGH) if reader in names.UPGRADE_FUNCTIONS else fault

    def _can_be_set(self, place: Place) -> bool:
        """By a function that does not need it to be set already, as handing over an owner's seat does."""
        return any(
            trace.is_entry and not self._is_spent(trace) and write.value.number != 0 and not _relies_on(trace, place)
            for trace, write in self._after.writes_to(place)
        )

    def _reader(self, place: Place) -> str | None:
        """The name of the function that matters most, or of its getter."""
        readers = [trace for trace, _ in self._after.reads_of(place) if not self._is_spent(trace)]
        upgraders = [t for t in readers if t.function.name in names.UPGRADE_FUNCTIONS and _relies_on(t, place)]
        others = (trace for trace in readers if trace.function.name not in names.UPGRADE_FUNCTIONS)
        for trace in (*upgraders, *sorted(others, key=lambda each: each.function.file.is_dependency)):
            return trace.function.name
        return place.variable.name if place.variable and place.variable.node.visibility == "public" else None

    def reopened(self) -> Iterator[Fault]:
        seats = {place.name for _, _, place in guarding_places(self._before).values()}
        for trace in _set_ups(self._after):
            name, repeats = trace.function.name, upgrades.takes_any_version(trace)
            unguarded = [write for write in upgrades.own_writes(trace) if access(trace, write) is Access.ANYONE]
            open_writes = list(filter(_is_chosen, unguarded))
            # A new one that sets only new variables is the usual way, and is called with the upgrade.
            taken = [w for w in open_writes if self._old_name(w.place) in seats and not _has_free_role(w.place)]
            if name in self._ran:
                taken += [write for write in open_writes if self._had_value(write.place)]
                taken += [write for write in unguarded if self._had_value(write.place) and self._is_reset(write)]
            if repeats and open_writes and self._ran.get(name, 0) is not None:
                says = f"{name}() never uses its version up, so anyone can set {open_writes[0].place.name} at any time"
                yield _fault("open_reinitializer", trace, says)._replace(severity=Severity.HIGH)
            elif taken and self._live and (upgrades.version_of(trace) or 0) > self._live:
                says = (
                    f"{name}() can run again after the upgrade, and whoever calls it first sets {taken[0].place.name}"
                )
                yield _fault("open_reinitializer", trace, says)

    def _is_reset(self, write: Write) -> bool:
        """Other functions change it, so that to set it up again undoes their work. A lock holds no work."""
        others = (trace for trace, _ in self._after.writes_to(write.place) if trace.is_entry and not runs_once(trace))
        return any(write.place.slot not in mutexes(trace) for trace in others)

    def misnumbered(self) -> Iterator[Fault]:
        added = [trace for trace in _set_ups(self._after) if trace.function.name not in self._ran]
        numbered = sorted(((upgrades.version_of(each) or 0, each) for each in added), key=lambda pair: pair[0])
        pending = [(version, trace) for version, trace in numbered if version > max(self._live, 1)]
        kept = {trace.function.name for trace in _set_ups(self._after)}
        for version, trace in numbered:
            is_renamed = any(number == version and name not in kept for name, number in self._ran.items())
            if 1 < version <= self._live and not is_renamed:
                says = f"{trace.function.name}() has version {version}, and a live proxy is at {self._live} already"
                yield _fault("reinitializer_version", trace, f"{says}, so it always reverts there")
        if pending and pending[0][0] != pending[-1][0]:
            first, last = pending[0][1], pending[-1][1]
            done = {write.place.slot for write in last.writes}
            if any(write.place.slot not in done for write in upgrades.own_writes(first)):
                says = f"{first.function.name}() and {last.function.name}() are both new, and an upgrade makes one call"
                yield _fault("reinitializer_version", last, f"{says}: the later one closes the earlier one for good")


def _set_ups(deployment: Deployment) -> list[Trace]:
    def sets_up(trace: Trace) -> bool:
        return any(used.path[-1] == "reinitializer" for used in trace.function.node.modifiers) or runs_once(trace)

    return [trace for trace in deployment.transactions if sets_up(trace)]


def _relies_on(trace: Trace, place: Place) -> bool:
    """Only a caller whom the place names gets through."""
    checks = (guard for guard, level in guards(trace).items() if Access.PRIVILEGED >= level >= Access.HOLDER)
    required = (guard for guard in checks if getattr(guard, "enforced", False))
    seats = (read.place for guard in required for read in trace.among(guard.deps, Read))
    return any(each.overlaps(place) and (each.is_callers or not each.keys) for each in seats)


def _is_chosen(write: Write) -> bool:
    return any(value.origins & (ARGUMENT | CALLER) for value in (write.value, *write.place.keys))


def _has_free_role(place: Place) -> bool:
    """One role among others, and not that of their admin."""
    return any(key.is_constant and key.number != 0 for key in place.keys)


def _fault(kind: str, trace: Trace, says: str) -> Fault:
    return Fault(kind, trace.function.scope, trace.function.node, trace.function.name, says)
