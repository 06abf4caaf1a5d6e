"""The one judge of every proof, whoever wrote it.

A test file has `test_harm`, which reverts with a reason that starts with `HARM:` when the harm is done, and
`test_honest_use`.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sentry.proof.bench import Bench, Files
from sentry.proof.calls import CHEATCODES, Call, render_calls
from sentry.proof.errors import CompileError, UnprovenError
from sentry.proof.forge import Outcome
from sentry.results import Execution

HARM_TEST, HONEST_TEST, HARM = "test_harm", "test_honest_use", "HARM:"

# Cheatcodes that rewrite the account in their first argument.
_TAMPERING = {"70ca10bb": "store", "b4d6c782": "etch", "b96213e4": "mockCall", "81409b91": "mockCall"}
_TAMPERING |= {"08e0c537": "mockCall", "e7b36a3d": "mockCall", "dbaad147": "mockCallRevert", "adf84d21": "mockFunction"}
_SUPPORT = {"a9059cbb": "transfer(address,uint256)", "23b872dd": "transferFrom(address,address,uint256)"}
_SUPPORT |= {"095ea7b3": "approve(address,uint256)"}


class Demands(NamedTuple):
    """What the trace must show. A function is named by its selector; the empty one is any call."""

    reaches: str = ""  # the faulty entry point, which the harm test must call
    keeps: str = ""  # what the honest test must call, and the patch must leave working
    honest_use: bool = True  # off only where the patch is known to be sound


class Verdict(NamedTuple):
    proven: bool
    reason: str
    executions: tuple[Execution, ...]
    shows_harm: bool  # the test is sound on the original, so another patch is worth a try


_ANY_FUNCTION = Demands()


class Gate:
    def __init__(self, bench: Bench, demands: Demands = _ANY_FUNCTION) -> None:
        self.bench, self.demands = bench, demands
        self._originals: dict[str, dict[str, Outcome]] = {}

    def judge(self, test: str, patched: Files | None) -> Verdict:
        """With no patch, the test is still run on the original."""
        executions: list[Execution] = []
        shows_harm = False
        try:
            self.bench.artifact  # noqa: B018 - a project that does not compile is not the test's fault
            if test not in self._originals:
                self._originals[test] = self._run(test, {}, "the test does not compile")
            before = self._originals[test]
            executions += self._executions("original", before)
            harm = self._check_original(before)
            shows_harm = True
            if not patched:
                raise UnprovenError("the test shows the harm, but there is no patch")
            after = self._run(test, patched, "the patched code does not compile")
            executions += self._executions("patched", after)
            self._check_patched(before, after)
        except UnprovenError as error:
            return Verdict(False, self.bench.without_secrets(str(error)), tuple(executions), shows_harm)
        return Verdict(True, harm, tuple(executions), True)

    def _run(self, test: str, files: Files, failure: str) -> dict[str, Outcome]:
        try:
            return self.bench.run(test, files)
        except CompileError as error:
            raise UnprovenError(f"{failure}: {error}") from None

    def _check_original(self, outcomes: Mapping[str, Outcome]) -> str:
        harm = _named(outcomes, HARM_TEST, "original")
        if harm.passed:
            raise UnprovenError("the test passes on the original code, so it shows no harm")
        if not harm.calls or not _is_own_assertion(harm.reason, harm.calls):
            raise UnprovenError(f"the test fails on the original, but not at its assertion of the harm: {harm.reason}")
        reached = [call for call in harm.calls.walk() if self._is_call_of(call, self.demands.reaches)]
        if not any(call.succeeded for call in reached):
            raise UnprovenError("the test never gets through the faulty function")
        for root in filter(None, (harm.set_up, harm.calls)):
            for call in root.walk():
                rewrites = call.address == CHEATCODES and call.selector in _TAMPERING and self.demands.reaches
                if rewrites and any(call.data[32:72] == each.address[2:] for each in reached):
                    raise UnprovenError(f"the test rewrites the contract with vm.{_TAMPERING[call.selector]}")
        return harm.reason.removeprefix(HARM).strip()

    def _check_patched(self, before: Mapping[str, Outcome], after: Mapping[str, Outcome]) -> None:
        if not (harm := _named(after, HARM_TEST, "patched")).passed:
            raise UnprovenError(f"the test still fails on the patched code: {harm.reason}")
        if not self.demands.honest_use:
            return
        if not (honest := _named(after, HONEST_TEST, "patched")).passed:
            raise UnprovenError(f"the patch breaks honest use: {honest.reason}")
        # A lax test would not notice a function that now reverts, or returns without paying.
        if not (uses := self._uses(honest)):
            raise UnprovenError("the test of honest use never gets through the patched function")
        if _effects(self._uses(_named(before, HONEST_TEST, "original"))) - _effects(uses):
            raise UnprovenError("the patch breaks honest use: the function no longer does what it did")

    def _uses(self, outcome: Outcome) -> list[Call]:
        calls = outcome.calls.walk(lasting=True) if outcome.calls else ()
        return [call for call in calls if self._is_call_of(call, self.demands.keeps)]

    def _is_call_of(self, call: Call, selector: str) -> bool:
        if selector:
            return call.selector == selector
        return call.kind == "CALL" and call.address != CHEATCODES

    def _executions(self, revision: str, outcomes: Mapping[str, Outcome]) -> Iterator[Execution]:
        contracts = self.bench.compiled({}).contracts.values()
        signatures = _SUPPORT | {code: name for each in contracts for name, code in each.selectors.items()}
        for name, outcome in outcomes.items():
            root = outcome.calls or outcome.set_up
            trace = render_calls(root, {root.address: "test", **outcome.labels}, signatures) if root else ""
            yield Execution(
                revision, name, outcome.passed, self.bench.without_secrets(outcome.reason), outcome.gas, trace
            )


def _named(outcomes: Mapping[str, Outcome], name: str, revision: str) -> Outcome:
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
