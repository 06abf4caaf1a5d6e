"""The tools that run code or write files."""

import os
import shlex
from collections.abc import Callable, Sequence
from typing import Annotated

from mcp.server.mcpserver import Context, Elicit, ElicitationResult, Resolve
from pydantic import BaseModel, Field

from sentry.audit import audit
from sentry.proof import project_tests
from sentry.proof.apply import Change, plan_change
from sentry.proof.revision import Remembered, profile_for
from sentry.proof.run import with_proofs
from sentry.proof.toolchain import find_toolchain
from sentry.reports.wording import problem_line
from sentry.results import Proof
from sentry.rules.secrets.masking import redact
from sentry.servers.agent.consent import Consent, question, require
from sentry.servers.agent.errors import explained
from sentry.servers.agent.folder import Folder
from sentry.servers.agent.pages import Answer, Limit, Offset, Page, Pager, shortened
from sentry.servers.agent.reading import Found, Paths, Rules, found
from sentry.support.errors import UsageError
from sentry.workspace.disk import Disk
from sentry.workspace.tree import join

Seconds = Annotated[int, Field(ge=1, le=600, description="the time limit")]
_LONGEST_FAILURE = 500
_MOST_FAILURES = 60


class Attempt(BaseModel):
    finding: Found
    proven: bool
    reason: str = Field(description="the harm that was shown, or why there is no proof")
    test: str
    diff: str


class TestRun(BaseModel):
    ok: bool
    passed: int | None = Field(description="null when the runner does not say")
    failures: list[str]


class Applied(BaseModel):
    files: list[str]
    notes: list[str]


class Running:
    """The options come from whoever started the server, never from the agent."""

    def __init__(
        self, folder: Folder, test_command: Sequence[str] | None, compilers: Sequence[str], no_sandbox: bool
    ) -> None:
        self._no_sandbox = no_sandbox
        self._folder, self._test_command, self._compilers = folder, test_command, compilers
        self._attempts: Pager[Attempt] = Pager()
        self._proofs: Sequence[Proof] = ()

    def prove(self, paths: Paths = (), classes: Rules = (), offset: Offset = 0, limit: Limit = 5) -> Page[Attempt]:
        """For each alert, write a test that shows the harm and a patch, and run both in a throwaway workspace.

        No file of the project changes; apply_proofs does that.
        """

        def answer() -> Answer[Attempt]:
            request = self._folder.request(paths, Remembered, classes=tuple(classes) or None)
            report, tools = audit(request), find_toolchain(self._compilers, no_sandbox=self._no_sandbox)
            report = with_proofs(report, report.alerts, tools, request.settings)
            self._proofs = report.proofs
            attempts = [
                Attempt(
                    finding=found(result), proven=proof.proven, reason=proof.reason, test=proof.test, diff=proof.diff
                )
                for result in report.results
                if (proof := result.proof)
            ]
            return attempts, [problem_line(problem) for problem in report.problems]

        return self._attempts.page((paths, classes), answer, offset, limit)

    def apply_tool(self) -> Callable[..., Applied]:
        @explained
        def planned() -> tuple[Change, list[str]]:
            if not self._proofs:
                raise UsageError("nothing is proven; call prove first")
            notes: list[str] = []
            return plan_change(self._folder.root, self._proofs, notes.append), notes

        @explained
        def ask(plan: Annotated[tuple[Change, list[str]], Resolve(planned)], context: Context) -> Elicit[Consent]:
            change, _ = plan
            return question(context, f"Apply this change in {self._folder.root}?", *change.preview)

        def apply_proofs(
            plan: Annotated[tuple[Change, list[str]], Resolve(planned)],
            answer: Annotated[ElicitationResult[Consent], Resolve(ask)],
        ) -> Applied:
            """Put the last prove's patches and tests into the project. The person sees the diff and must agree."""
            require(answer)
            change, notes = plan
            change.make()
            self._proofs = ()
            return Applied(files=sorted(change.after), notes=notes)

        return apply_proofs

    def test_tool(self) -> Callable[..., TestRun]:
        @explained
        def ask(folder: str, seconds: int, context: Context) -> Elicit[Consent]:
            command, place = shlex.join(self._test_command or ("forge", "test")), self._place(folder)
            return question(
                context,
                f"Run `{command}` in {os.path.join(self._folder.root, place)}, for at most {seconds} s?",
                "The project's tests run as you, with the server's environment and no sandbox.",
            )

        def run_tests(
            answer: Annotated[ElicitationResult[Consent], Resolve(ask)], folder: str = ".", seconds: Seconds = 120
        ) -> TestRun:
            """Run the tests of the project in `folder`, within limits on time and output. The person must agree."""
            require(answer)
            passed, failures, _ = self._test(self._place(folder), seconds)
            shown = [redact(failure)[:_LONGEST_FAILURE] for failure in failures]
            return TestRun(ok=not failures, passed=passed, failures=shortened(shown, _MOST_FAILURES + 1))

        return run_tests

    def _place(self, folder: str) -> str:
        place, disk = self._folder.path(folder), Disk(self._folder.root, confined=True)
        if not disk.is_folder(place):
            raise UsageError(f"{folder!r} is not a folder")
        # Without a foundry.toml of its own, forge would look for one further up.
        if not (self._test_command or disk.is_file(join(place, "foundry.toml"))):
            raise UsageError(
                f"{folder!r} has no foundry.toml; for another runner, start the server with --test-command"
            )
        return place

    def _test(self, place: str, seconds: int) -> project_tests.TestReport:
        full = os.path.join(self._folder.root, place)
        if self._test_command:
            return project_tests.run_command(self._test_command, full, seconds)
        tools = find_toolchain(self._compilers, no_sandbox=True)  # the person has agreed to that
        profile = profile_for(Disk(self._folder.root, confined=True), join(place, "foundry.toml"))
        return project_tests.run_forge(tools.forge, full, tools.for_forge(profile.solc), seconds)
