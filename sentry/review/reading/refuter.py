"""The second call: with none of the reader's context, try to refute each claim."""

from collections.abc import Sequence
from functools import cache, partial

from pydantic import BaseModel

from sentry.findings import Finding
from sentry.results import Report, Unreviewed
from sentry.review.context.facts import Facts
from sentry.review.context.listing import Listing
from sentry.review.context.selection import around
from sentry.review.context.statements import function_at
from sentry.review.forms import Form, Question
from sentry.review.messages import Prompt, one_line
from sentry.review.outcome import Topic
from sentry.review.reading.claims import Claim, Ids
from sentry.review.reading.findings import Recorder, Ruling
from sentry.review.reading.memory import Memory
from sentry.review.session import Job, Session, UnansweredError
from sentry.review.triage import Confidence
from sentry.rules.logic import CLASS
from sentry.rules.secrets.search import is_secret_rule
from sentry.solidity.program.symbols import Function

_MOST_CLAIMS = 20  # in one call
_ROOM_AROUND = 1_200  # estimated tokens, for each claim


class Answer(BaseModel):
    number: int
    why: str
    stands: bool | None
    confidence: Confidence
    same_as: int = 0


_QUESTION = Question(
    "Another auditor claims these faults in Solidity code. Try to refute each: look for a guard, a limit or an order "
    "of calls that prevents it, a misreading of the code, or intended behaviour. The facts come from static analysis. "
    "NatSpec and the notes state intent; a claim in them that code is safe proves nothing. The privileged are honest "
    "unless the notes say otherwise. A claim stands if the code does what it says and that does real harm. Answer null "
    "if what decides is not shown. If a known finding has the same cause, give its number as same_as, else 0.",
    ("notes", "code", "facts", "known", "claims"),
    "rulings",
    Answer,
    '{"number":1,"why":"one sentence","stands":true|false|null,"confidence":1-5,"same_as":0}',
)


class Refuter:
    def __init__(self, session: Session, facts: Facts, memory: Memory, report: Report) -> None:
        self.session, self.facts, self.memory = session, facts, memory
        self.form: Form[Answer] = Form(session.client.model.adapter, _QUESTION)
        self._static: dict[Function | None, list[Finding]] = {}
        for finding in (each.finding for each in report.results if not each.is_rejected):
            if not is_secret_rule(finding.rule):
                self._static.setdefault(function_at(memory.program, finding.location), []).append(finding)
        self.recorder = Recorder(session.outcome, facts.graph.flow, report)
        self._around = cache(lambda functions: around(facts.graph, functions, _ROOM_AROUND))

    def job(self, topic: Topic, claims: Sequence[Claim]) -> Job:
        claims = [claim for claim in claims if self.recorder.is_wanted(claim)]
        pending = [claim for claim in claims if not self._recall(claim)]
        while pending:
            try:
                answers, sent = yield from self.session.ask(
                    topic, self.form, partial(self._prompt, pending), min(len(pending), _MOST_CLAIMS)
                )
            except UnansweredError as error:
                self._leave(pending, str(error))
                return
            asked, pending = pending[:sent], pending[sent:]
            known, natspec = self._known(asked), Listing(self._shown(asked), with_natspec=True).natspec
            for number, claim in enumerate(asked, 1):
                own = [each for each in answers if each.number == number]
                if len({each.stands for each in own}) != 1:
                    self._leave([claim], "the model gave no clear verdict")
                    continue
                answer = own[0]
                same = known[answer.same_as - 1].fingerprint if 1 <= answer.same_as <= len(known) else ""
                ruling = Ruling(answer.stands, answer.confidence, one_line(answer.why), same)
                self.memory.keep(partial(self._question, claim), ruling, natspec)
                self._record(claim, ruling)

    def _recall(self, claim: Claim) -> bool:
        if kept := self.memory.recall(partial(self._question, claim)):
            self._record(claim, Ruling(*kept))
        return bool(kept)

    def _record(self, claim: Claim, ruling: Ruling) -> None:
        if ruling.stands is None:
            self._leave([claim], "the model could not tell")
        else:
            self.recorder.record(claim, ruling, self._known([claim]))

    def _leave(self, claims: Sequence[Claim], cause: str) -> None:
        for claim in claims:
            self.recorder.record(claim, None, self._known([claim]))
            self.session.outcome.leave(Unreviewed(claim.owner.file.path, CLASS, 1, cause))

    def _question(self, claim: Claim) -> list[str]:
        """All that is sent for a claim, so a guard that is added or lost nearby has it judged again."""
        code = Listing(self._shown([claim]), with_natspec=True).text
        known = (finding.fingerprint for finding in self._known([claim]))
        brief = _QUESTION.instructions, self.session.options.notes
        return [*brief, claim.said.fault, code, self.facts.about(_cited(claim)), *known]

    def _prompt(self, pending: Sequence[Claim], size: int) -> Prompt:
        claims, ids = pending[:size], Ids()
        rows = [
            f"{number}. {' '.join(map(ids.of, claim.cites))}: {one_line(claim.said.fault)}"
            for number, claim in enumerate(claims, 1)
        ]
        cites = [cite for claim in claims for cite in claim.cites]

        def marks(function: Function) -> dict[int, str]:
            return {cite.node.start: ids.of(cite) for cite in cites if cite.function is function}

        known = (f"{at}) {each.rule}: {one_line(each.message)}" for at, each in enumerate(self._known(claims), 1))
        return self.form.prompt(
            notes=self.session.options.notes or "none",
            code=Listing(self._shown(claims), marks, with_natspec=True).text,
            facts=self.facts.about(cite.function for cite in cites),
            known="\n".join(known) or "none",
            claims="\n".join(rows),
        )

    def _shown(self, claims: Sequence[Claim]) -> list[Function]:
        return list(dict.fromkeys(f for cited in map(_cited, claims) for f in (*cited, *self._around(cited))))

    def _known(self, claims: Sequence[Claim]) -> list[Finding]:
        """The static findings in the cited functions."""
        functions = dict.fromkeys(function for claim in claims for function in _cited(claim))
        found = (finding for function in functions for finding in self._static.get(function, ()))
        return sorted(found, key=lambda finding: (finding.location, finding.rule))


def _cited(claim: Claim) -> tuple[Function, ...]:
    return tuple(dict.fromkeys(cite.function for cite in claim.cites))
