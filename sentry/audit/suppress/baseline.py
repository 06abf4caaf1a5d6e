"""The baseline: alerts that a team has accepted for now."""

import posixpath
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sentry.audit.suppress.matching import Known, match_sites, ways_of
from sentry.findings import Finding, Severity, Way
from sentry.results import WEIGHT, Result, Suppression
from sentry.support.errors import UsageError
from sentry.support.sources import Sources
from sentry.workspace.tree import find_upwards, join, read_text, relative_to

FILE_NAME = "sol-sentry-baseline.json"
VERSION = 1
DEFAULT_REASON = "accepted in the baseline"


class Entry(NamedTuple):
    path: str  # relative to the root here, and to the baseline's folder in the file
    rule: str
    function: str
    severity: Severity
    sites: tuple[str, ...]
    reason: str
    ways: tuple[str, ...] = ()  # each is a site, what it is about and an entry point, with spaces between


def entry_for(finding: Finding, reason: str) -> Entry:
    sites = tuple(sorted(site.fingerprint for site in finding.sites))
    ways = tuple(sorted(f"{way.site} {way.about} {way.entry}" for way in ways_of(finding) if way.about))
    return Entry(finding.location.path, finding.rule, finding.subject.name, finding.severity, sites, reason, ways)


def _ways(entry: Entry) -> list[Way]:
    """A site for which none is recorded is accepted by whatever way it is reached."""
    words = (way.split(" ", 2) for way in entry.ways)
    ways = [Way(each[0], each[2], each[1]) for each in words if len(each) == 3 and each[0] in entry.sites]
    return [*ways, *(Way(site) for site in entry.sites if not any(way.site == site for way in ways))]


def find_baseline(sources: Sources, folder: str) -> list[Entry]:
    path = find_upwards(sources, folder, FILE_NAME)
    return read_baseline(sources, path) if path else []


def read_baseline(sources: Sources, path: str) -> list[Entry]:
    import json

    folder = posixpath.dirname(path)
    try:
        document = json.loads(read_text(sources, path))
        if (version := document["version"]) != VERSION:
            raise UsageError(f"{path}: version is {version!r}, and this sol-sentry reads version {VERSION}")
        return [
            Entry(
                join(folder, row["path"]),
                str(row["rule"]),
                str(row.get("function", "")),
                Severity(row["severity"]),
                tuple(map(str, row["sites"])),
                str(row.get("reason") or DEFAULT_REASON),
                tuple(map(str, row.get("ways", ()))),
            )
            for row in document["findings"]
        ]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        cause = f"'{error.args[0]}' is missing" if isinstance(error, KeyError) else error
        raise UsageError(f"{path}: not a valid baseline ({cause}); mend it, or delete it and write it again") from None


def render_baseline(entries: Iterable[Entry], path: str) -> str:
    """One entry a line, so that merges rarely conflict."""
    import json

    folder = posixpath.dirname(path)
    rows = [
        json.dumps(entry._replace(path=relative_to(entry.path, folder))._asdict(), ensure_ascii=False)
        for entry in sorted(entries)
    ]
    body = "".join(f"\n    {row}," for row in rows).removesuffix(",")
    return f'{{\n  "version": {VERSION},\n  "findings": [{body}\n  ]\n}}\n'


def apply_baseline(results: Sequence[Result], entries: Sequence[Entry], head: Sources) -> list[Result]:
    """An entry follows its code to another file only when its own file is gone, so a copy is not covered."""
    known = [
        Known(entry.path, entry.rule, way, WEIGHT[entry.severity], index, not head.is_file(entry.path))
        for index, entry in enumerate(entries)
        for way in _ways(entry)
    ]
    applied = list(results)
    alerts = [index for index, result in enumerate(results) if result.is_alert and not result.finding.is_regression]
    findings = [results[index].finding for index in alerts]
    for index, matches in zip(alerts, match_sites(findings, known, lambda f: WEIGHT[f.severity], head), strict=True):
        if all(match.is_old for match in matches):
            first = matches[0].continued[0]
            if results[index].new_entries and not first.way.entry:
                continue  # the entry cannot tell one way from another, and the base can
            applied[index] = results[index]._replace(suppression=Suppression("baseline", entries[first.owner].reason))
    return applied
