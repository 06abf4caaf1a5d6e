"""One finding per function and kind, however many entry points and contracts reach it."""

from collections import Counter
from collections.abc import Iterable

from sentry.findings import Finding, Severity, Site, Tier, Way
from sentry.rules.engine import fingerprints

_SEVERITY = {severity: order for order, severity in enumerate(Severity)}


def merged(findings: Iterable[Finding]) -> list[Finding]:
    groups: dict[object, list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.subject.location, finding.rule), []).append(finding)
    chosen = [(_strongest(group), group) for group in groups.values()]
    seen: Counter[str] = Counter()
    numbered = []
    for finding, group in sorted(chosen, key=lambda pair: (pair[0].location, pair[0].rule)):
        finding = finding._replace(sites=tuple(_numbered(site, seen) for site in finding.sites))
        numbered.append(finding._replace(ways=_ways(finding, group)))
    return numbered


def _ways(best: Finding, group: list[Finding]) -> tuple[Way, ...]:
    """One for each site and each function that leads to it, however many contracts inherit that function."""
    fingerprint_at = {site.location[:3]: site.fingerprint for site in best.sites}
    ways: dict[object, Way] = {}
    for each in sorted(group, key=lambda each: _SEVERITY[each.severity]):
        for way in each.ways if _standing(each) == _standing(best) else ():
            site = fingerprint_at[each.location[:3]]
            way = way._replace(site=site, is_milder=each.severity != best.severity)
            ways.setdefault((site, way.entry, each.entry and each.entry.location), way)
    return tuple(sorted(ways.values()))


def _standing(finding: Finding) -> tuple[bool, bool]:
    return finding.rejected is not None, finding.tier is Tier.LEAD


def _strongest(group: list[Finding]) -> Finding:
    best = min(group, key=lambda f: (_standing(f), _SEVERITY[f.severity], _indirect(f), -f.rank, f.location))
    others = {
        f.location[:3]: f.sites[0]
        for f in group
        if _standing(f) == _standing(best) and f.location[:3] != best.location[:3]
    }
    return best._replace(sites=(best.sites[0], *(others[location] for location in sorted(others))))


def _numbered(site: Site, seen: Counter[str]) -> Site:
    """Identical statements in one function differ by their number."""
    seen[site.fingerprint] += 1
    count = seen[site.fingerprint]
    return site if count == 1 else site._replace(fingerprint=fingerprints.digest(site.fingerprint, str(count)))


def _indirect(finding: Finding) -> bool:
    """A function that is itself an entry point tells its story best in its own names."""
    return not finding.entry or finding.entry.location != finding.subject.location
