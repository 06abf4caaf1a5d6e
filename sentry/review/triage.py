"""Ask which candidates of one class in one file are real."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import BaseModel, Field

from sentry.findings import Finding
from sentry.results import Unreviewed, Verdict
from sentry.review.candidates import describe
from sentry.review.excerpts import Excerpts
from sentry.review.exhibits import Exhibits
from sentry.review.forms import Form, Question
from sentry.review.guidance import Skills, guidance_on_kinds
from sentry.review.messages import Prompt, one_line
from sentry.review.outcome import Topic, key_of
from sentry.review.session import Job, Session, UnansweredError

Confidence = Annotated[int, Field(ge=1, le=5)]


class Judgement(BaseModel):
    number: int
    why: str
    instance: bool
    confidence: Confidence


_QUESTION = Question(
    "Is each candidate exploitable? Code is abridged.",
    ("kinds", "code", "candidates"),
    "verdicts",
    Judgement,
    '{"number":1,"why":"one sentence","instance":true|false,"confidence":1-5}',
)


class Triage:
    def __init__(self, session: Session, excerpts: Excerpts, skills: Skills) -> None:
        self.session, self.exhibits, self.skills = session, Exhibits(excerpts), skills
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
        rules = {each.rule for each in findings}
        return self.form.prompt(
            kinds=guidance_on_kinds(self.skills(topic.class_name), topic.class_name, rules),
            code=self.exhibits.code(topic.path, findings),
            candidates=describe(findings),
        )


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
