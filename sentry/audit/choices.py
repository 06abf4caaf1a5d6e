"""The stage that shows one design choice as one alert.

It comes after the comparison, the ignore comments and the baseline, so that each of them judges every site alone.
"""

from sentry.results import Report, Result

_MOST_NAMED = 3


def with_choices_folded(report: Report) -> Report:
    """The results are in order, so the strongest alert of each choice stands for the others."""
    shown: dict[object, list[Result]] = {}
    for position, result in enumerate(report.results):
        finding = result.finding
        shared = result.is_alert and finding.choice is not None and not (result.verdict or result.proof)
        shown.setdefault((finding.rule, finding.choice, result.state) if shared else position, []).append(result)
    return report._replace(results=[_folded(group) for group in shown.values()])


def _folded(group: list[Result]) -> Result:
    first, *others = group
    if not others:
        return first
    names = list(dict.fromkeys(f"{other.finding.subject.function}()" for other in others))
    listed = ", ".join(names[:_MOST_NAMED]) + (f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else "")
    finding = first.finding._replace(
        message=f"{first.finding.message}; likewise in {listed}",
        sites=tuple(site for each in group for site in each.finding.sites),
    )
    new_sites = tuple(site for each in group for site in each.new_sites)
    return first._replace(finding=finding, new_sites=new_sites)
