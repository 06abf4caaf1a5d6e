"""Entry points at a glance, and how a change alters them. The reports render these."""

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


class Difference(NamedTuple):
    before: Outline | None  # None for a new entry point
    after: Outline | None  # None for a removed one
    notes: tuple[str, ...]
    widens_access: bool
    home: str  # the file of the deployed contract

    @property
    def latest(self) -> Outline:
        outline = self.after or self.before
        assert outline
        return outline
