"""Add proofs to a report."""

from collections.abc import Callable, Sequence

from sentry.findings import Tier
from sentry.proof.prover import Helper, Prover
from sentry.proof.toolchain import Toolchain
from sentry.results import WEIGHT, Proof, Report, Result
from sentry.settings import Settings
from sentry.workspace.tree import join

_LOWEST_ALERT = 50


def with_proofs(
    report: Report,
    chosen: Sequence[Result],
    tools: Toolchain,
    settings: Settings,
    helper: Helper | None = None,
    on_proof: Callable[[Result], None] | None = None,
) -> Report:
    """A failure changes nothing but the result's `proof`. A lead that is proven becomes an alert."""
    fixtures = [join(settings.home, name) for name in settings.fixtures]
    done: dict[int, Result] = {}
    with Prover(tools, report.sources, report.project, helper, report.secrets, report.verdicts, fixtures) as prover:
        for result in sorted(chosen, key=_urgency):
            if id(result) not in done:
                done[id(result)] = _with_proof(result, prover.prove(result.finding))
                if on_proof:
                    on_proof(done[id(result)])
    results = [done.get(id(result), result) for result in report.results]
    return report._replace(results=sorted(results, key=lambda result: not result.is_alert))


def _urgency(result: Result) -> tuple[bool, bool, int, float]:
    """A budget goes first to the gravest of the alerts that cannot block without a proof."""
    finding = result.finding
    return not result.is_alert, finding.origin == "static", -WEIGHT[finding.severity], -finding.rank


def _with_proof(result: Result, proof: Proof) -> Result:
    finding = result.finding
    if proof.proven and finding.tier is Tier.LEAD:
        finding = finding._replace(tier=Tier.ALERT, rank=_LOWEST_ALERT + finding.rank % _LOWEST_ALERT)
    return result._replace(finding=finding, proof=proof)
