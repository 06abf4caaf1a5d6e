"""One contract in one project, ready to have tests run on it in any revision."""

import posixpath
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from types import TracebackType

from sentry.proof.compiler import Artifact, Compiled, compile_file
from sentry.proof.errors import CompileError, UnprovenError
from sentry.proof.forge import Forge, Outcome
from sentry.proof.revision import Revision, build_of, profile_for
from sentry.proof.sandbox import scratch
from sentry.proof.toolchain import Toolchain
from sentry.rules.secrets.masking import Masked, without
from sentry.solidity.program.project import Program
from sentry.support.sources import Sources

HARM_TEST, HONEST_TEST, HARM = "test_harm", "test_honest_use", "HARM:"

Files = Mapping[str, bytes]  # what differs from the original, by path
Builds = dict[object, Compiled | CompileError]


def secrets_in(sources: Sources, roots: Iterable[str], known: Collection[str]) -> set[str]:
    """In these files and all that they import."""
    masked = Masked(sources, known=known)
    return {value for path in build_of(sources, roots).paths for value in masked.values(path)}


class Bench:
    """Use it in a `with`: its workspace is deleted at the end. Benches can share `builds` to compile less."""

    def __init__(
        self,
        tools: Toolchain,
        sources: Sources,
        path: str,
        contract: str,
        name: str,
        builds: Builds | None = None,
        known_secrets: Collection[str] = (),
    ) -> None:
        self.known_secrets = known_secrets
        self.tools, self.sources, self.path, self.contract = tools, sources, path, contract
        self.profile = profile_for(sources, path)
        self.test_path = f"{self.profile.our_tests}/{name}.t.sol"
        self.fixture = ""  # the project's own test that deploys the contract; empty where stand-ins serve
        self._builds = {} if builds is None else builds
        self._scratch = scratch()

    def __enter__(self) -> "Bench":
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self._scratch.cleanup()

    def code_name(self, contract: str = "") -> str:
        """What `vm.getCode` takes, here and in the user's project."""
        return f"{posixpath.relpath(self.path, self.profile.folder or '.')}:{contract or self.contract}"

    @property
    def import_path(self) -> str:
        return posixpath.relpath(self.path, posixpath.dirname(self.test_path))

    @cached_property
    def artifact(self) -> Artifact:
        try:
            artifact = self.compiled({}).contracts.get(self.contract)
        except CompileError as error:
            raise CompileError(f"the project does not compile: {self.without_secrets(str(error))}") from None
        if artifact is None or not artifact.code:
            raise UnprovenError(f"{self.contract} cannot be deployed: it is abstract")
        return artifact

    @property
    def signatures(self) -> dict[str, str]:
        """By selector."""
        return {code: name for each in self.compiled({}).contracts.values() for name, code in each.selectors.items()}

    @property
    def roots(self) -> list[str]:
        """The files that a test builds on."""
        return [self.path]

    @property
    def other_tests(self) -> list[str]:
        """That its author may learn from."""
        return []

    def without_secrets(self, text: str) -> str:
        return without(text, self._secrets)

    @cached_property
    def _secrets(self) -> set[str]:
        return secrets_in(self.sources, self.roots, self.known_secrets)

    def compile(self, files: Files) -> None:
        """Raises `CompileError`."""
        self.compiled(files)

    def compiled(self, files: Files) -> Compiled:
        """Raises `CompileError`."""
        revision = Revision(self.sources, files)
        build = build_of(revision, [self.path])
        if (key := (self.profile, *build.texts.items())) not in self._builds:
            file = Program(revision, ()).file(self.path)
            try:
                self._builds[key] = compile_file(
                    self.tools, self.profile, build, self.path, file.version if file else (0, 8)
                )
            except CompileError as error:
                self._builds[key] = error
        if isinstance(found := self._builds[key], CompileError):
            raise found
        return found

    def run(self, test: str, files: Files) -> dict[str, Outcome]:
        """Raises `UnprovenError`."""
        compiled = self.compiled(files)
        modern = [each for each in (compiled.compiler, *self.tools.compilers) if each.version >= (0, 8)]
        build = build_of(Revision(self.sources, {**files, self.test_path: test.encode()}), [self.test_path])
        imports = len(build.texts) > 1  # otherwise only the test is compiled, and the quickest settings do
        settings = {"optimizer": imports and self.profile.optimizer, "via_ir": imports and self.profile.via_ir}
        ours = {"unchecked_cheatcode_artifacts": True, "gas_limit": 100_000_000}
        forge = Forge(self.tools, self._scratch.name)
        forge.lay_out(build, self.profile.our_tests, modern[0], settings | ours)
        for name, artifact in compiled.contracts.items():
            if not artifact.needs_linking:
                forge.provide(self.code_name(name), artifact)
        return forge.traced(self.test_path)
