"""Pair the sites of findings with sites that were seen before."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from sentry.findings import Finding, Way
from sentry.support.records import Record
from sentry.support.sources import Sources, UnreadableError


class Known(Record):
    path: str
    rule: str
    way: Way  # with no `entry`, it stands for every way to its site
    strength: int
    owner: int  # the index of what it came from
    may_have_moved: bool


class Match(Record):
    """Of one site."""

    continued: tuple[Known, ...]  # none for a new statement
    new_entries: tuple[str, ...]  # the entry points by which a known statement is newly reached

    @property
    def is_old(self) -> bool:
        return bool(self.continued) and not self.new_entries


# From the closest likeness to the loosest. The last two allow for an entry point with another name.
_LIKENESSES: tuple[Callable[[Way], Hashable], ...] = (
    lambda way: (way.site, way.entry),
    lambda way: way.about and (way.about, way.entry),
    lambda way: way.site,
    lambda way: way.about and (way.about, way.parameters),
)


def ways_of(finding: Finding) -> list[Way]:
    by_site: dict[str, list[Way]] = defaultdict(list)
    for way in finding.ways:
        by_site[way.site].append(way)
    return [way for site in finding.sites for way in by_site.get(site.fingerprint) or [Way(site.fingerprint)]]


def match_sites(
    findings: Sequence[Finding], known: Iterable[Known], strength: Callable[[Finding], int], head: Sources | None = None
) -> list[list[Match]]:
    """For each site of each finding, what it continues.

    A known way to a site is used once, in its own file if possible. So code that moved or was renamed is matched,
    and a copy is not. It covers only a finding that is no worse than it was.
    """
    wanted = [(finding, way) for finding in findings for way in ways_of(finding)]
    found: list[Known | None] = [None] * len(wanted)
    left = sorted(known, key=lambda old: old.strength)
    present = {(finding.location.path, finding.rule, way.site) for finding, way in wanted}

    def continues(old: Known, finding: Finding, way: Way, moved: bool) -> bool:
        if old.strength < strength(finding):
            return False
        if old.way.site != way.site and (moved or old.way.name != way.name) and head and _still_declares(head, old):
            return False  # that function was mended, and this is another
        if not moved:
            return old.path == finding.location.path
        return old.may_have_moved and (old.path, old.rule, old.way.site) not in present

    for moved in (False, True):
        for likeness in _LIKENESSES:
            pool: dict[Hashable, list[Known]] = defaultdict(list)
            for old in left:
                pool[old.rule, likeness(old.way)].append(old)
            for index, (finding, way) in enumerate(wanted):
                candidates = pool.get((finding.rule, key), []) if not found[index] and (key := likeness(way)) else []
                if taken := next((old for old in candidates if continues(old, finding, way, moved)), None):
                    candidates.remove(taken)
                    found[index] = taken
            left = sorted((old for same in pool.values() for old in same), key=lambda old: old.strength)
    answers = iter(found)
    return [list(_by_site(finding, [(way, next(answers)) for way in ways_of(finding)])) for finding in findings]


def _by_site(finding: Finding, matched: list[tuple[Way, Known | None]]) -> Iterator[Match]:
    for site in finding.sites:
        own = [(way, old) for way, old in matched if way.site == site.fingerprint]
        known = tuple(old for _, old in own if old)
        fresh = [way.name for way, old in own if not old and not way.is_milder]
        yield Match(known, tuple(dict.fromkeys(fresh)) if known and known[0].way.entry else ())


def _still_declares(head: Sources, old: Known) -> bool:
    try:
        code = head.read(old.path)
    except UnreadableError:
        return False
    commas = old.way.parameters.count(",")
    header = rf"\bfunction\s+{re.escape(old.way.name)}\s*\([^,()]*(?:,[^,()]*){{{commas}}}\)"
    return re.search(header.encode(), code) is not None
