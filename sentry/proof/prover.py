"""Prove findings: the generators first, then a model if there is one."""

import time
from collections.abc import Callable, Collection, Iterator
from itertools import islice

from sentry.findings import Finding
from sentry.flow.trace.deployment import Flow
from sentry.proof.bench import Bench, Builds
from sentry.proof.case import Case, case_of
from sentry.proof.edits import diff, edited
from sentry.proof.errors import UnprovenError
from sentry.proof.gate import Gate, Verdict
from sentry.proof.generators import GENERATORS
from sentry.proof.generators.script import Attempt
from sentry.proof.revision import Revision
from sentry.proof.toolchain import Toolchain
from sentry.results import Patch, Proof, digest_of
from sentry.solidity.program.project import Program
from sentry.support.limits import allow_deep_trees
from sentry.support.sources import Sources

Helper = Callable[[Case, Bench, Proof], Proof]  # is given the generators' failure

_NO_BEHAVIOUR = ("secrets", "invariants")
_MOST_TESTS, _MOST_PATCHES = 4, 5


class Prover:
    def __init__(
        self,
        tools: Toolchain,
        sources: Sources,
        project_files: Collection[str],
        helper: Helper | None = None,
        known_secrets: Collection[str] = (),
    ) -> None:
        self._known_secrets = known_secrets
        allow_deep_trees()
        self.tools, self.sources, self._helper = tools, Revision(sources), helper
        self._flow = Flow(Program(self.sources, project_files))
        self._builds: Builds = {}

    def case(self, finding: Finding) -> Case:
        """Raises `UnprovenError`."""
        return case_of(self._flow, finding)

    def bench(self, case: Case) -> Bench:
        path, name = case.contract.file.path, case.contract.name
        return Bench(self.tools, self.sources, path, name, case.name, self._builds, self._known_secrets)

    def prove(self, finding: Finding) -> Proof:
        started = time.monotonic()
        try:
            proof = self._prove(finding)
        except UnprovenError as error:
            proof = Proof(False, str(error))
        except Exception as error:  # one finding's trouble must not cost the report
            proof = Proof(False, f"internal error: {error!r}")
        return proof._replace(seconds=round(time.monotonic() - started, 2))

    def _prove(self, finding: Finding) -> Proof:
        if finding.class_name in _NO_BEHAVIOUR:
            return Proof(False, "it is a fact about the text, which no test can show")
        proof = Proof(False, f"{finding.rule} has no generator; a model can try it")
        if finding.rule not in GENERATORS and not self._helper:
            return proof
        case = self.case(finding)
        with self.bench(case) as bench:
            bench.artifact  # noqa: B018 - nobody can prove anything about what does not compile
            if finding.rule in GENERATORS:
                proof = generate(case, bench)
            return proof if proof.proven or not self._helper else self._helper(case, bench, proof)


def generate(case: Case, bench: Bench) -> Proof:
    """The first proof, else the failure that got furthest."""
    failures = []
    try:
        for attempt in islice(GENERATORS[case.finding.rule](case, bench), _MOST_TESTS):
            for proof in _judged(bench, attempt):
                if proof.proven:
                    return proof
                failures.append(proof)
    except UnprovenError as error:
        failures.append(Proof(False, str(error)))
    nothing = Proof(False, "the generator found nothing that a test could assert")
    return max(failures, key=lambda proof: (proof.patch is not None, len(proof.executions)), default=nothing)


def _judged(bench: Bench, attempt: Attempt) -> Iterator[Proof]:
    gate = Gate(bench, attempt.demands)
    verdict = gate.judge(attempt.test, None)
    bare = proof_of(bench, "generator", attempt.test, None, verdict)
    try:
        for patch in islice(attempt.patches, _MOST_PATCHES * verdict.shows_harm):
            if any(bench.without_secrets(edit.text) != edit.text for edit in patch.edits):
                continue  # reports quote a patch in full
            judged = gate.judge(attempt.test, edited(bench.sources, patch.edits))
            yield proof_of(bench, "generator", attempt.test, patch, judged)
    except UnprovenError as error:
        bare = bare._replace(reason=f"the test shows the harm, but {error}")
    yield bare


def proof_of(bench: Bench, author: str, test: str, patch: Patch | None, verdict: Verdict) -> Proof:
    files = edited(bench.sources, patch.edits if patch else ())
    return Proof(
        verdict.proven,
        verdict.reason,
        author,
        bench.test_path,
        test,
        patch,
        diff(bench.sources, files, bench.known_secrets),
        {path: digest_of(bench.sources, path) for path in files},
        verdict.executions,
    )
