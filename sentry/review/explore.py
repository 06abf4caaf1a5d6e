"""A planner looks for one class in one file with read-only tools. It can report only sites that a tool named."""

from collections.abc import Callable, Sequence
from typing import Any

from pydantic import BaseModel

from sentry.findings import Finding, Site, Step, Tier
from sentry.flow.trace.deployment import Flow
from sentry.flow.trace.events import Frame
from sentry.results import Result, Unreviewed, Verdict
from sentry.review.excerpts import Excerpts
from sentry.review.forms import Form, Question
from sentry.review.guidance import Skills, guidance
from sentry.review.messages import Prompt, one_line
from sentry.review.outcome import Topic, key_of
from sentry.review.session import Job, Session, UnansweredError
from sentry.review.tools import MANUAL, ToolName, Tools, ToolSite
from sentry.review.triage import Confidence
from sentry.rules.catalogue import KINDS
from sentry.rules.engine import fingerprints, locate

_TOOLS_PER_TURN = 6


class Use(BaseModel):
    tool: ToolName
    argument: str = ""

    @property
    def title(self) -> str:
        return self.tool if self.tool == "outline" else one_line(f"{self.tool} {self.argument}")


class Claim(BaseModel):
    site: str
    kind: str
    why: str
    instance: bool
    confidence: Confidence


_QUESTION = Question(
    "Find exploitable instances of the class in one Solidity file. Each turn, use tools, or judge sites by the ids "
    f"(S1, S2) that tools gave. Tools: {MANUAL}. A turn with no new tool ends the search.",
    ("definition", "kinds", "tool_results", "turns_left"),
    "actions",
    Use | Claim,
    '{"tool": "name", "argument": "..."} or '
    '{"site": "S1", "kind": "one of the kinds", "why": "one sentence", "instance": true|false, "confidence": 1-5}',
)


class Explorer:
    def __init__(self, session: Session, excerpts: Excerpts, skills: Skills, known: Sequence[Finding]) -> None:
        self.session, self.excerpts, self.skills, self.known = session, excerpts, skills, known
        self.flow = Flow(excerpts.program)
        self.form: Form[Use | Claim] = Form(session.client.model.adapter, _QUESTION)

    def job(self, topic: Topic, rules: Sequence[str]) -> Job:
        transcript: dict[str, Any] = {**topic._asdict(), "turns": []}
        transcript |= {"reported": [], "discarded": [], "ended": "finished"}
        try:
            self.session.check(topic)
            file = self.excerpts.program.file(topic.path)
            if file is None or not (tools := Tools(self.flow, self.excerpts, file)).functions:
                return
            yield from self._search(topic, rules, tools, transcript)
        except UnansweredError as error:
            transcript["ended"] = str(error)
            self.session.outcome.unreviewed.append(Unreviewed(*topic, 0, str(error)))
        if transcript["turns"]:
            self.session.outcome.transcripts.append(transcript)

    def _search(self, topic: Topic, rules: Sequence[str], tools: Tools, transcript: dict[str, Any]) -> Job:
        session = self.session
        definition = guidance(self.skills(topic.class_name), topic.class_name, rules)
        kinds = ", ".join(rule.partition("/")[2] for rule in rules)
        transcript["outline"] = tools.use("outline", "")
        results = {"outline": transcript["outline"]}
        claims: dict[str, Claim] = {}
        try:
            for turn in range(session.options.max_iterations):
                left = min(session.options.max_iterations - turn, session.requests_left(topic)) - 1
                prompt = self.form.prompt(
                    definition=definition,
                    kinds=kinds,
                    tool_results="\n".join(f"> {asked}\n{result}" for asked, result in results.items()),
                    turns_left=str(left) if left > 0 else "0: judge sites now",
                )
                actions, _ = yield from session.ask(topic, self.form, _only(prompt), 1)
                used: list[dict[str, str]] = []
                transcript["turns"].append({"actions": [each.model_dump() for each in actions], "tools": used})
                # Judged first: a site that this turn's tools will name has not been seen yet.
                for claim in (each for each in actions if isinstance(each, Claim)):
                    if claim.site in tools.sites:
                        claims[claim.site] = claim
                    else:
                        transcript["discarded"].append(claim.model_dump() | {"because": "no tool gave this site"})
                uses = {each.title: each for each in actions if isinstance(each, Use)}
                if not (new := [asked for asked in uses if asked not in results]):
                    return
                if left <= 0:
                    break
                for asked in new[:_TOOLS_PER_TURN]:
                    session.check(topic)
                    results[asked] = _use(tools, uses[asked])
                    used.append({"asked": asked, "result": results[asked]})
            raise UnansweredError("--max-iterations or --max-calls was reached")
        finally:
            for claim in claims.values():
                self._record(topic, rules, tools.sites[claim.site], claim, transcript)

    def _record(
        self, topic: Topic, rules: Sequence[str], site: ToolSite, claim: Claim, transcript: dict[str, Any]
    ) -> None:
        outcome = self.session.outcome
        entry = claim.model_dump() | {"line": site.location.line}
        rule = f"{topic.class_name}/{claim.kind.rpartition('/')[2]}"
        subject = locate.subject(site.function, site.function.contract)
        earlier = (*self.known, *(result.finding for result in outcome.discovered))
        if not claim.instance:
            because = "the model ruled it out"
        elif rule not in rules:
            because = "the class has no such kind"
        elif any((each.rule, each.subject) == (rule, subject) for each in earlier):
            because = "this function already has a finding of this kind"
        else:
            finding = _finding(self.flow, rule, site, one_line(claim.why))
            outcome.discovered.append(Result(finding))
            outcome.verdicts[key_of(finding)] = Verdict(True, claim.confidence, finding.message)
            transcript["reported"].append(entry)
            return
        transcript["discarded"].append(entry | {"because": because})


def _only(prompt: Prompt) -> Callable[[int], Prompt]:
    return lambda _: prompt


def _use(tools: Tools, use: Use) -> str:
    try:
        return tools.use(use.tool, use.argument)
    except Exception as error:  # a fault in the analysis of one function must not cost the report
        return f"the tool failed with an internal error ({type(error).__name__})"


def _finding(flow: Flow, rule: str, site: ToolSite, why: str) -> Finding:
    kind, function = KINDS[rule], site.function
    frame = Frame(function, flow.body(function), None, function.node, ())
    label = "reported by the model"
    return Finding(
        rule,
        kind.severity,
        Tier.LEAD,
        0,
        why or kind.title,
        label,
        (Site(site.location, fingerprints.of_site(rule, frame, site.node)),),
        (Step(site.location, label),),
        f"see `sol-sentry explain {rule}`",
        locate.subject(function, function.contract),
        origin="model",
    )
