"""Prove findings: in a fixture where there is one; the generators first, then a model if there is one."""

import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, nullcontext, suppress
from itertools import islice
from typing import Protocol

from sentry.changes.behaviour.verdicts import EntryVerdict
from sentry.findings import Finding
from sentry.flow.trace.deployment import Flow
from sentry.proof.bench import HARM_TEST, Bench, Builds, secrets_in
from sentry.proof.case import Case, cases_of
from sentry.proof.edits import diff, edited
from sentry.proof.errors import NeedsStandInsError, UnprovenError
from sentry.proof.fixtures.bench import FixtureBench
from sentry.proof.fixtures.gate import gate_for
from sentry.proof.fixtures.search import Finder, Fixture
from sentry.proof.fixtures.site import Site
from sentry.proof.gate import Verdict
from sentry.proof.generators import GENERATORS
from sentry.proof.generators.script import Attempt
from sentry.proof.revision import Revision
from sentry.proof.sandbox import scratch
from sentry.proof.toolchain import Toolchain
from sentry.results import Patch, Proof, digest_of
from sentry.rules.secrets.masking import without
from sentry.solidity.program.project import Program
from sentry.support.limits import allow_deep_trees
from sentry.support.sources import Sources

_NO_BEHAVIOUR = ("secrets", "invariants")
_MOST_FIXTURES, _MOST_TESTS, _MOST_PATCHES = 3, 4, 5


class Helper(Protocol):
    """Takes over a finding that the generators left unproven."""

    def takes(self, finding: Finding) -> bool: ...

    def check_budget(self) -> None:
        """Raises `UnprovenError`."""

    def __call__(self, case: Case, bench: Bench, earlier: Proof) -> Proof: ...


class Prover:
    """Use it in a `with`: the builds that its findings share are deleted at the end."""

    def __init__(
        self,
        tools: Toolchain,
        sources: Sources,
        project_files: Collection[str],
        helper: Helper | None = None,
        known_secrets: Collection[str] = (),
        verdicts: Sequence[EntryVerdict] = (),
        fixtures: Sequence[str] = (),
    ) -> None:
        self._known_secrets, self._verdicts = known_secrets, verdicts
        allow_deep_trees()
        self.tools, self.sources, self._helper = tools, Revision(sources), helper
        self._flow = Flow(Program(self.sources, project_files))
        self._finder = Finder(self._flow.program, fixtures)
        self._builds: Builds = {}
        self._sites: dict[Fixture, Site | str] = {}  # or why it is of no use
        self._folders = ExitStack()

    def __enter__(self) -> "Prover":
        return self

    def __exit__(self, *_: object) -> None:
        self._folders.close()

    def cases(self, finding: Finding) -> list[Case]:
        """Raises `UnprovenError`."""
        return cases_of(self._flow, finding, self._verdicts)

    def bench(self, case: Case) -> Bench:
        """With stand-ins."""
        path, name = case.contract.file.path, case.contract.name
        return Bench(self.tools, self.sources, path, name, case.name, self._builds, self._known_secrets)

    def fixture(self, cases: Sequence[Case], notes: list[str]) -> FixtureBench | None:
        """The first that works. `notes` is told why those before it did not."""
        for choice in self._finder.choices(cases)[:_MOST_FIXTURES]:
            if isinstance(site := self._site(choice.fixture), str):
                notes.append(site)
            elif not site.world.instances(choice.called):
                notes.append(f"{choice.fixture.name} is of no use: it deploys no {choice.called.name} when it runs")
            else:
                return FixtureBench(self.tools, site, choice, cases, self._known_secrets)
        return None

    def _site(self, fixture: Fixture) -> Site | str:
        if fixture not in self._sites:
            folder = self._folders.enter_context(scratch())
            try:
                self._sites[fixture] = Site(self.tools, fixture, self._finder.run_of(*fixture), folder)
            except UnprovenError as error:
                secrets = secrets_in(self.sources, [fixture.contract.file.path], self._known_secrets)
                self._sites[fixture] = without(f"{fixture.name} is of no use: {error}", secrets)
        return self._sites[fixture]

    def prove(self, finding: Finding) -> Proof:
        started, notes = time.monotonic(), list[str]()
        try:
            proof = self._prove(finding, notes)
        except UnprovenError as error:
            proof = Proof(False, str(error))
        except Exception as error:  # one finding's trouble must not cost the report
            proof = Proof(False, f"internal error: {error!r}")
        return proof._replace(seconds=round(time.monotonic() - started, 2), notes=tuple(notes))

    def _prove(self, finding: Finding, notes: list[str]) -> Proof:
        if finding.class_name in _NO_BEHAVIOUR:
            return Proof(False, "it is a fact about the text, which no test can show")
        proof = Proof(False, f"{finding.rule} has no generator; a model can try it")
        helper = self._helper if self._helper and self._helper.takes(finding) else None
        has_generator = finding.rule in GENERATORS
        if not (has_generator or helper):
            return proof
        if helper and not has_generator:
            helper.check_budget()  # before a build is paid for
        cases = self.cases(finding)
        real = self.fixture(cases, notes)
        with self.bench(cases[0]) as stand_ins, real or nullcontext():
            benches: list[tuple[Case, Bench]] = [(cases[0], stand_ins)]
            if real:
                benches.insert(0, (real.choice.case, real))
            else:
                stand_ins.artifact  # noqa: B018 - nobody can prove anything about what does not compile
            failures = []
            for case, bench in benches if has_generator else ():
                with suppress(NeedsStandInsError):
                    if (attempt := generate(case, bench)).proven:
                        return attempt
                    failures.append(attempt)
            proof = next(iter(failures), proof)
            return helper(*benches[0], proof) if helper else proof


def generate(case: Case, bench: Bench) -> Proof:
    """The first proof, else the failure that got furthest."""
    failures: list[Proof] = []
    try:
        for attempt in islice(GENERATORS[case.finding.rule](case, bench), _MOST_TESTS):
            if attempt.repeats_harm and _is_harmless(failures[-1]):
                continue
            for proof in _judged(bench, attempt):
                if proof.proven:
                    return proof
                failures.append(proof)
    except NeedsStandInsError:
        raise
    except UnprovenError as error:
        failures.append(Proof(False, str(error)))
    nothing = Proof(False, "the generator found nothing that a test could assert")
    return max(failures, key=lambda proof: (proof.patch is not None, len(proof.executions)), default=nothing)


def _is_harmless(proof: Proof) -> bool:
    return any(run.passed and (run.revision, run.test) == ("original", HARM_TEST) for run in proof.executions)


def _judged(bench: Bench, attempt: Attempt) -> Iterator[Proof]:
    gate = gate_for(bench, attempt.demands)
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
        fixture=bench.fixture,
        printed=verdict.printed,
        poses=verdict.poses,
    )
