"""The tools that only read."""

from collections.abc import Callable, Sequence
from typing import Annotated

from pydantic import BaseModel, Field

from sentry.audit import audit, choose, with_choices_folded, with_lead_limit
from sentry.findings import POLICY, Severity, Tier
from sentry.flow.trace.deployment import Flow
from sentry.reports.behaviour import behaviour_blocks
from sentry.reports.wording import not_judged_text, problem_line, undecided_text
from sentry.results import Result
from sentry.review.excerpts import Excerpts
from sentry.review.tools import ToolName, Tools
from sentry.rules.names import check_name
from sentry.rules.policy.wording import policy_text
from sentry.rules.secrets.masking import Masked
from sentry.rules.skills import skill_of
from sentry.servers.agent.folder import Folder
from sentry.servers.agent.pages import Answer, Limit, Offset, Page, Pager
from sentry.solidity.program.project import Program
from sentry.support.errors import UsageError
from sentry.workspace.tree import is_contract

Paths = Annotated[Sequence[str], Field(description="files or folders; none means the whole project")]
Rules = Annotated[Sequence[str], Field(description="classes or class/kind names; none means the project's settings")]
Since = Annotated[
    str | None, Field(description="a git ref, such as HEAD: give only what is new since, and regressions")
]

_OF_A_FUNCTION = "`name` is a function; leave it out for every entry point of the file."
QUESTIONS: dict[ToolName, str] = {
    "outline": "List a contract file's functions, with their headers and lines.",
    "state_writes": f"List the writes to storage, through modifiers and callees. {_OF_A_FUNCTION}",
    "external_calls": f"List the calls to other contracts, through modifiers and callees. {_OF_A_FUNCTION}",
    "guards": f"List the conditions that must hold, through modifiers and callees. {_OF_A_FUNCTION}",
    "loops": f"List the loops, through modifiers and callees. {_OF_A_FUNCTION}",
    "arithmetic": f"List the computations, through modifiers and callees. {_OF_A_FUNCTION}",
    "member_reads": "List where the storage variable `name` is read.",
    "callers_of": "List what in the file calls the function `name`.",
    "trace_path": f"List checks, reads, writes and calls in the order of execution. {_OF_A_FUNCTION}",
}


class Place(BaseModel):
    path: str
    line: int
    label: str


class Found(BaseModel):
    rule: str
    severity: Severity
    tier: Tier
    message: str
    path: str
    line: int
    column: int
    evidence: list[Place]
    fix: str
    fingerprint: str
    removed: list[Place] = Field([], description="for a regression: the base's lines that are gone, each as its label")


class Fact(BaseModel):
    text: str
    line: int | None
    end_line: int | None
    entry: str | None = Field(description="the entry point that reaches it, when no function was named")


class Explanation(BaseModel):
    rule: str
    markdown: str


class Reading:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._findings: Pager[Found] = Pager()
        self._facts: Pager[Fact] = Pager()

    def audit(
        self,
        paths: Paths = (),
        classes: Rules = (),
        leads: bool = False,
        offset: Offset = 0,
        limit: Limit = 20,
        changed_since: Since = None,
    ) -> Page[Found]:
        """Audit Solidity for security faults, the most severe first. A lead is only worth a look."""

        def answer() -> Answer[Found]:
            request = self._folder.request(
                paths, since=changed_since, classes=tuple(classes) or None, leads=leads, limit=0
            )
            report = with_choices_folded(with_lead_limit(audit(request), request.settings))
            notes = [problem_line(problem) for problem in report.problems]
            notes += filter(None, [not_judged_text(report), *report.notes, undecided_text(report)])
            notes += behaviour_blocks(report.verdicts, report.unaffected) if report.verdicts else ()
            standing = [
                found(result) for result in report.results if result.suppression is None and result.state != "existing"
            ]
            return standing, notes if report.files or notes else ["there is nothing to audit under these paths"]

        return self._findings.page((paths, classes, leads, changed_since), answer, offset, limit)

    def scan_secrets(self, paths: Paths = (), offset: Offset = 0, limit: Limit = 20) -> Page[Found]:
        """Find private keys, recovery phrases and API tokens in any text file. Gives their places, never a value."""
        return self.audit(paths, ["secrets"], True, offset, limit)

    def explain(self, rule: str) -> Explanation:
        """Explain a class, such as reentrancy, or a class/kind: what it is, what is not an instance, and the fix."""
        if rule.startswith(f"{POLICY}/"):
            return Explanation(rule=rule, markdown=policy_text(rule, self._folder.request([]).settings.rules))
        check_name(rule)
        return Explanation(rule=rule, markdown=skill_of(rule))

    def read_lines(
        self,
        path: str,
        first: Annotated[int, Field(ge=1)],
        last: Annotated[int, Field(ge=1, lt=10**7)],
        offset: Offset = 0,
        limit: Limit = 100,
    ) -> Page[Fact]:
        """Read a contract's code. Comments are left out, sentences in strings are cut, and a secret reads as zeros."""
        if first > last:
            raise UsageError("first should not be after last")
        return self._ask("read_lines", path, f"{first}-{last}", offset, limit)

    def question(self, tool: ToolName) -> Callable[..., Page[Fact]]:
        def ask(path: str, name: str = "", offset: Offset = 0, limit: Limit = 100) -> Page[Fact]:
            if tool == "callers_of" and not name:
                raise UsageError("name a function")
            return self._ask(tool, path, name, offset, limit)

        return ask

    def _ask(self, tool: ToolName, given: str, argument: str, offset: int, limit: int) -> Page[Fact]:
        def answer() -> Answer[Fact]:
            if not is_contract(path := self._folder.path(given)):
                raise UsageError(f"{given!r} is not a Solidity file")
            request = self._folder.request([path])
            program = Program(Masked(request.tree, fill="0"), choose(request).project)
            if (file := program.file(path)) is None:
                raise UsageError(f"{path}: {program.unreadable[path]}")
            rows = Tools(Flow(program), Excerpts(program), file).rows(tool, argument)
            facts = [Fact(text=r.text, line=r.line, end_line=r.end_line, entry=r.entry or None) for r in rows]
            return facts, ["the file has a syntax error, so this may be incomplete"] * bool(file.unit.syntax_errors)

        return self._facts.page((tool, given, argument), answer, offset, limit)


def found(result: Result) -> Found:
    finding = result.finding
    return Found(
        rule=finding.rule,
        severity=finding.severity,
        tier=finding.tier,
        message=finding.message,
        path=result.path,
        line=finding.location.line,
        column=finding.location.column,
        evidence=[Place(path=at.path, line=at.line, label=label) for at, label in finding.evidence],
        fix=finding.fix,
        fingerprint=finding.fingerprint,
        removed=[Place(path=path, line=line, label=text.strip()) for path, line, text in finding.removed],
    )
