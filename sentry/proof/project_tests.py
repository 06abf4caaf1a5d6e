"""Run all of the project's own tests."""

import os
import re
from collections.abc import Sequence
from posixpath import relpath
from typing import NamedTuple

from sentry.proof import process
from sentry.proof.apply import Change
from sentry.proof.errors import UnprovenError
from sentry.proof.fixtures.copy import Copy
from sentry.proof.fixtures.search import test_files
from sentry.proof.forge import Outcome, compiler_error, read_suites
from sentry.proof.revision import Profile, Revision, build_of
from sentry.proof.sandbox import scratch
from sentry.proof.toolchain import Compiler, Toolchain
from sentry.solidity.program.project import Program
from sentry.support.sources import Sources
from sentry.workspace.tree import is_within, join

_ARTIFACT_PATH = re.compile(r'"([\w./@-]+\.sol):\w+"')


class TestReport(NamedTuple):
    passed: int | None  # None when the runner does not say
    failures: list[str]
    failed_before: Sequence[str] = ()  # without the change too, as a test does that needs a chain


def run_changed(tools: Toolchain, sources: Sources, profile: Profile, change: Change) -> TestReport:
    """In the sandbox, with the change; and without it, if any fail."""
    old = {path: data for path, data in change.before.items() if data is not None}
    added = [path for path in change.after if path not in old and is_within(path, profile.folder)]
    with scratch() as folder:
        copy = Copy(tools, profile, folder)
        try:
            after = _run_all(copy, Revision(sources, change.after), profile, added, [])
            failed = {name: outcome.reason or "failed" for name, outcome in after.items() if not outcome.passed}
            before = _run_all(copy, Revision(sources, old), profile, [], added) if failed else {}
        except UnprovenError as error:
            return TestReport(None, [f"forge ran no test: {error}"])
    earlier = [name for name in failed if name in before and not before[name].passed]
    failures = [f"{name}: {reason}" for name, reason in failed.items() if name not in earlier]
    return TestReport(len(after) - len(failed), failures, earlier)


def _run_all(
    copy: Copy, sources: Revision, profile: Profile, added: Sequence[str], absent: Sequence[str]
) -> dict[str, Outcome]:
    """One file imports every test, and each contract that a test deploys by its name."""
    program, imported = Program(sources, ()), []
    paths = [path for path in dict.fromkeys([*test_files(sources, profile), *added]) if path not in absent]
    for file in filter(None, map(program.file, paths)):
        named = (join(profile.folder, name) for name in _ARTIFACT_PATH.findall(file.text.data.decode()))
        files = [file, *filter(None, map(program.file, named))]
        imported += [each.path for each in files if all(each.version >= (0, 8) for each in files)]
    index = f"{profile.our_tests}/All.sol"
    lines = [f'import "./{relpath(path, profile.our_tests)}" as File{at};' for at, path in enumerate(imported)]
    copy.build(sources, build_of(Revision(sources, {index: "\n".join(lines).encode()}), [index]), profile.our_tests)
    suites = copy.forge.test() if imported else {}
    return {f"{suite}.{name}": outcome for suite, tests in suites.items() for name, outcome in tests.items()}


def run_forge(forge: str, folder: str, compiler: Compiler | None, seconds: float) -> TestReport:
    """As the user would: with the project's settings, outside the sandbox. Without `compiler`, forge picks its own."""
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
