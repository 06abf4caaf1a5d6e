"""The one judge of every proof, whoever wrote it.

A test file has `test_harm`, which reverts with a reason that starts with `HARM:` when the harm is done, and
`test_honest_use`.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sentry.proof.bench import HARM, HARM_TEST, HONEST_TEST, Bench, Files
from sentry.proof.calls import CHEATCODES, Call, render_calls, rewrites
from sentry.proof.errors import CompileError, UnprovenError
from sentry.proof.forge import Outcome
from sentry.results import Execution

_MOST_PRINTED, _LONGEST_PRINTED = 30, 200
_SUPPORT = {"a9059cbb": "transfer(address,uint256)", "23b872dd": "transferFrom(address,address,uint256)"}
_SUPPORT |= {"095ea7b3": "approve(address,uint256)"}


class Demands(NamedTuple):
    """What the trace must show. A function is named by its selector; the empty one is any call."""

    reaches: str = ""  # the faulty entry point, which the harm test must call
    keeps: str = ""  # what the honest test must call, and the patch must leave working
    honest_use: bool = True  # off only where the patch is known to be sound
    may_revert: bool = False  # the harm is that the entry point fails


class Verdict(NamedTuple):
    proven: bool
    reason: str
    executions: tuple[Execution, ...]
    shows_harm: bool  # the test is sound on the original, so another patch is worth a try
    printed: tuple[str, ...] = ()  # by the test of the harm, on the original
    poses: tuple[str, ...] = ()  # the contracts and privileged accounts in whose name it acts


_ANY_FUNCTION = Demands()


class Gate:
    def __init__(self, bench: Bench, demands: Demands = _ANY_FUNCTION) -> None:
        self.bench, self.demands = bench, demands
        self._originals: dict[str, dict[str, Outcome]] = {}

    def judge(self, test: str, patched: Files | None) -> Verdict:
        """With no patch, the test is still run on the original."""
        executions: list[Execution] = []
        shows_harm, printed = False, tuple[str, ...]()
        try:
            self.bench.artifact  # noqa: B018 - a project that does not compile is not the test's fault
            if test not in self._originals:
                self._originals[test] = self._run(test, {}, "the test does not compile")
            before = self._originals[test]
            executions += self._executions("original", before)
            printed = self._printed(before)
            harm = self.bench.without_secrets(self._check_original(before))
            shows_harm = True
            if not patched:
                raise UnprovenError("the test shows the harm, but there is no patch")
            after = self._run(test, patched, "the patched code does not compile")
            executions += self._executions("patched", after)
            self._check_patched(before, after)
        except UnprovenError as error:
            return Verdict(False, self.bench.without_secrets(str(error)), tuple(executions), shows_harm, printed)
        return Verdict(True, harm, tuple(executions), True, printed, self._poses(before))

    def _printed(self, outcomes: Mapping[str, Outcome]) -> tuple[str, ...]:
        lines = outcomes[HARM_TEST].printed[-_MOST_PRINTED:] if HARM_TEST in outcomes else ()
        return tuple(self.bench.without_secrets(line[:_LONGEST_PRINTED]) for line in lines)

    def _poses(self, outcomes: Mapping[str, Outcome]) -> tuple[str, ...]:
        """Among stand-ins, every account is the test's own."""
        return ()

    def _run(self, test: str, files: Files, failure: str) -> dict[str, Outcome]:
        try:
            return self.bench.run(test, files)
        except CompileError as error:
            raise UnprovenError(f"{failure}: {error}") from None

    def _check_original(self, outcomes: Mapping[str, Outcome]) -> str:
        harm, calls = harm_in(outcomes)
        reached = [call for call in calls.walk() if self._is_call_of(call, self.demands.reaches)]
        if not any(call.succeeded or self.demands.may_revert for call in reached):
            raise UnprovenError("the test never gets through the faulty function")
        for call in (call for root in (*outcomes[HARM_TEST].set_up, calls) for call in root.walk()):
            if self.demands.reaches and (found := rewrites(call)) and any(found[1] in e.address for e in reached):
                raise UnprovenError(f"the test rewrites the contract with vm.{found[0]}")
        return harm

    def _check_patched(self, before: Mapping[str, Outcome], after: Mapping[str, Outcome]) -> None:
        if not (harm := named(after, HARM_TEST, "patched")).passed:
            raise UnprovenError(f"the test still fails on the patched code: {harm.reason}")
        if not self.demands.honest_use:
            return
        if not (honest := named(after, HONEST_TEST, "patched")).passed:
            raise UnprovenError(f"the patch breaks honest use: {honest.reason}")
        # A lax test would not notice a function that now reverts, or returns without paying.
        if not self._uses(honest):
            raise UnprovenError("the test of honest use never gets through the patched function")
        self._check_effects(named(before, HONEST_TEST, "original"), honest)

    def _check_effects(self, before: Outcome, after: Outcome) -> None:
        if _effects(self._uses(before)) - _effects(self._uses(after)):
            raise UnprovenError("the patch breaks honest use: the function no longer does what it did")

    def _uses(self, outcome: Outcome) -> list[Call]:
        calls = outcome.calls.walk(lasting=True) if outcome.calls else ()
        return [call for call in calls if self._is_call_of(call, self.demands.keeps)]

    def _is_call_of(self, call: Call, selector: str) -> bool:
        if selector:
            return call.selector == selector
        return call.kind == "CALL" and call.address != CHEATCODES

    def _executions(self, revision: str, outcomes: Mapping[str, Outcome]) -> Iterator[Execution]:
        signatures = _SUPPORT | self.bench.signatures
        for name, outcome in outcomes.items():
            root = outcome.calls or next(reversed(outcome.set_up), None)
            trace = render_calls(root, {root.address: "test", **outcome.labels}, signatures) if root else ""
            yield Execution(
                revision, name, outcome.passed, self.bench.without_secrets(outcome.reason), outcome.gas, trace
            )


def harm_in(outcomes: Mapping[str, Outcome]) -> tuple[str, Call]:
    """What the test says was lost on the original, and its calls."""
    harm = named(outcomes, HARM_TEST, "original")
    if harm.passed:
        raise UnprovenError("the test passes on the original code, so it shows no harm")
    if not harm.calls or not _is_own_assertion(harm.reason, harm.calls):
        raise UnprovenError(f"the test fails on the original, but not at its assertion of the harm: {harm.reason}")
    return harm.reason.removeprefix(HARM).strip(), harm.calls


def named(outcomes: Mapping[str, Outcome], name: str, revision: str) -> Outcome:
    for stage in ("setUp", "constructor"):
        if stage in outcomes:
            raise UnprovenError(f"the set-up reverts on the {revision} code: {outcomes[stage].reason}")
    if name not in outcomes:
        raise UnprovenError(f"the test has no function {name}()")
    return outcomes[name]


def _is_own_assertion(reason: str, root: Call) -> bool:
    """Not a revert that came up from the contract. forge-std's assertions revert inside a cheatcode."""
    last = root.inner[-1] if root.inner else None
    passed_up = last and not last.succeeded and last.output == root.output and last.address != CHEATCODES
    return reason.startswith(HARM) and not passed_up


def _effects(uses: list[Call]) -> set[tuple[str, bool]]:
    inner = (call for use in uses for call in use.walk(lasting=True))
    return {(call.selector, call.value > 0) for call in inner if call.kind == "CALL" and call.address != CHEATCODES}
