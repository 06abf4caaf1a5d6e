"""A pull request is audited as merged, but its annotations attach to its own last commit."""

from difflib import SequenceMatcher
from functools import cache

from sentry.findings import Location, Site
from sentry.results import Report, Result
from sentry.support.sources import Sources, UnreadableError
from sentry.support.text import Text


def with_lines_of(head: Sources, report: Report) -> Report:
    """The same report, with each site on the line that it has in `head`."""

    @cache
    def line_map(path: str) -> dict[int, int]:
        try:
            merged, own = (Text.decode(sources.read(path)).lines for sources in (report.sources, head))
        except UnreadableError:
            return {}
        blocks = [] if merged == own else SequenceMatcher(None, merged, own).get_matching_blocks()
        return {first + n + 1: second + n + 1 for first, second, size in blocks for n in range(size)}

    def shifted(place: Location) -> Location:
        shift = line_map(place.path).get(place.line, place.line) - place.line
        return place._replace(line=place.line + shift, end_line=place.end_line + shift)

    def sites(old: tuple[Site, ...]) -> tuple[Site, ...]:
        return tuple(site._replace(location=shifted(site.location)) for site in old)

    def moved(result: Result) -> Result:
        evidence = tuple(step._replace(location=shifted(step.location)) for step in result.finding.evidence)
        finding = result.finding._replace(sites=sites(result.finding.sites), evidence=evidence)
        return result._replace(finding=finding, new_sites=sites(result.new_sites))

    return report._replace(results=[moved(result) if result.state == "new" else result for result in report.results])
