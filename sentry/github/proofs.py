"""The Action's `prove` input. Only the generators run: the container has no sandbox for a model's tests."""

from sentry.github.inputs import Inputs
from sentry.github.runner import Runner
from sentry.results import Report
from sentry.support.errors import UsageError


def add_proofs(report: Report, inputs: Inputs, runner: Runner) -> Report:
    if not inputs.prove or not report.new_alerts:
        return report
    from sentry.proof.run import with_proofs
    from sentry.proof.toolchain import find_toolchain

    try:
        tools = find_toolchain(inputs.solc)
    except UsageError as error:
        runner.warn(f"Nothing was proven: {error}. See docs/prove.md for how the tools reach the Action.")
        return report._replace(could_not_prove=True)
    return with_proofs(report, report.new_alerts, tools)
