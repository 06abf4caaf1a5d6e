"""The stage that judges a changed dependency under an upgradeable contract, where its old code cannot be read."""

from collections.abc import Callable, Iterator

from sentry.audit.places import header_of
from sentry.audit.versions import Earlier, Head
from sentry.changes.layouts.dependencies import Bump, unread_bumps
from sentry.changes.layouts.predecessors import earlier_version
from sentry.findings import NOT_JUDGED, Finding, Problem, Site, Subject, Tier
from sentry.results import Report, Result
from sentry.rules.catalogue import KINDS
from sentry.rules.engine.fingerprints import digest
from sentry.solidity.program.symbols import Contract
from sentry.solidity.storage.proxies import Proxies

RULE = "upgrade_safety/storage_moved"


def with_dependencies(
    report: Report,
    live: Earlier,
    base: Earlier | None,
    head: Head,
    proxies: Proxies,
    covers: Callable[[Contract], bool],
) -> Report:
    """`live` is the version whose layouts are deployed, and `proxies` are its own. It `covers` some contracts."""
    results, problems = list(report.results), list(report.problems)
    told = {result.path for result in results if result.is_alert and result.finding.rule == RULE}
    for old, new in _pairs(live, head, report.files):
        bumps = list(unread_bumps(old, new, live.holds, live.moved_submodules)) if covers(new) else []
        if not bumps or new.file.path in told or not (evidence := proxies.evidence(old)):
            continue
        # What an earlier change brought was judged there.
        then = base and base is not live and base.is_known and earlier_version(new, base.program)
        is_new = not (base and then) or any(unread_bumps(then, new, lambda _: False, base.moved_submodules))
        if bump := next((each for each in bumps if each.moves_to_or_from_namespaces), None):
            finding = _finding(new, bump, evidence)
            sites = finding.sites if base and is_new else ()
            results.append(Result(finding, state=("new" if is_new else "existing") if base else None, new_sites=sites))
        elif is_new:
            problems.append(_problem(new, bumps[0], evidence))
    return report._replace(results=results, problems=problems)


def _pairs(live: Earlier, head: Head, paths: list[str]) -> Iterator[tuple[Contract, Contract]]:
    for file in filter(None, map(head.program.file, sorted(live.affected.intersection(paths) & head.project))):
        for contract in file.contracts:
            is_last = contract.is_deployable or not any(head.program.heirs(contract))
            if contract.node.kind == "contract" and is_last and (old := earlier_version(contract, live.program)):
                yield old, contract


def _change(bump: Bump) -> str:
    old, new = bump.old, bump.new
    if old.name != new.name:
        return f"{old.name} gives way to {new.name}"
    if old.release == new.release:
        return f"{new.name} {'moves to another commit' if new.is_submodule else 'gets another patch'}"
    return f"{new.name} changes from {old.release or 'an unnamed release'} to {new.release or 'an unnamed one'}"


def _finding(contract: Contract, bump: Bump, evidence: str) -> Finding:
    kind, place = KINDS[RULE], header_of(contract)
    return Finding(
        rule=RULE,
        severity=kind.severity,
        tier=Tier.ALERT,
        rank=95.0,
        message=f"{_change(bump)}, which moves the variables of {bump.name} ({contract.name} {evidence})",
        label="the layout changes here",
        sites=(Site(place, digest(RULE, contract.name, bump.new.name)),),
        evidence=(),
        fix="Keep the contracts of a live proxy on the major release that it was deployed with",
        subject=Subject(contract.name, "", place),
    )


def _problem(contract: Contract, bump: Bump, evidence: str) -> Problem:
    unknown = f"the storage of {bump.name} cannot be read in both versions"
    fix = (
        "commit the dependency, or make it a submodule that has both commits; or compare the layouts yourself and put "
        f"`// sol-sentry: ignore[{NOT_JUDGED}] REASON` above the contract"
    )
    message = f"{_change(bump)}, and {unknown} ({contract.name} {evidence})"
    return Problem("dependency", contract.file.path, header_of(contract).line, message, fix)
