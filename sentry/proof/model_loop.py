"""A model writes the test and the patch, in a loop with five actions and no shell."""

import time
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from sentry.findings import Finding
from sentry.proof.bench import HARM, HARM_TEST, HONEST_TEST, Bench
from sentry.proof.case import Case
from sentry.proof.desk import Action, Desk
from sentry.proof.errors import UnprovenError
from sentry.proof.fixtures.bench import FixtureBench
from sentry.proof.fixtures.gate import gate_for
from sentry.proof.fixtures.outline import outline
from sentry.proof.gate import Demands
from sentry.proof.generators.script import selector_of
from sentry.proof.prover import proof_of
from sentry.results import Proof
from sentry.review.budget import Budget, ExhaustedError
from sentry.review.client import Client
from sentry.review.forms import Form, Question
from sentry.review.messages import CallError, Sampling, one_line

_TEST = (
    "You write a Foundry regression test for a bug in the user's own contract. The test is one file with one test "
    "contract. forge-std may be missing: declare the cheatcodes that you need in your own `interface Vm`. "
    f'{HARM_TEST}() must use the bug and then fail at its own `require(..., "{HARM} what was lost")`; once the bug is '
    "fixed it must pass, so catch the contract's reverts. Do not rewrite the contract with vm.store, etch or mockCall. "
)
_PATCH = (
    f"{HONEST_TEST}() must call the faulty function properly, and check that it works. Also write a minimal patch: "
    "a list of {path, old, new}, where `old` occurs once in the file. Each new patch replaces the last. "
)
_IN_FIXTURE = (
    "You check a claim that the user's own contract has a bug, with a Foundry regression test and a patch. The test is "
    "one file with one test contract, which inherits the project's fixture and follows its style. "
    f'{HARM_TEST}() must use the bug through an entry point and then fail at its own `require(..., "{HARM} what was '
    "lost\")`; once the bug is fixed, in any sound way, it must pass, so catch the contract's reverts. "
    f"Log the numbers that show the harm. {HONEST_TEST}() is the control: it uses the same "
    "entry point properly (another, if that one can never succeed), and passes before and after the patch, as must the "
    "fixture's own tests. Do not rewrite a project contract with vm.store, etch, mockCall or deal(token, ...). Prank a "
    "contract or a privileged account only for what it would do in normal use; that is shown to the reader. The patch "
    "is minimal: a list of {path, old, new}, where `old` occurs once in the file. Each new patch replaces the last. "
    "Send write and run in one reply; you are done when a run says proven. "
)
_DOUBT = "The claim may be false. If the code does no such harm, send final with no test, and why in `text`. "
_TOOLS = (
    "Actions: read (path, line); search (text); write ({work}); run (what: build or test); "
    "final, which can carry the same as write."
)
_NO_TOOLS = "The only action is final, which carries all that you wrote."
_MOST_FAILURES = 3
_MOST_ENTRIES, _LINES_BEFORE = 12, 80
_LONGEST_PAUSE = 30.0

# The ends that are the model's own doing. Any other is the server's or the budget's.
FINAL = "final"
OUT_OF_TURNS, OUT_OF_TIME = "the limit on turns was reached", "the limit on time was reached"
OUT_OF_CONTEXT = "the model's context is full"


class LoopLimits(NamedTuple):
    """For one finding. With no tool calls, the model answers from the prompt alone."""

    turns: int = 12
    tools: int = 10
    seconds: float = 1200


@dataclass(frozen=True)
class ModelLoop:
    client: Client
    budget: Budget
    limits: LoopLimits = field(default_factory=LoopLimits)
    sampling: Sampling = field(default_factory=Sampling)

    def work(self, desk: Desk, task: str, *, wants_patch: bool = True) -> list[dict[str, str]]:
        """Leaves the test and the patch on the desk. The transcript's last entry says why the loop ended."""
        limits, deadline = self.limits, time.monotonic() + self.limits.seconds
        actions = _TOOLS.format(work="test, patch, or both" if wants_patch else "test") if limits.tools else _NO_TOOLS
        rules = _IN_FIXTURE if desk.bench.fixture else _TEST + _PATCH * wants_patch
        instructions = rules + _DOUBT * wants_patch + actions
        example = '{"action": "final", "test": "..."' + ', "patch": [{"path": "", "old": "", "new": ""}]' * wants_patch
        form: Form[Action] = Form(
            self.client.model.adapter, Question(instructions, ("task", "history"), "actions", Action, example + "}")
        )
        transcript = [{"role": "task", "text": f"{task}\n\n{_workspace(desk)}"}]
        tools, failures, end = limits.tools, 0, OUT_OF_TURNS
        for turn in range(limits.turns):
            if time.monotonic() > deadline:
                end = OUT_OF_TIME
                break
            history = [f"{entry['role']}: {entry['text']}" for entry in transcript[1:] if entry["role"] != "error"]
            history.append(f"Left: {limits.turns - turn} turns, {tools} actions other than final.")
            try:
                prompt = form.prompt(task=transcript[0]["text"], history="\n\n".join(history))
                call = self.client.start(prompt, self.budget, self.sampling)
                call.grant.deadline = min(call.grant.deadline, deadline)
                reply = call.reply()
            except ExhaustedError as error:
                end = str(error)
                break
            except CallError as error:
                transcript.append({"role": "error", "text": str(error)})
                if error.kind != "passing" or (failures := failures + 1) >= _MOST_FAILURES:
                    end = OUT_OF_CONTEXT if error.kind == "too long" else f"the model's call failed: {error}"
                    break
                time.sleep(min(1 if error.wait is None else error.wait, _LONGEST_PAUSE))
                continue
            transcript.append({"role": "model", "text": reply.text})
            answers, tools, done = _act(desk, form.read(reply) or [], tools, may_doubt=wants_patch)
            transcript += [{"role": "tool", "text": answer} for answer in answers]
            if done:
                end = FINAL
                break
        return [*transcript, {"role": "end", "text": end}]


@dataclass(frozen=True)
class ModelHelper:
    """A `Helper`."""

    loop: ModelLoop
    own_files: Collection[str]
    takes_static: bool = True  # such an alert blocks without a proof

    def takes(self, finding: Finding) -> bool:
        return self.takes_static or finding.origin != "static"

    def check_budget(self) -> None:
        try:
            self.loop.budget.check()
        except ExhaustedError as error:
            raise UnprovenError(f"no test was written: {error}") from None

    def __call__(self, case: Case, bench: Bench, earlier: Proof) -> Proof:
        finding, function = case.finding, case.entry.function
        selector = selector_of(bench.artifact, function)
        # Only a function that should have been the constructor may disappear.
        removable = finding.rule.endswith("unprotected_initializer")
        desk = Desk(gate_for(bench, Demands(selector, "" if removable else selector)), self.own_files)
        task = [
            f"{finding.rule} at {finding.location.path}:{finding.location.line}: {finding.message}",
            f"The entry point is {case.contract.name}.{function.signature}.",
            *(f"{step.location.path}:{step.location.line}: {step.label}" for step in finding.evidence),
            *([f"Usual fix: {finding.fix}"] if finding.fix else ()),
        ]
        if isinstance(bench, FixtureBench):
            task.append(f"These reach the function: {', '.join(sorted(bench.entries.values())[:_MOST_ENTRIES])}.")
            task.append(desk.read(finding.subject.location.path, finding.subject.location.line - _LINES_BEFORE))
        elif function.file.path != bench.path or finding.location.line > 200:
            task.append(desk.read(finding.subject.location.path, finding.subject.location.line))
        transcript = self.loop.work(desk, "\n".join(task))
        end = transcript[-1]["text"]
        if not desk.test:
            reason = f"the model holds the claim false: {desk.doubt}" if desk.doubt else f"no test was written: {end}"
            return earlier._replace(reason=reason, transcript=transcript, fixture=bench.fixture)
        proof = proof_of(bench, "model", desk.test, desk.patch, desk.verdict())._replace(transcript=transcript)
        return proof if proof.proven or end == FINAL else proof._replace(reason=f"{proof.reason} ({end})")


def _workspace(desk: Desk) -> str:
    bench = desk.bench
    if isinstance(bench, FixtureBench):
        fixture, helper = bench.site.fixture
        return (
            f'The test is {bench.test_path}. Import "{bench.site.import_of(fixture.file.path)}", and inherit '
            f"{fixture.name}.{f' Start each test with {helper.name}().' if helper else ''}\n\n"
            + bench.without_secrets(outline(bench.choice, desk.masked))
        )
    ways = f'deploy the bytes of vm.getCode("{bench.code_name()}") with `create`, and call it through an interface'
    if bench.compiled({}).compiler.version >= (0, 8):
        ways = f'import "{bench.import_path}", or {ways}'
    return (
        f"The test is {bench.test_path}, in Solidity 0.8. To reach {bench.contract}, {ways}.\n\n{desk.read(bench.path)}"
    )


def _act(desk: Desk, actions: list[Action], tools: int, *, may_doubt: bool) -> tuple[list[str], int, bool]:
    """The answers, the tool calls that are left, and whether the model has finished."""
    answers = [] if actions else ["error: the reply held no action in the form that was asked for"]
    for action in actions:
        if action.action == "final" and may_doubt and action.text and not (action.test or action.patch):
            if not (desk.test and desk.verdict().proven):
                desk.test, desk.doubt = "", desk.bench.without_secrets(one_line(action.text))
            return answers, tools, True
        if action.action == "final":
            answer = desk.do(action)
            if desk.test and not answer.startswith("error"):
                return answers, tools, True
            return [*answers, answer if answer.startswith("error") else "error: there is no test yet"], tools, False
        answers.append(desk.do(action) if tools else "error: only final is left")
        tools = max(0, tools - 1)
        if desk.is_proven:
            return answers, tools, True
    return answers, tools, False
