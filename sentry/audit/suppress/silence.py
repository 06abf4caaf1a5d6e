"""The stage that applies ignore comments and the baseline, and tells which comments are unused or new."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import Literal

from sentry.audit.suppress.acceptance import acceptances, names_regressions
from sentry.audit.suppress.approval import Approval, with_baseline
from sentry.audit.suppress.baseline import Entry
from sentry.audit.suppress.ignores import EVERYTHING, NO_REASON, read_ignores
from sentry.findings import NOT_JUDGED, POLICY, Finding, Problem, Site, Tier
from sentry.results import WEIGHT, Ignore, Report, Result, Suppression
from sentry.rules.catalogue import KINDS
from sentry.rules.names import RETIRED, chosen_rules, covers
from sentry.support.terminal import Warn, silent
from sentry.workspace.base import Base
from sentry.workspace.tree import is_contract


def suppress(
    report: Report,
    base: Base | None,
    contracts: Collection[str],
    baseline: Sequence[Entry],
    approval: Approval,
    warn: Warn,
) -> Report:
    report = _with_ignores(report, base, set(contracts), approval, warn)
    return report._replace(results=in_order(with_baseline(report.results, baseline, approval, report.sources)))


def in_order(results: Sequence[Result]) -> list[Result]:
    """What still stands comes first, the most severe at the top."""
    return sorted(results, key=_order)


def _order(result: Result) -> tuple[object, ...]:
    finding = result.finding
    weight = WEIGHT[finding.severity] if finding.tier is Tier.ALERT else 0
    return result.suppression is not None, -weight, -finding.rank, finding.location, finding.rule, finding.fingerprint


def _with_ignores(report: Report, base: Base | None, contracts: set[str], approval: Approval, warn: Warn) -> Report:
    """Other files were only searched for secrets, and may merely describe such comments."""
    paths = sorted(contracts.union(result.path for result in report.results))
    ignores = [ignore for path in paths for ignore in read_ignores(report.sources, path, warn)]
    if not ignores:
        return report
    at_stake = [r.path for r in report.results if _describes_change(r)] + [p.path for p in report.problems]
    accepting = acceptances(base, report.sources, at_stake) if base and at_stake else ()
    written = _written_ignores(base, report.affected, ignores) if base else set()
    results, used = apply_ignores(report.results, ignores, accepting, approval.is_given, written)
    problems = [_with_acceptance(each, ignores, accepting if base else None, approval) for each in report.problems]
    troubled = {p.path for p in report.problems} | {r.path for r in results if r.is_alert and _alters_layout(r)}
    unused = [
        ignore
        for ignore in ignores
        if ignore.tool == "sol-sentry"
        and ignore not in used
        and not names_regressions(ignore)
        and NOT_JUDGED not in ignore.names
        and ignore.path in contracts
        and ignore.path not in troubled
        if all(_ran_in_full(name, report.rules) for name in ignore.names)
        if "logic" not in (name.partition("/")[0] for name in ignore.names)  # a model need not find it every time
        # Layouts take two versions to compare.
        if base or not any(name.startswith("upgrade_safety") for name in ignore.names)
    ]
    # An old comment that now silences something new counts as added.
    added = [i for i in ignores if i in written or (used.get(i) and i.path not in base.in_full)] if base else []
    return report._replace(results=results, problems=problems, unused_ignores=unused, added_ignores=added)


def _describes_change(result: Result) -> bool:
    return result.finding.is_regression or _alters_layout(result)


def _alters_layout(result: Result) -> bool:
    finding = result.finding
    return result.state == "new" and finding.class_name == "upgrade_safety" and not KINDS[finding.rule].check


def _with_acceptance(
    problem: Problem, ignores: Sequence[Ignore], fresh: Collection[tuple[str, int]] | None, approval: Approval
) -> Problem:
    """An old comment counts only on the very line that could not be analysed. `fresh` is None without a base."""
    for ignore in ignores:
        if ignore.path == problem.path and NOT_JUDGED in ignore.names and ignore.reason != NO_REASON:
            is_on_it = ignore.scope in ("line", "function") and problem.line in ignore.lines
            is_fresh = (ignore.path, ignore.line) in (fresh or ())
            if is_fresh and not approval.is_given(ignore.path):
                return problem._replace(fix="have the comment that accepts it approved")
            if fresh is None or is_fresh or (is_on_it and problem.is_about_one_file):
                return problem._replace(accepted=ignore.reason)
    return problem


def suppressed_again(baseline: Sequence[Entry], approval: Approval, report: Report) -> Report:
    """What a model found or promoted answers to the ignore comments and the baseline too."""
    added = [result for result in report.results if result.finding.origin != "static"]
    paths = sorted({result.path for result in added})
    ignores = [ignore for path in paths for ignore in read_ignores(report.sources, path, silent)]
    added, used = apply_ignores(added, ignores, is_approved=approval.is_given)
    results = [result for result in report.results if result.finding.origin == "static"]
    results += with_baseline(added, baseline, approval, report.sources)
    return report._replace(results=results, unused_ignores=[i for i in report.unused_ignores if i not in used])


def _ran_in_full(name: str, rules: Sequence[str]) -> bool:
    if name.partition("/")[0] == POLICY:
        return any(covers(name, rule) for rule in rules)
    return name in RETIRED or set(chosen_rules([name], [])).issubset(rules)


def _written_ignores(base: Base, affected: Collection[str], ignores: Sequence[Ignore]) -> set[Ignore]:
    """Those that the base does not have."""
    changed_files = base.changed.union(path for path in affected if not is_contract(path))
    old: Counter[object] = Counter()
    if base.tree:
        for path in {*filter(is_contract, base.changed), *(i.path for i in ignores if i.path in changed_files)}:
            old.update((i.names, i.reason, i.scope) for i in read_ignores(base.tree, path, silent))
    written = set()
    for ignore in ignores:
        changed = ignore.path in changed_files
        old[key := (ignore.names, ignore.reason, ignore.scope)] -= changed
        if changed and old[key] < 0:
            written.add(ignore)
    return written


def apply_ignores(
    results: Sequence[Result],
    ignores: Sequence[Ignore],
    accepting: Collection[tuple[str, int]] = (),
    is_approved: Callable[[str], bool] = lambda _: True,
    written: Collection[Ignore] = (),
) -> tuple[list[Result], dict[Ignore, bool]]:
    """Also gives each comment that was used, and whether it silenced something new.

    `accepting` has the file and line of the comments that count for a regression or a storage move.
    A comment needs approval if it is among those that the change has `written`, or silences something new.
    """
    by_path: dict[str, list[Ignore]] = {}
    for ignore in ignores:
        by_path.setdefault(ignore.path, []).append(ignore)
    used: dict[Ignore, bool] = {}
    applied = []
    for result in results:
        finding = result.finding
        nearby = [] if result.suppression else by_path.get(result.path, [])
        if _describes_change(result):
            nearby = [each for each in nearby if (each.path, each.line) in accepting]
        if finding.is_regression:
            nearby = [each for each in nearby if _is_narrow(each, finding)]
        silenced = {site: hits for site in finding.sites if (hits := [i for i in nearby if _hits(i, finding, site)])}
        for site, hits in silenced.items():
            for ignore in hits:
                used[ignore] = used.get(ignore, False) or site in result.new_sites
        accepted = [s for s, hits in silenced.items() if s in result.new_sites or all(i in written for i in hits)]
        if accepted and result.is_alert and not is_approved(result.path):
            silenced = {site: hits for site, hits in silenced.items() if site not in accepted}
            result = result._replace(awaits_approval=True)
        applied += _silenced(result, silenced) if silenced else [result]
    return applied, used


def _silenced(result: Result, silenced: dict[Site, list[Ignore]]) -> list[Result]:
    """Where only some of its sites are silenced, the new ones among them are still shown as accepted."""
    standing = tuple(site for site in result.finding.sites if site not in silenced)
    gone = tuple(site for site in silenced if not standing or site in result.new_sites)
    parts = [_cut_to(result, standing)] if standing else []
    if gone:
        part = _cut_to(result, gone) if standing else result
        parts.append(part._replace(suppression=Suppression("ignore", silenced[gone[0]][0].reason)))
    return parts


def _cut_to(result: Result, sites: tuple[Site, ...]) -> Result:
    new = tuple(site for site in result.new_sites if site in sites)
    state: Literal["new", "existing"] | None = result.state and ("new" if new else "existing")
    return result._replace(finding=result.finding._replace(sites=sites), new_sites=new, state=state)


def _is_narrow(ignore: Ignore, finding: Finding) -> bool:
    """A contract's comment counts only where no function is left to carry one, as when a base was dropped."""
    return ignore.scope in ("function", "line") or (ignore.scope == "contract" and not finding.subject.function)


def _hits(ignore: Ignore, finding: Finding, site: Site) -> bool:
    if not any(name == EVERYTHING or covers(name, finding.rule) for name in ignore.names):
        return False
    if ignore.scope == "contract":
        return ignore.contract == finding.subject.contract
    if ignore.scope == "function" and finding.subject.location.line in ignore.lines:
        return True
    return site.location.line < ignore.lines.stop and site.location.end_line >= ignore.lines.start
