"""Sort findings into new, existing and fixed."""

from collections.abc import Collection, Sequence

from sentry.audit.suppress.matching import Known, match_sites, ways_of
from sentry.findings import Finding, Tier
from sentry.results import WEIGHT, Result
from sentry.support.sources import Sources


def compare(
    results: Sequence[Result], before: Sequence[Finding], affected: Collection[str], head: Sources | None = None
) -> list[Result]:
    """`before` holds the base's findings in the affected files; a finding in any other file is existing."""
    touched = [result for result in results if result.path in affected]
    matches = iter(match_sites([result.finding for result in touched], _known(before), _strength, head))
    compared = []
    for result in results:
        own = next(matches) if result.path in affected else []
        new = tuple(site for site, match in zip(result.finding.sites, own, strict=False) if not match.is_old)
        entries = tuple(dict.fromkeys(name for match in own for name in match.new_entries))
        compared.append(result._replace(state="new" if new else "existing", new_sites=new, new_entries=entries))
    return compared


def new_to_both(results: Sequence[Result], before: Sequence[Finding]) -> list[Result]:
    """Compare once more, with another parent's findings. A site stays new only if that parent lacks it too."""
    matches = match_sites([result.finding for result in results], _known(before), _strength)
    compared = []
    for result, old in zip(results, matches, strict=True):
        lacking = {site for site, match in zip(result.finding.sites, old, strict=True) if not match.is_old}
        new = tuple(site for site in result.new_sites if site in lacking)
        compared.append(result._replace(state="new" if new else "existing", new_sites=new))
    return compared


def fixed_alerts(before: Sequence[Finding], after: Sequence[Finding], head: Sources | None = None) -> list[Finding]:
    """Alerts of the base whose function has no alert of that kind left, here or where it moved."""
    alerts = [finding for finding in after if finding.is_alert]
    remaining = {(f.location.path, f.rule, *f.subject[:2]) for f in alerts}
    old = [finding for finding in before if finding.is_alert]
    matches = match_sites(alerts, _known(old), lambda _: 0, head)
    continued = {known.owner for own in matches for match in own for known in match.continued}
    return [
        finding
        for index, finding in enumerate(old)
        if index not in continued and (finding.location.path, finding.rule, *finding.subject[:2]) not in remaining
    ]


def _strength(finding: Finding) -> int:
    """A near miss that lost its protection, a lead that became an alert and a risen severity are all new."""
    if finding.rejected is not None:
        return 0
    return 1 + WEIGHT[finding.severity] if finding.tier is Tier.ALERT else 1


def _known(findings: Sequence[Finding]) -> list[Known]:
    return [
        Known(finding.location.path, finding.rule, way, _strength(finding), index, True)
        for index, finding in enumerate(findings)
        for way in ways_of(finding)
    ]
