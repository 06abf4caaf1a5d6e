"""Pair the sites of findings with sites that were seen before."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from sentry.findings import Finding
from sentry.support.records import Record


class Known(Record):
    path: str
    rule: str
    fingerprint: str
    strength: int
    owner: int  # the index of what it came from
    may_have_moved: bool


def match_sites(
    findings: Sequence[Finding], known: Iterable[Known], strength: Callable[[Finding], int]
) -> list[list[Known | None]]:
    """For each site of each finding, the known site that it continues.

    A known site is used once, in its own file if possible. So code that moved is matched, and a copy is not.
    It covers only a finding that is no worse than it was.
    """
    pool: dict[tuple[str, str], list[Known]] = defaultdict(list)
    for site in sorted(known, key=lambda site: site.strength):
        pool[site.rule, site.fingerprint].append(site)
    present = {(f.location.path, f.rule, site.fingerprint) for f in findings for site in f.sites}
    matches: list[list[Known | None]] = [[None] * len(finding.sites) for finding in findings]

    def continues(old: Known, finding: Finding, moved: bool) -> bool:
        if old.strength < strength(finding):
            return False
        if moved:
            return old.may_have_moved and (old.path, old.rule, old.fingerprint) not in present
        return old.path == finding.location.path

    for moved in (False, True):
        for finding, found in zip(findings, matches, strict=True):
            for index, (_, fingerprint) in enumerate(finding.sites):
                candidates = pool[finding.rule, fingerprint]
                if not found[index] and (old := next((c for c in candidates if continues(c, finding, moved)), None)):
                    candidates.remove(old)
                    found[index] = old
    return matches
