"""A short cut for the hook, which shows only new alerts, and seldom has any.

A change can bring an alert only into the contracts that depend on it. If those have none that is new, the other
contracts that share their bases and libraries need no judging, and the base is asked only where the head has an alert.
"""

from collections import Counter
from collections.abc import Iterable

from sentry.audit.detection import run_rules
from sentry.audit.suppress.compare import compare
from sentry.audit.versions import Earlier, Head
from sentry.flow.trace.lookup import grouped
from sentry.results import Report
from sentry.rules.secrets.search import is_secret_rule
from sentry.solidity.program.graphs import closure
from sentry.solidity.program.index import Outline
from sentry.support.lazy import pattern
from sentry.support.text import COMMENT_OR_STRING, Text

_DECLARED = pattern(rb"(?:function|modifier|contract|library)\s+([\w$]+)")
_NAME = pattern(rb"[A-Za-z_$][\w$]*")


def dependent_files(base: Earlier, head: Head) -> set[str] | None:
    """None if the change may bear on others."""
    if not base.is_known or base.others or base.in_full or base.relinked or base.steers_imports:
        return None
    index = head.program.index
    outlines = {path: index.outline(path) for path in head.targets}
    if not base.changed <= base.project & head.project or _may_leave_unused(base, head, outlines.values()):
        return None
    # Contracts that keep their state through one library share it without knowing each other.
    sharing = {path for path, each in outlines.items() if "library" in each.kinds.values() and "slot" in each.text}
    return closure(index.dependents(base.changed), index.importers_of) | sharing


def _may_leave_unused(base: Earlier, head: Head, outlines: Iterable[Outline]) -> bool:
    """Code that loses its last user is judged on its own."""
    lost: set[bytes] = set()
    for path in base.changed:
        was, now = (Counter(_NAME.findall(_code(version.program.index.outline(path).raw))) for version in (base, head))
        lost.update(was - now)
    return bool(lost) and any(not lost.isdisjoint(_DECLARED.findall(_code(each.raw))) for each in outlines)


def _code(raw: bytes) -> bytes:
    return COMMENT_OR_STRING.sub(b" ", Text.decode(raw).data)


def may_add_alert(report: Report, base: Earlier, head: Head) -> bool:
    """An alert that has moved to another file counts, since only a look at all files can tell it from a copy."""
    alerts = [result for result in report.alerts if not is_secret_rule(result.finding.rule)]
    by_file, rules = grouped((result.path, result) for result in alerts), {result.finding.rule for result in alerts}
    found = run_rules(
        base, sorted(base.project.intersection(by_file)), sorted(rules), head.settings, within=head.within
    )
    before = grouped((finding.location.path, finding) for finding in found.findings)
    dated = (each for path, own in by_file.items() for each in compare(own, before.get(path, []), [path], head.tree))
    return any(result.state == "new" for result in dated)
