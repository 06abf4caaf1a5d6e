"""What was said of a function or a claim in an earlier run, while it still holds."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

from sentry.review.context.facts import name_in_full
from sentry.review.context.prose import prose_in
from sentry.review.context.rows import code_of
from sentry.review.reading.claims import Cite, Claim, Said
from sentry.review.store import Store, digest
from sentry.solidity.program.project import Program
from sentry.solidity.program.symbols import File, Function

Question = Callable[[], Sequence[str]]
Prose = Iterable[tuple[File, str]]


class Memory:
    def __init__(self, store: Store, program: Program) -> None:
        self.store, self.program = store, program
        self._digests = cache(self._prose_digests)

    def keep(self, question: Question, answer: object, prose: Prose) -> None:
        files: dict[str, list[str]] = {}
        for file, text in prose:
            files.setdefault(file.path, []).append(digest(text))
        self.store.put(question, {"answer": answer, "prose": files})

    def recall(self, question: Question) -> Any:
        """An answer lapses with any comment that was in its prompt. Otherwise one push could talk the model into an
        answer, and the next take the words away."""
        kept = self.store.get(question)
        holds = kept and all(self._digests(path).issuperset(own) for path, own in kept["prose"].items())
        return kept["answer"] if holds else None

    def keep_claims(self, question: Question, claims: Iterable[Claim], prose: Prose) -> None:
        rows = [
            (each.said.model_dump(), [(f.file.path, _identity(f), number) for f, number in each.cites], each.same_as)
            for each in claims
        ]
        self.keep(question, rows, prose)

    def recall_claims(self, question: Question, owner: Function) -> list[Claim] | None:
        """None too if a function that one of them cites has changed."""
        if (rows := self.recall(question)) is None:
            return None
        claims = []
        for said, places, same_as in rows:
            cites = [Cite(f, number) for path, identity, number in places if (f := self._function(path, identity))]
            if len(cites) < len(places):
                return None
            claims.append(Claim(Said(**said), tuple(cites), owner, same_as))
        return claims

    def _prose_digests(self, path: str) -> set[str]:
        file = self.program.file(path)
        return set(map(digest, prose_in(file).values())) if file else set()

    def _function(self, path: str, identity: str) -> Function | None:
        file = self.program.file(path)
        return next((each for each in file.all_functions if _identity(each) == identity), None) if file else None


def _identity(function: Function) -> str:
    return digest(name_in_full(function), code_of(function))
