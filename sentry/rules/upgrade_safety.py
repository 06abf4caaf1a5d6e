"""Contracts behind a proxy. The kinds without a check come from comparing layouts, in changes/layouts."""

from collections.abc import Iterator

from sentry.facts import upgrades
from sentry.facts.guards import is_open
from sentry.findings import Severity, Tier
from sentry.flow.trace.trace import Trace
from sentry.rules.claims import DECLARED, Claim, Kind, in_project, kind

_HIGH, _MEDIUM = Severity.HIGH, Severity.MEDIUM

DECLARED.extend(
    Kind(f"upgrade_safety/{name}", title, severity, Tier.ALERT, fix=fix)
    for name, title, severity, fix in (
        (
            "storage_moved",
            "A variable behind a proxy moves to another slot",
            _HIGH,
            "keep the old order, and add variables at the end or in the room of a gap",
        ),
        (
            "storage_retyped",
            "A variable behind a proxy changes its type",
            _HIGH,
            "keep the old declaration, and add a new one at the end",
        ),
        (
            "storage_removed",
            "A variable is removed and its value stays behind",
            _MEDIUM,
            "keep the declaration, under a name that says it is deprecated",
        ),
        (
            "gap_size",
            "A storage gap no longer ends where it did",
            _MEDIUM,
            "shrink the gap by as many slots as the new variables take",
        ),
        (
            "namespace_changed",
            "A namespace moves to another slot",
            _HIGH,
            "keep the old slot, whatever the struct is now called",
        ),
        (
            "namespace_reused",
            "Two structs are kept at one slot",
            _HIGH,
            "derive each slot from an identifier of its own",
        ),
        (
            "namespace_annotation",
            "A namespace's annotation is not its own",
            _MEDIUM,
            "annotate the struct with the identifier that its slot is derived from",
        ),
        (
            "key_changed",
            "A mapping behind a proxy is looked up under other keys",
            _MEDIUM,
            "derive the key as before, or use a new mapping and move the entries",
        ),
        (
            "stored_function",
            "An internal function is kept in a proxy's storage",
            _MEDIUM,
            "store an enum, and pick the function by it",
        ),
        (
            "unset_variable",
            "A new variable stays unset on a live proxy",
            _MEDIUM,
            "set it in a reinitializer, and call that with the upgrade",
        ),
        (
            "open_reinitializer",
            "Anyone can set a live proxy up again",
            _MEDIUM,
            "restrict who may call it, and give it a fixed version",
        ),
        (
            "reinitializer_version",
            "A reinitializer cannot run with the upgrade",
            _MEDIUM,
            "give the upgrade one reinitializer, with the next unused version",
        ),
        ("lost_upgrade", "A new version cannot be upgraded", _MEDIUM, "keep UUPSUpgradeable among the bases"),
    )
)


@kind(
    "upgrade_safety/skipped_initializer",
    "A parent's initializer is never run",
    _MEDIUM,
    "call it from this initializer",
    needs="writes",
)
def skipped_initializer(trace: Trace) -> Iterator[Claim]:
    """An initializer that leaves a parent's state unset, where nothing else sets it up."""
    if upgrades.is_first_initializer(trace) and not upgrades.allowed(trace, "missing-initializer-call"):
        for parent, write in upgrades.skipped_parents(trace.deployment)[:1]:
            says = f"never calls {parent.name}(), so {write.place.name} stays unset behind a proxy"
            yield Claim(trace.writes[0], says, "skips a parent", frame=trace.root)


@kind(
    "upgrade_safety/repeated_initializer",
    "A parent's initializer runs twice",
    _MEDIUM,
    "call each parent's initializer once, using the unchained ones where parents share a base",
    needs="writes",
)
def repeated_initializer(trace: Trace) -> Iterator[Claim]:
    """One call of an initializer that sets up the same parent a second time."""
    if upgrades.is_initializer(trace) and not upgrades.allowed(trace, "duplicate-initializer-call"):
        for parent, first, second in upgrades.repeated_parents(trace)[:1]:
            says = f"runs {parent.name}() twice, and the second run overwrites {second.place.name}"
            yield Claim(second, says, "the second run", steps=[(first, "the first run")], within=[first])


@kind(
    "upgrade_safety/open_implementation",
    "Anyone can initialise the implementation itself",
    _MEDIUM,
    "call _disableInitializers() in the constructor",
    needs="writes",
)
def open_implementation(trace: Trace) -> Iterator[Claim]:
    """An initializer that no constructor closes, in an implementation that its owner could destroy."""
    if not upgrades.is_first_initializer(trace) or not upgrades.can_be_destroyed(trace.deployment):
        return
    if not upgrades.is_left_open(trace):
        return
    for write in [write for write in upgrades.chosen_writes(trace) if is_open(trace, write)][:1]:
        says = f"can be called on the implementation itself, where anyone then sets {write.place.name}"
        yield Claim(
            write,
            says,
            "no constructor closes this",
            frame=trace.root,
            choice=in_project("implementations"),
        )
