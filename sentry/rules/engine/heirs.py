"""An alert in a base that holds only in some of its heirs says in which."""

from collections.abc import Iterator, Sequence

from sentry.findings import Finding
from sentry.flow.trace.lookup import grouped
from sentry.rules.engine.locate import subject
from sentry.rules.engine.parts import Part
from sentry.solidity.program.project import Program

_MOST_NAMED = 3


def with_heirs_named(program: Program, parts: Sequence[Part]) -> Iterator[Finding]:
    """The findings of one file's parts."""
    findings = [finding for part in parts for finding in part.findings]
    alerts = grouped(((f.rule, f.subject), f) for f in findings if f.is_alert)
    heirs_of = {key: _only_heirs(program, alike, parts) for key, alike in alerts.items()}
    for finding in findings:
        heirs = heirs_of[finding.rule, finding.subject] if finding.is_alert else []
        more = f" and {len(heirs) - _MOST_NAMED} more" * (len(heirs) > _MOST_NAMED)
        named = f"{finding.message} (as part of {', '.join(heirs[:_MOST_NAMED])}{more})"
        yield finding._replace(message=named) if heirs else finding


def _only_heirs(program: Program, alike: list[Finding], parts: Sequence[Part]) -> list[str]:
    """Empty if it holds in the base itself, or in every heir by the base's own code."""
    home, file = alike[0].subject, program.file(alike[0].location.path)
    heirs = sorted({each.entry.contract if each.entry else home.contract for each in alike})
    if not file or home.contract in heirs:
        return []
    function = next((each for each in file.all_functions if subject(each, each.contract) == home), None)
    if not function or not function.contract or function.in_library:
        return []
    spared = sum(file.positions[function] in part.reached for part in parts) > len(heirs)
    return heirs if spared or all("by_heir" in each.facts for each in alike) else []
