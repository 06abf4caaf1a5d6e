"""An entry point at a glance. The reports render this."""

from typing import NamedTuple

from sentry.findings import Location


class Outline(NamedTuple):
    contract: str  # the deployed one
    signature: str
    location: Location
    who: str
    locked: bool
    pauses: tuple[str, ...]
    once: bool
    writes: tuple[str, ...]
    calls: tuple[str, ...]
    pays: tuple[str, ...]
