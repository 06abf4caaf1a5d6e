"""The stages in order: select, detect, compare, screen, review."""

from functools import cache, partial
from itertools import count

from sentry.audit.comparison import base_findings, compared_with, shares_findings
from sentry.audit.detection import detect
from sentry.audit.leaks import Leaks, find_leaks
from sentry.audit.regressions import Traced, with_regressions
from sentry.audit.request import Request
from sentry.audit.scope import choose, scope
from sentry.audit.select import Selection
from sentry.audit.suppress.baseline import apply_baseline
from sentry.audit.suppress.silence import screened_again, with_ignores
from sentry.audit.undecided import with_missing_packages
from sentry.audit.upgrades import layout_test, with_upgrades
from sentry.findings import Finding, Tier
from sentry.results import WEIGHT, Report, Result, Suppression
from sentry.rules.engine.kept.parts import Memo
from sentry.rules.names import chosen_rules
from sentry.rules.secrets.masking import Masked, redact
from sentry.rules.secrets.search import is_secret_rule
from sentry.solidity.program.project import Program


def audit(request: Request) -> Report:
    """Every lead is in the report; `with_lead_limit` trims them."""
    request = request._replace(warn=cache(request.warn))  # the same foundry.toml is met more than once
    tree, base, settings = request.tree, request.base, request.settings
    rules = chosen_rules(settings.classes, settings.ignore, [policy.id for policy in settings.rules])
    code_rules = [rule for rule in rules if not is_secret_rule(rule)]
    selection = choose(request) if code_rules else Selection([], set(), {}, [])
    program = request.memo.program if request.memo else Program(tree, selection.project)
    if any(policy.id in rules for policy in settings.rules):
        from sentry.audit.policies import with_resolved_policies

        request = with_resolved_policies(request, program, selection)
    targets, affected = scope(request, selection, program.index) if code_rules else ([], set[str]())
    memo = request.memo or (Memo(program, {}) if base and shares_findings(base, affected) else None)
    masked = Masked(tree)
    done = count(1)

    def on_file(path: str) -> None:
        if (base is None or request.whole) and rules != code_rules:
            masked.sift(path)  # this process would otherwise only wait for the workers
        if request.progress:
            request.progress(next(done), len(targets))

    traced = Traced()
    keep_head, keep_base = (traced.keep_head, traced.keep_base) if base and not memo else (None, None)
    kept, sieve = memo.parts if memo else None, layout_test(request, rules, program, targets)
    findings, problems = detect(request, program, targets, code_rules, kept, on_file, keep=keep_head, sieve=sieve)
    leaks = find_leaks(request, masked, selection, rules) if rules != code_rules else Leaks()
    results = [_result(finding) for finding in map(masked.finding, findings)]
    shown = {result.finding.rule for result in results if result.suppression is None}
    compared = code_rules if request.find_fixed or request.review else [rule for rule in code_rules if rule in shown]
    before = base_findings(request, selection, affected, compared, memo, keep_base)
    results += map(_result, leaks.findings)
    problems = [p._replace(message=redact(p.message)) for p in {*selection.problems, *problems}]
    problems.sort(key=lambda p: (p.path, p.line or 0, p.message))
    # Beside the contracts, the report names only the searched files that it has something to say about.
    named = {f.location.path for f in (*leaks.findings, *leaks.before)} | {
        entry.path for entry in request.baseline if is_secret_rule(entry.rule)
    }
    files = sorted({*targets, *(named.intersection(leaks.searched) if code_rules else leaks.searched)})
    report = Report(tree, files, rules, results, settings.fail_on, problems, fail_on_model=settings.fail_on_model)
    report = report._replace(project=selection.project, policies=settings.rules)
    if base:
        report = report._replace(base=base.name, affected=affected.union(leaks.changed))
        report = compared_with(request, base, report, selection, [*before, *leaks.before])
        report = with_regressions(report, request, program, selection, traced)
    report = with_upgrades(request, report, selection, program, sieve.cleared if sieve else set())
    report = with_ignores(report, base, set(targets), masked, request.warn)
    results = apply_baseline(report.results, request.baseline, tree) if request.baseline else report.results
    report = with_missing_packages(report._replace(results=sorted(results, key=_order)), program)
    if request.review:
        return request.review.apply(report, selection.project, partial(screened_again, request.baseline), base)
    return report


def _result(finding: Finding) -> Result:
    return Result(finding, None if finding.rejected is None else Suppression("rejected", finding.rejected))


def _order(result: Result) -> tuple[object, ...]:
    finding = result.finding
    weight = WEIGHT[finding.severity] if finding.tier is Tier.ALERT else 0
    return result.suppression is not None, -weight, -finding.rank, finding.location, finding.rule, finding.fingerprint
