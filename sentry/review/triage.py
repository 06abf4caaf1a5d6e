"""Ask which candidates of one class in one file are real."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated

from pydantic import BaseModel, Field

from sentry.findings import Finding, Location
from sentry.program.imports import KNOWN_PREFIX
from sentry.results import Unreviewed, Verdict
from sentry.review.excerpts import Excerpts
from sentry.review.forms import Form, Question
from sentry.review.guidance import Skills, guidance
from sentry.review.messages import Prompt, one_line
from sentry.review.outcome import Topic, key_of
from sentry.review.session import Job, Session, UnansweredError

_MOST_STEPS = 8
_MOST_RELATED = 6

Confidence = Annotated[int, Field(ge=1, le=5)]


class Judgement(BaseModel):
    number: int
    why: str
    instance: bool
    confidence: Confidence


_QUESTION = Question(
    "Decide whether each numbered candidate is an exploitable instance of the class.",
    ("definition", "code", "candidates"),
    "verdicts",
    Judgement,
    '{"number": 1, "why": "one sentence", "instance": true|false, "confidence": 1-5}',
)


class Triage:
    def __init__(self, session: Session, excerpts: Excerpts, skills: Skills) -> None:
        self.session, self.excerpts, self.skills = session, excerpts, skills
        self.form: Form[Judgement] = Form(session.client.model.adapter, _QUESTION)

    def job(self, topic: Topic, findings: Sequence[Finding]) -> Job:
        """`findings` come with the most important first."""
        session, outcome = self.session, self.session.outcome
        offered = min(len(findings), session.options.candidates)
        try:
            answer, sent = yield from session.ask(
                topic, self.form, lambda size: self._prompt(topic, findings[:size]), offered, session.options.explore
            )
        except UnansweredError as error:
            outcome.unreviewed.append(Unreviewed(*topic, len(findings), str(error)))
            return
        verdicts = _by_number(answer, sent)
        outcome.verdicts |= {key_of(findings[number - 1]): verdict for number, verdict in verdicts.items()}
        for count, cause in (
            (sent - len(verdicts), "the model gave no clear verdict"),
            (offered - sent, "they did not fit in the call"),
            (len(findings) - offered, "--candidates was reached"),
        ):
            if count:
                outcome.unreviewed.append(Unreviewed(*topic, count, cause))

    def _prompt(self, topic: Topic, findings: Sequence[Finding]) -> Prompt:
        return self.form.prompt(
            definition=guidance(self.skills(topic.class_name), topic.class_name, {each.rule for each in findings}),
            code=self._code(topic.path, findings),
            candidates="\n".join(_describe(number, finding) for number, finding in enumerate(findings, 1)),
        )

    def _code(self, home: str, findings: Sequence[Finding]) -> str:
        """Each function once, however many candidates depend on it."""
        cited: dict[str, set[int]] = defaultdict(set)
        spans: dict[str, dict[range, None]] = defaultdict(dict, {home: {}})
        for finding in findings:
            steps = [location for location, _ in _steps(finding)]
            subjects = filter(None, (finding.subject, finding.entry, *finding.related[:_MOST_RELATED]))
            for location in steps:
                cited[location.path].add(location.line)
            for location in (*steps, *(subject.location for subject in subjects)):
                # A model of a library is not its code, and the reader knows the library.
                if not location.path.startswith(KNOWN_PREFIX):
                    spans[location.path][self.excerpts.span(location)] = None
        parts = []
        for path, found in spans.items():
            parts.append(f"// {one_line(path.rpartition('/')[2])}")
            parts += [self.excerpts.excerpt(path, span, cited[path]) for span in sorted(found, key=lambda s: s.start)]
        return "\n".join(parts)


def _steps(finding: Finding) -> list[tuple[Location, str]]:
    steps = {step.location: step.label for step in finding.evidence[:_MOST_STEPS]}
    steps.setdefault(finding.location, finding.label)
    return list(steps.items())


def _describe(number: int, finding: Finding) -> str:
    def place(location: Location) -> str:
        file = "" if location.path == finding.location.path else f"{location.path.rpartition('/')[2]} "
        return f"{file}L{location.line}"

    entry = finding.entry
    through = f" from {entry.name}" if entry and entry.name != finding.subject.name else ""
    steps = "; ".join(one_line(f"{place(location)} {label}") for location, label in _steps(finding))
    kind = finding.rule.partition("/")[2]
    message = one_line(finding.message.removeprefix(f"{finding.subject.function}() "))
    return f"{number}. {kind} in {finding.subject.function or finding.subject.contract}{through}: {message}. {steps}"


def _by_number(answer: Sequence[Judgement], sent: int) -> dict[int, Verdict]:
    """Numbers that were not sent are dropped, and so are those judged both ways."""
    verdicts: dict[int, Verdict] = {}
    contradicted = set()
    for each in answer:
        if 1 <= each.number <= sent:
            first = verdicts.setdefault(each.number, Verdict(each.instance, each.confidence, one_line(each.why)))
            if first.instance != each.instance:
                contradicted.add(each.number)
    return {number: verdict for number, verdict in verdicts.items() if number not in contradicted}
