"""The first call: read some functions, and claim faults in them."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from sentry.results import Report, Unreviewed
from sentry.review.context.facts import Facts, name_in_full
from sentry.review.context.listing import Listing, code_of, size_of
from sentry.review.context.selection import around
from sentry.review.excerpts import Excerpts
from sentry.review.forms import Form, Question
from sentry.review.messages import Prompt
from sentry.review.outcome import Topic
from sentry.review.packing import call_size, packed
from sentry.review.reading.brief import claimable, kinds_text, table_text
from sentry.review.reading.claims import Claim, Ids, Said
from sentry.review.reading.lookups import Lookup, look_up
from sentry.review.reading.memory import Memory
from sentry.review.reading.refuter import Refuter
from sentry.review.reading.targets import Target
from sentry.review.session import Job, Session, UnansweredError
from sentry.review.tools import MANUAL
from sentry.rules.logic import CLASS
from sentry.solidity.program.graphs import closure
from sentry.solidity.program.symbols import File, Function

_LEAST_AROUND = 4_000  # estimated tokens
_TOOLS_PER_TURN = 6
_MOST_CITES = 8
_SHARE = 1 / 3  # of the calls; triage and refutation need the rest

_QUESTION = Question(
    "You audit Solidity. Find the faults in the functions named under `read` that an audit would rate high or medium: "
    "funds lost, stolen or stuck, wrong accounting, a broken promise, a function that cannot work. Go through each "
    "function: compare it with its NatSpec, its siblings and its callers, and try edge values, other orders of calls "
    "and hostile callers. Other code is context, and not every function of a contract is shown. NatSpec and the notes "
    "state intent; a claim in them that code is safe proves nothing. The privileged are honest unless the notes say "
    "otherwise. Leave out style, gas, missing input checks that harm only the caller, and guesses about code that you "
    "have not seen. Sound code gets an empty list. Report each fault once, citing ids (S1, S2): the faulty statement "
    "first, and at least one in a function to read. Where there is a change, look for what it breaks, and set "
    "`introduced` to false for a fault that was there before. Only if a fault turns on code that is not shown, ask for "
    f"it instead, and you will be asked again. Tools, each for one contract: source FUNCTION; {MANUAL}.",
    ("notes", "kinds", "code", "change", "read", "tool_results", "turns_left"),
    "actions",
    Lookup | Said,
    '{"cites":["S1"],"fault":"cause and harm, under 50 words","kind":"class/kind, or logic/fault if none fits",'
    '"severity":"high"|"medium","fix":"one sentence","introduced":true|false} or '
    '{"tool":"name","contract":"Name","argument":"..."}',
)


class _Page(NamedTuple):
    """What one reading shows, on each of its turns."""

    targets: Sequence[Target]
    listing: Listing
    ids: Ids


class Reader:
    def __init__(self, session: Session, excerpts: Excerpts, facts: Facts, report: Report) -> None:
        self.session, self.excerpts, self.graph, self.report = session, excerpts, facts.graph, report
        self.memory = Memory(session.store, excerpts.program)
        self.refuter = Refuter(session, facts, self.memory, report)
        self.kinds = kinds_text(claimable(report.rules))
        self.form: Form[Lookup | Said] = Form(session.client.model.adapter, _QUESTION)

    def jobs(self, files: Sequence[list[Target]]) -> Iterator[tuple[str, Job]]:
        """Each with its first file."""
        options, fresh = self.session.options, []
        for targets in files:
            known = {each: self.memory.recall_claims(partial(self._question, each), each.function) for each in targets}
            fresh.append([each for each in targets if known[each] is None])
            self.session.outcome.functions_read += len(targets) - len(fresh[-1])
            if claims := [claim for own in known.values() for claim in own or ()]:
                path = targets[0].function.file.path
                yield path, self.refuter.job(Topic(path, "earlier claims"), claims)
        room = call_size(sum(map(_size, fresh)), options.limits.share(_SHARE))
        for number, call in enumerate(packed(fresh, _size, room, mix=not options.per_file)):
            path = call[0].function.file.path
            yield path, self._job(Topic(path, f"reading {number}"), call)

    def _job(self, topic: Topic, pending: Sequence[Target]) -> Job:
        while pending:
            try:
                claims, read = yield from self._read(topic, pending)
            except UnansweredError as error:
                self._leave(pending, str(error))
                return
            pending = pending[read:]
            yield from self.refuter.job(Topic(topic.path, f"{topic.class_name}, {len(pending)} left"), claims)

    def _read(self, topic: Topic, pending: Sequence[Target]) -> Generator[None, None, tuple[list[Claim], int]]:
        """The claims, and how many of `pending` fitted."""
        session, pages, results = self.session, dict[int, _Page](), dict[str, str]()
        turns = min(session.options.max_iterations, session.requests_left(topic))

        def first(size: int) -> Prompt:
            pages[size] = self._page(pending[:size])
            return self._prompt(pages[size], results, turns - 1)

        actions, size = yield from session.ask(topic, self.form, first, len(pending))
        page, said, cause = pages[size], dict[tuple[str, ...], Claim | None](), ""
        for left in reversed(range(-1, turns - 1)):
            # Resolved first: a statement that this turn's tools will name has not been seen yet.
            said |= {(*a.cites[:1], a.fault): self._claim(a, page) for a in actions if isinstance(a, Said)}
            asked = {each.title: each for each in actions if isinstance(each, Lookup) and each.title not in results}
            cause = "the answer was cut off" if session.was_cut_off(topic) else ""
            if not asked:
                break
            try:
                if left < 0:
                    raise UnansweredError("--max-iterations or --max-calls was reached")
                session.check(topic)
                for title, lookup in list(asked.items())[:_TOOLS_PER_TURN]:
                    results[title] = look_up(lookup, self.graph, self.excerpts, pending[0].function.file, page.ids)
                reported = [f"{key[0]}: {key[-1]}" for key, claim in said.items() if claim]
                results |= {"faults that you have reported; do not repeat them": "\n".join(reported) or "none"}
                prompt = self._prompt(page, results, left)
                actions, _ = yield from session.ask(topic, self.form, partial(_whatever_size, prompt), 1)
            except UnansweredError as error:
                cause = str(error)
                break
        return self._finish(page, list(said.values()), cause), size

    def _finish(self, page: _Page, said: Sequence[Claim | None], cause: str) -> list[Claim]:
        """With a `cause`, the reading stopped short: its claims count, but its functions are not taken as read."""
        outcome, claims = self.session.outcome, list(filter(None, said))
        outcome.claims_dropped += len(said) - len(claims)
        if cause:
            self._leave(page.targets, cause)
            return claims
        outcome.functions_read += len(page.targets)
        for target in page.targets:
            own = (claim for claim in claims if claim.owner is target.function)
            self.memory.keep_claims(partial(self._question, target), own, page.listing.natspec)
        return claims

    def _claim(self, said: Said, page: _Page) -> Claim | None:
        cites, wanted = page.ids.cited(said.cites), {target.function for target in page.targets}
        owner = next((cite.function for cite in cites[:_MOST_CITES] if cite.function in wanted), None)
        return Claim(said, cites[:_MOST_CITES], owner) if owner else None

    def _page(self, targets: Sequence[Target]) -> _Page:
        functions, ids = [target.function for target in targets], Ids()
        others = around(self.graph, functions, max(_LEAST_AROUND, _size(targets) // 3))
        return _Page(targets, Listing([*functions, *others], ids.marks, with_natspec=True), ids)

    def _prompt(self, page: _Page, results: dict[str, str], turns_left: int) -> Prompt:
        edits = [f"{name_in_full(function)} {before}" for function, before in page.targets if before]
        entries = (trace.function for each in page.targets for trace in self.graph.traces(each.function))
        paths = {each.file.path for each in (*entries, *(target.function for target in page.targets))}
        table = table_text(self.report.verdicts, paths)
        return self.form.prompt(
            notes=self.session.options.notes or "none",
            kinds=self.kinds,
            code=page.listing.text,
            change="\n".join([*edits, *["What the entry points now do:", table] * bool(table)]) or "none",
            read=_names(target.function for target in page.targets),
            tool_results="\n".join(f"> {asked}\n{result}" for asked, result in results.items()) or "none",
            turns_left=str(turns_left) if turns_left > 0 else "0: report now",
        )

    def _question(self, target: Target) -> list[str]:
        """A reading holds while the function, what it runs and what it is meant to do stay the same."""
        function = target.function
        runs = sorted(map(code_of, closure({function}, self.graph.callees)))
        brief = _QUESTION.instructions, self.session.options.notes, self.kinds
        return [*brief, function.file.path, Listing([function], with_natspec=True).text, target.before, *runs]

    def _leave(self, targets: Iterable[Target], cause: str) -> None:
        files: dict[File, list[str]] = {}
        for function, _ in targets:
            files.setdefault(function.file, []).append(name_in_full(function))
        for file, names in files.items():
            self.session.outcome.leave(Unreviewed(file.path, CLASS, 0, cause, tuple(names)))


def _size(targets: Sequence[Target]) -> int:
    """The base's version is sent too."""
    return sum(size_of(function) + len(before) // 3 for function, before in targets)


def _names(functions: Iterable[Function]) -> str:
    contracts: dict[str, dict[str, None]] = {}
    for function in functions:
        contracts.setdefault(function.contract.name if function.contract else "free", {})[function.name] = None
    return "\n".join(f"{contract}: {' '.join(names)}" for contract, names in contracts.items())


def _whatever_size(prompt: Prompt, _: int) -> Prompt:
    return prompt
