"""A regression and a new alert about the code can be two accounts of one edit."""

from collections.abc import Sequence

from sentry.findings import Finding
from sentry.results import WEIGHT, Result

# The class that sees, in the code alone, the fault that a kind of regression brings.
_SEEN_BY = {
    "regression/write_after_call": "reentrancy",
    "regression/result_unchecked": "unchecked_external_call",
}


def told_once(results: Sequence[Result], regressions: Sequence[Result]) -> list[Result]:
    """A graver alert of the same fault stands in for the regression, and shows what was removed.

    Any other new alert in the edited function is named in the comment that accepts the regression.
    """
    told = list(results)
    for regression in regressions:
        finding = regression.finding
        twins = [index for index, result in enumerate(results) if _is_twin(result, finding)]
        if graver := [index for index in twins if _stands_in(results[index].finding, finding)]:
            result = told[graver[0]]
            rest = (*result.finding.stands_for, finding.rule, *finding.stands_for)
            told[graver[0]] = result._replace(finding=result.finding._replace(removed=finding.removed, stands_for=rest))
        else:
            rules = ", ".join(dict.fromkeys([finding.rule, *(results[index].finding.rule for index in twins)]))
            told.append(regression._replace(finding=finding._replace(facts={**finding.facts, "to_ignore": rules})))
    return [_with_its_cause(result, regressions) for result in told]


def _with_its_cause(result: Result, regressions: Sequence[Result]) -> Result:
    """One edit to a modifier or a helper leaves the same fault in each function that uses it. They are shown as one."""
    finding = result.finding
    if result.is_alert and result.state == "new" and finding.entry and not (finding.is_regression or finding.choice):
        causes = (each.finding for each in regressions if finding.entry.name in each.finding.reaches)
        if cause := next((each for each in causes if each.subject.location != finding.subject.location), None):
            return result._replace(finding=finding._replace(choice=cause.fingerprint))
    return result


def _is_twin(result: Result, regression: Finding) -> bool:
    return result.is_alert and result.state == "new" and result.finding.subject.location == regression.subject.location


def _stands_in(alert: Finding, regression: Finding) -> bool:
    return alert.class_name == _SEEN_BY.get(regression.rule) and WEIGHT[alert.severity] > WEIGHT[regression.severity]
