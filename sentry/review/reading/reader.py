"""The first call: read some functions, and claim faults in them."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from sentry.findings import Finding
from sentry.results import Report, Unreviewed
from sentry.review.context.diff import Diff
from sentry.review.context.facts import Facts, name_in_full
from sentry.review.context.listing import Listing
from sentry.review.context.rows import code_of, size_of
from sentry.review.context.selection import around
from sentry.review.context.statements import function_at, statement_at, statements
from sentry.review.forms import Form, Question
from sentry.review.messages import Prompt, one_line
from sentry.review.outcome import Topic
from sentry.review.packing import call_size, packed
from sentry.review.reading.brief import GROUND_RULES, claimable, differences_text, kinds_text
from sentry.review.reading.claims import Cite, Claim, Ids, Said
from sentry.review.reading.findings import Recorder
from sentry.review.reading.memory import Memory
from sentry.review.reading.refuter import Refuter
from sentry.review.session import Job, Session, UnansweredError
from sentry.rules.logic import CLASS
from sentry.solidity.program.graphs import closure
from sentry.solidity.program.symbols import File, Function

_ROOM_AROUND = 5_000  # estimated tokens
_MOST_CITES = 8
_MOST_SETTINGS = 5
_SHARE = 1 / 2  # of the calls; doubtful claims may need the rest

_QUESTION = Question(
    "You review Solidity. Find the faults in the functions named under `read`: funds lost, stolen or stuck, wrong "
    "accounting, a wrong result, a broken promise, a guard that is missing, a function that reverts when it should "
    "work. Go through each function: compare it with its comments, its siblings, its callers and whatever later reads "
    "its state, and try edge values, other orders of calls and hostile callers. Other code is context. In a change, "
    "rows that start with + are new (before a header with no - row, the whole function) and rows with - are gone: look "
    f"for what the edit breaks or leaves undone. {GROUND_RULES} Leave out style, gas, what a change plainly means to "
    "do, and missing input checks that harm only the caller. Sound code gets an empty list. Report each fault once, "
    "citing ids: the faulty statement first, and at least one in a function to read. `confidence` is 4 or 5 only if "
    "the code shown proves the fault; any other claim goes to a second reviewer, with the functions that you list "
    "under `needs`, a dependency's too. `known` has guesses of static analysis: if one is a real fault, report it in "
    "your own words with its number as `same_as`. Give a `replacement` only if new code in place of the first cited "
    "statement is the whole fix. `introduced` is false for a fault that was there before the change.",
    ("notes", "kinds", "setting", "code", "differences", "known", "read"),
    "faults",
    Said,
    '{"cites":["S1"],"fault":"cause and harm, under 50 words, with no id","kind":"class/kind, or logic/fault if none '
    'fits","severity":"high"|"medium","fix":"one sentence","replacement":"","confidence":1-5,'
    '"needs":["Contract.function"],"same_as":0,"introduced":true|false}',
)


class _Page(NamedTuple):
    """What one reading shows."""

    targets: Sequence[Function]
    listing: Listing
    ids: Ids
    known: list[Finding]


class Reader:
    def __init__(self, session: Session, facts: Facts, report: Report, diff: Diff | None) -> None:
        self.session, self.facts, self.graph, self.report, self.diff = session, facts, facts.graph, report, diff
        self.memory = Memory(session.store, self.graph.program)
        self.recorder = Recorder(session.outcome, self.graph.flow, report)
        self.refuter = Refuter(session, facts, self.memory, self.recorder, diff)
        self.kinds = kinds_text(claimable(report.rules))
        self.form: Form[Said] = Form(session.client.model.adapter, _QUESTION)

    def jobs(self, files: Sequence[list[Function]]) -> Iterator[tuple[str, Job]]:
        """Each with its first file."""
        options, fresh = self.session.options, []
        for targets in files:
            known = {each: self.memory.recall_claims(partial(self._question, each), each) for each in targets}
            fresh.append([each for each in targets if known[each] is None])
            self.session.outcome.functions_read += len(targets) - len(fresh[-1])
            if claims := [claim for own in known.values() for claim in own or ()]:
                path = targets[0].file.path
                yield path, self.refuter.job(Topic(path, "earlier claims"), claims)
        room = call_size(sum(map(_size, fresh)), options.limits.share(_SHARE))
        for number, call in enumerate(packed(fresh, _size, room, mix=not options.per_file)):
            path = call[0].file.path
            yield path, self._job(Topic(path, f"reading {number}"), call)

    def _job(self, topic: Topic, pending: Sequence[Function]) -> Job:
        while pending:
            part = f"{topic.class_name}, {len(pending)} left"
            try:
                claims, read = yield from self._read(Topic(topic.path, part), pending)
            except UnansweredError as error:  # one function that is too long must not cost the others
                claims, read = [], error.size or len(pending)
                self._leave(pending[:read], str(error))
            pending = pending[read:]
            yield from self.refuter.job(Topic(topic.path, f"{part}, claims"), claims)

    def _read(self, topic: Topic, pending: Sequence[Function]) -> Generator[None, None, tuple[list[Claim], int]]:
        """The claims, and how many of `pending` fitted."""
        outcome, pages = self.session.outcome, dict[int, _Page]()

        def prompt(size: int) -> Prompt:
            pages[size] = self._page(pending[:size])
            return self._prompt(pages[size])

        said, size = yield from self.session.ask(topic, self.form, prompt, len(pending))
        page, unique = pages[size], {(*each.cites[:1], each.fault): each for each in said}.values()
        claims = [claim for each in unique if (claim := _claim(each, page))]
        outcome.claims_dropped += len(unique) - len(claims)
        if self.session.was_cut_off(topic):  # its claims count, but its functions are not taken as read
            self._leave(page.targets, "the answer was cut off")
            return claims, size
        outcome.functions_read += len(page.targets)
        for target in page.targets:
            own = (claim for claim in claims if claim.owner is target)
            self.memory.keep_claims(partial(self._question, target), own, page.listing.prose)
        return claims, size

    def _page(self, targets: Sequence[Function]) -> _Page:
        ids, shown = Ids(), [*targets, *around(self.graph, targets, _ROOM_AROUND, self.diff)]
        listing = Listing(shown, ids.marks, set(targets), self.diff, outlined=True)
        return _Page(targets, listing, ids, self.recorder.known(targets))

    def _prompt(self, page: _Page) -> Prompt:
        options, graph, targets = self.session.options, self.graph, page.targets
        called = (callee for each in targets for callee in graph.callees(each) if callee.is_entry)
        hosts = [*dict.fromkeys(host for each in (*targets, *called) for host in graph.hosts(each))][:_MOST_SETTINGS]
        known = (f"{at}) {self._id(each, page.ids)} {one_line(each.message)}" for at, each in enumerate(page.known, 1))
        return self.form.prompt(
            notes=options.notes or "none",
            kinds=self.kinds,
            setting="\n".join(self.facts.setting(each, self.diff, options.is_live) for each in hosts) or "none",
            code=page.listing.text,
            differences=differences_text(self.report.verdicts, {each.file.path for each in targets}) or "none",
            known="\n".join(known) or "none",
            read=_names(targets),
        )

    def _id(self, finding: Finding, ids: Ids) -> str:
        function = function_at(self.graph.program, finding.location)
        assert function
        return ids.of(Cite(function, statements(function).index(statement_at(function, finding.location))))

    def _question(self, function: Function) -> list[str]:
        """A reading holds while the function, what it runs and what it is meant to do stay the same."""
        runs = sorted(map(code_of, closure({function}, self.graph.callees)))
        brief = _QUESTION.instructions, self.session.options.notes, self.kinds
        return [*brief, function.file.path, Listing([function], studied=[function], diff=self.diff).text, *runs]

    def _leave(self, targets: Iterable[Function], cause: str) -> None:
        files: dict[File, list[str]] = {}
        for function in targets:
            files.setdefault(function.file, []).append(name_in_full(function))
        for file, names in files.items():
            self.session.outcome.leave(Unreviewed(file.path, CLASS, 0, cause, tuple(names)))


def _claim(said: Said, page: _Page) -> Claim | None:
    cites = page.ids.cited(said.cites)[:_MOST_CITES]
    owner = next((cite.function for cite in cites if cite.function in page.targets), None)
    same = page.known[said.same_as - 1].fingerprint if 1 <= said.same_as <= len(page.known) else ""
    if not page.ids.cited(said.cites[:1]):
        said = said.model_copy(update={"replacement": ""})  # it was meant for a statement that was not sent
    return Claim(said, cites, owner, same) if owner else None


def _size(targets: Sequence[Function]) -> int:
    return sum(map(size_of, targets))


def _names(functions: Iterable[Function]) -> str:
    contracts: dict[str, dict[str, None]] = {}
    for function in functions:
        contracts.setdefault(function.contract.name if function.contract else "free", {})[function.name] = None
    return "\n".join(f"{contract}: {' '.join(names)}" for contract, names in contracts.items())
