"""Proofs in the Action. They need the runner's own tools and sandbox, which prove/action.yml sets up."""

from sentry.audit import Request
from sentry.github.inputs import Inputs
from sentry.github.runner import Runner
from sentry.results import Report
from sentry.support.errors import UsageError


def add_proofs(report: Report, request: Request, inputs: Inputs, runner: Runner, started: float) -> Report:
    if not inputs.prove or not report.new_alerts:
        return report
    from sentry.proof.asking import Asking
    from sentry.proof.download import download_compilers, wanted_versions
    from sentry.proof.run import with_proofs
    from sentry.proof.toolchain import find_toolchain

    try:
        if inputs.download_solc:
            paths = [result.path for result in report.new_alerts]
            download_compilers(wanted_versions(report.sources, paths), runner.warn)
        tools = find_toolchain(inputs.solc)
    except UsageError as error:
        runner.warn(f"Nothing was proven: {error}. The Action sol-sentry/prove brings the tools; see docs/prove.md.")
        return report._replace(could_not_prove=True)
    asking = Asking(report, request.settings, started)
    helper = asking.helper(request.review.model if request.review else None, runner.warn)
    return asking.charged(with_proofs(report, report.new_alerts, tools, request.settings, helper))
