"""Ask which candidates are instances of their kinds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import Annotated

from pydantic import BaseModel, Field

from sentry.findings import Finding, Location
from sentry.results import Unreviewed, Verdict
from sentry.review.candidates import cited_steps, describe
from sentry.review.context.facts import Facts
from sentry.review.context.listing import Listing
from sentry.review.context.rows import size_of
from sentry.review.context.selection import around
from sentry.review.context.statements import function_at, statement_at
from sentry.review.excerpts import Excerpts
from sentry.review.forms import Form, Question
from sentry.review.guidance import Skills, guidance_on_kinds
from sentry.review.messages import Prompt, one_line
from sentry.review.outcome import Topic, key_of
from sentry.review.packing import call_size, packed
from sentry.review.session import Job, Session, UnansweredError
from sentry.solidity.program.imports import KNOWN_PREFIX
from sentry.solidity.program.symbols import Function

Confidence = Annotated[int, Field(ge=1, le=5)]

_MOST_RELATED = 6
_LINES_OUTSIDE_FUNCTIONS = 4
_ROOM_AROUND = 500  # estimated tokens, for each candidate's callees and callers
_WORDS = 250  # estimated tokens, for each candidate's text, facts and declarations


class Judgement(BaseModel):
    number: int
    why: str
    instance: bool | None
    confidence: Confidence


_QUESTION = Question(
    "Is each candidate an instance of its kind, as that is defined? Judge that, not how much harm it could do. "
    "Functions are whole, and the facts come from static analysis. Answer null if what decides is not shown.",
    ("kinds", "code", "facts", "candidates"),
    "verdicts",
    Judgement,
    '{"number":1,"why":"one sentence","instance":true|false|null,"confidence":1-5}',
)


class Triage:
    def __init__(self, session: Session, excerpts: Excerpts, facts: Facts, skills: Skills) -> None:
        self.session, self.excerpts, self.facts, self.skills = session, excerpts, facts, skills
        self.form: Form[Judgement] = Form(session.client.model.adapter, _QUESTION)
        self._function_at = cache(partial(function_at, excerpts.program))
        self._around = cache(lambda functions: around(facts.graph, functions, _ROOM_AROUND))

    def jobs(self, topics: Mapping[Topic, Sequence[Finding]]) -> Iterator[tuple[str, Job]]:
        """Each with its first file. `topics`, and the findings in each, come with the most important first."""
        options, files = self.session.options, defaultdict[str, list[Finding]](list)
        for topic, findings in topics.items():
            files[topic.path] += (each for each in findings[: options.candidates] if not self._recall(each))
            self._leave(findings[options.candidates :], "--candidates was reached")
        room = call_size(sum(map(self._size, files.values())), options.limits)
        for number, call in enumerate(packed(files.values(), self._size, room, mix=not options.per_file)):
            path = call[0].location.path
            yield path, self._job(Topic(path, f"triage {number}"), call)

    def _job(self, topic: Topic, pending: list[Finding]) -> Job:
        session = self.session
        while pending:
            try:
                answer, sent = yield from session.ask(
                    topic, self.form, partial(self._prompt, pending), len(pending), session.options.explore
                )
            except UnansweredError as error:
                self._leave(pending, str(error))
                return
            judgements = _by_number(answer)
            for number, finding in enumerate(pending[:sent], 1):
                if judgement := judgements.get(number):
                    self._record(finding, judgement)
                    session.store.put(partial(self._question, finding), judgement.model_dump())
                else:
                    self._leave([finding], "the model gave no clear verdict")
            pending = pending[sent:]

    def _recall(self, finding: Finding) -> bool:
        if kept := self.session.store.get(partial(self._question, finding)):
            self._record(finding, Judgement(**kept))
        return bool(kept)

    def _question(self, finding: Finding) -> list[str]:
        """All that is sent for a candidate, but for line numbers."""
        code = Listing(self._shown([finding])).text, *self._loose([finding], numbered=False)
        about = finding.rule, finding.fingerprint, finding.message, self.facts.about(self._named(finding))
        return [_QUESTION.instructions, self._kinds([finding]), *about, *code]

    def _record(self, finding: Finding, judgement: Judgement) -> None:
        if judgement.instance is None:
            self._leave([finding], "the model could not tell")
        else:
            verdict = Verdict(judgement.instance, judgement.confidence, one_line(judgement.why))
            self.session.outcome.verdicts.setdefault(key_of(finding), verdict)  # what the reading confirmed stays

    def _leave(self, findings: Iterable[Finding], cause: str) -> None:
        for finding in findings:
            self.session.outcome.leave(Unreviewed(finding.location.path, finding.class_name, 1, cause))

    def _prompt(self, pending: Sequence[Finding], size: int) -> Prompt:
        findings = pending[:size]
        lines: dict[Function, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
        for location in _cited(findings):
            if function := self._function_at(location):
                lines[function][statement_at(function, location).start].add(location.line)

        def marks(function: Function) -> dict[int, str]:
            return {at: " ".join(f"L{line}" for line in sorted(own)) + ":" for at, own in lines[function].items()}

        return self.form.prompt(
            kinds=self._kinds(findings),
            code="\n".join((Listing(self._shown(findings), marks).text, *self._loose(findings, numbered=True))),
            facts=self.facts.about(function for finding in findings for function in self._named(finding)),
            candidates=describe(findings),
        )

    def _kinds(self, findings: Sequence[Finding]) -> str:
        rules = {each.rule for each in findings}
        classes = dict.fromkeys(each.class_name for each in findings)
        return "\n".join(f"# {name}\n{guidance_on_kinds(self.skills(name), name, rules)}" for name in classes)

    def _named(self, finding: Finding) -> tuple[Function, ...]:
        """The functions that hold its evidence."""
        subjects = filter(None, (finding.subject, finding.entry, *finding.related[:_MOST_RELATED]))
        places = (*_cited([finding]), *(subject.location for subject in subjects))
        return tuple(dict.fromkeys(filter(None, map(self._function_at, places))))

    def _shown(self, findings: Sequence[Finding]) -> list[Function]:
        groups = map(self._named, findings)
        return list(dict.fromkeys(function for named in groups for function in (*named, *self._around(named))))

    def _size(self, findings: Sequence[Finding]) -> int:
        """A guess that needs no analysis."""
        code = sum(map(size_of, {function for each in findings for function in self._named(each)}))
        return code + (_ROOM_AROUND + _WORDS) * len({each.subject for each in findings})

    def _loose(self, findings: Sequence[Finding], numbered: bool) -> Iterator[str]:
        """The cited lines outside any function."""
        for location in dict.fromkeys(_cited(findings)):
            path, line, _, last, _ = location
            if not (self._function_at(location) or path.startswith(KNOWN_PREFIX)):
                code = " ".join(self.excerpts.lines(path)[line - 1 : last][:_LINES_OUTSIDE_FUNCTIONS])
                yield f"// {one_line(path.rpartition('/')[2])}\nL{line}: {code}" if numbered else code


def _cited(findings: Iterable[Finding]) -> Iterator[Location]:
    return (step.location for finding in findings for step in cited_steps(finding))


def _by_number(answer: Sequence[Judgement]) -> dict[int, Judgement]:
    """Without the numbers that are judged in two ways."""
    first = {each.number: each for each in reversed(answer)}
    contradicted = {each.number for each in answer if each.instance != first[each.number].instance}
    return {number: each for number, each in first.items() if number not in contradicted}
