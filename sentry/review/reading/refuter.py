"""The second call, for a claim that the reader doubts: with the code that it asked for, try to refute it."""

from collections.abc import Generator, Sequence
from functools import cache, partial
from typing import NamedTuple

from pydantic import BaseModel

from sentry.review.context.diff import Diff
from sentry.review.context.facts import Facts
from sentry.review.context.listing import Listing, Marks, unmarked
from sentry.review.context.selection import around
from sentry.review.forms import Form, Question
from sentry.review.messages import Prompt, one_line
from sentry.review.outcome import PROMOTING_CONFIDENCE, Topic
from sentry.review.reading.brief import GROUND_RULES
from sentry.review.reading.claims import Claim, Ids
from sentry.review.reading.findings import Recorder, Ruling
from sentry.review.reading.lookups import look_up
from sentry.review.reading.memory import Memory
from sentry.review.session import Job, Session, UnansweredError
from sentry.review.triage import Confidence
from sentry.solidity.program.symbols import Function

_MOST_CLAIMS = 20  # in one call
_MOST_NEEDS = 6  # in one answer
_ROOM_AROUND = 1_000  # estimated tokens, for each claim


class Answer(BaseModel):
    number: int
    why: str
    stands: bool | None
    confidence: Confidence
    needs: list[str] = []


_QUESTION = Question(
    "Another auditor suspects these faults in Solidity code. Test each: look for a guard, a limit or an order of calls "
    f"that prevents it, a misreading of the code, or behaviour that is plainly meant. {GROUND_RULES} A claim stands if "
    "the code does what it says, and that does harm or breaks what the code promises. It falls only if you can name "
    "what refutes it. Else answer null, and list under `needs` any functions that would decide it, a dependency's "
    "too: you will be asked again.",
    ("notes", "code", "facts", "claims"),
    "rulings",
    Answer,
    '{"number":1,"why":"one sentence","stands":true|false|null,"confidence":1-5,"needs":["Contract.function"]}',
)


class _Case(NamedTuple):
    claim: Claim
    needs: tuple[str, ...]

    @property
    def cited(self) -> tuple[Function, ...]:
        return tuple(dict.fromkeys(cite.function for cite in self.claim.cites))

    def found(self, name: str) -> list[Function]:
        return next(filter(None, (look_up(name, near) for near in self.cited)), [])


class Refuter:
    def __init__(self, session: Session, facts: Facts, memory: Memory, recorder: Recorder, diff: Diff | None) -> None:
        self.session, self.facts, self.memory, self.recorder, self.diff = session, facts, memory, recorder, diff
        self.form: Form[Answer] = Form(session.client.model.adapter, _QUESTION)
        self._around = cache(lambda functions: around(facts.graph, functions, _ROOM_AROUND))

    def job(self, topic: Topic, claims: Sequence[Claim]) -> Job:
        """A claim that the reader is sure of is not tested, since a second opinion seldom differs."""
        cases = []
        for claim in filter(self.recorder.is_wanted, claims):
            if claim.said.needs or claim.said.confidence < PROMOTING_CONFIDENCE:
                cases.append(_Case(claim, tuple(claim.said.needs[:_MOST_NEEDS])))
            else:
                self.recorder.record(claim, Ruling(True, min(5, claim.said.confidence), ""))
        for left in reversed(range(self.session.options.max_iterations)):
            answers, again = (yield from self._answers(topic, cases)), []
            for case, answer in zip(cases, answers, strict=True):
                more = [name for name in answer.needs[:_MOST_NEEDS] if name not in case.needs and case.found(name)]
                if answer.stands is None and more and left:
                    again.append(case._replace(needs=(*case.needs, *more)))
                else:
                    self.recorder.record(case.claim, Ruling(answer.stands, answer.confidence, answer.why))
            cases = again

    def _answers(self, topic: Topic, cases: Sequence[_Case]) -> Generator[None, None, list[Answer]]:
        kept = (self.memory.recall(partial(self._question, case)) for case in cases)
        found = {at: Answer(**each) for at, each in enumerate(kept) if each}
        pending, cause = [at for at in range(len(cases)) if at not in found], "the model gave no clear verdict"
        while pending:
            prompt = partial(self._prompt, [cases[at] for at in pending])
            try:
                answers, sent = yield from self.session.ask(topic, self.form, prompt, min(len(pending), _MOST_CLAIMS))
            except UnansweredError as error:
                cause = str(error)
                break
            prose = self._listing([cases[at] for at in pending[:sent]]).prose
            for number, at in enumerate(pending[:sent], 1):
                own = [each for each in answers if each.number == number]
                if len({each.stands for each in own}) == 1:
                    found[at] = own[0]
                    self.memory.keep(partial(self._question, cases[at]), own[0].model_dump(), prose)
            pending = pending[sent:]
        return [found.get(at) or Answer(number=0, why=cause, stands=None, confidence=1) for at in range(len(cases))]

    def _question(self, case: _Case) -> list[str]:
        """All that is sent for a claim, so a guard that is added or lost nearby has it judged again."""
        brief = _QUESTION.instructions, self.session.options.notes
        return [*brief, case.claim.said.fault, self._listing([case]).text, self.facts.about(case.cited)]

    def _prompt(self, pending: Sequence[_Case], size: int) -> Prompt:
        cases, ids = pending[:size], Ids()
        cites = [cite for case in cases for cite in case.claim.cites]
        rows = [
            f"{number}. {' '.join(map(ids.of, case.claim.cites))}: {one_line(case.claim.said.fault)}"
            for number, case in enumerate(cases, 1)
        ]
        absent = dict.fromkeys(one_line(name) for case in cases for name in case.needs if not case.found(name))

        def marks(function: Function) -> dict[int, str]:
            return {cite.node.start: ids.of(cite) for cite in cites if cite.function is function}

        facts = self.facts.about(cite.function for cite in cites)
        return self.form.prompt(
            notes=self.session.options.notes or "none",
            code=self._listing(cases, marks).text,
            facts="\n".join([facts, *(f"the code of {name} cannot be had" for name in absent)]),
            claims="\n".join(rows),
        )

    def _listing(self, cases: Sequence[_Case], marks: Marks = unmarked) -> Listing:
        shown: list[Function] = []
        for case in cases:
            asked = tuple(each for name in case.needs for each in case.found(name))
            shown += (*case.cited, *asked, *self._around((*filter(lambda each: each.has_body, asked), *case.cited)))
        return Listing(shown, marks, {case.claim.cites[0].function for case in cases}, self.diff)
