"""Run the project's own tests, as the user would: with its settings, outside the sandbox."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from sentry.proof import process
from sentry.proof.forge import compiler_error, read_suites
from sentry.proof.sandbox import scratch
from sentry.proof.toolchain import Compiler


class TestReport(NamedTuple):
    passed: int | None  # None when the runner does not say
    failures: list[str]


def run_forge(forge: str, folder: str, compiler: Compiler | None, seconds: float) -> TestReport:
    """Without `compiler`, forge picks its own."""
    with scratch() as spare:
        chosen = ["--offline", "--use", compiler.launcher(spare)] if compiler else []
        try:
            done = process.run([forge, "test", "--json", *chosen], folder, os.environ, seconds)
        except process.LimitError as error:
            return TestReport(None, [str(error)])
    try:
        suites = read_suites(done.out)
    except ValueError:
        said = compiler_error(done.err + done.out) or " ".join((done.err or done.out).split())[:300]
        return TestReport(None, [f"forge ran no test: {said}"])
    results = [(suite, name, each) for suite, found in suites.items() for name, each in found["test_results"].items()]
    failures = [
        f"{suite}.{name}: {each['reason'] or 'failed'}" for suite, name, each in results if each["status"] == "Failure"
    ]
    return TestReport(sum(each["status"] == "Success" for _, _, each in results), failures)


def run_command(command: Sequence[str], folder: str, seconds: float) -> TestReport:
    """Another runner names its failures in its last lines."""
    try:
        done = process.run(command, folder, os.environ, seconds)
    except (process.LimitError, OSError) as error:
        return TestReport(None, [str(error)])
    last = (done.out + done.err).splitlines()[-60:]
    return TestReport(None, [*last, f"exit status {done.status}"] if done.status else [])
