"""Findings that are kept by what they rest on: for the base, the next save and the next run.

Versions of a project that differ only in the bodies of functions share a generation. A part holds in each of them
that has the very functions which it read, and the very files which it cites.
"""

import io
import pickle
import time
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from sentry import findings
from sentry.findings import Finding
from sentry.flow.trace.deployment import Deployment
from sentry.rules.engine.parts import Part, cited_by
from sentry.solidity.program.project import Program
from sentry.solidity.program.stamps import Stamp, content_digest, digest, function_digest, stamp_of
from sentry.support.cache_folder import cache_file, read_sealed, write_sealed

_MOST_GENERATIONS = 3
_MOST_VARIANTS = 3  # of one part: the base's, the head's and one more
_SECONDS_BETWEEN_WRITES = 60  # of a server

Key = tuple[str, Hashable]  # a file, and which of its parts


class Generation(NamedTuple):
    setting: int
    stamps: dict[str, Stamp]  # of the project's files, and of the dependencies that were read
    parts: dict[Key, list[Part]]  # the newest first


class Additions(NamedTuple):
    """What a worker hands back."""

    stamps: dict[str, Stamp]
    parts: dict[Key, Part]


class Cache:
    """Of one checkout. Without one it lives only in memory."""

    def __init__(self, checkout: str | None = None) -> None:
        self._path = cache_file(checkout) if checkout else None
        self._generations: list[Generation] | None = None  # the latest used first
        self.cited: set[str] = set()  # the files that new findings may quote, until they are searched for secrets
        self.secrets: set[str] = set()  # that audits have found; never written
        self._due = 0.0
        self.is_written = True

    def of(self, program: Program, setting: object) -> "Shelf":
        """`setting` is whatever else findings depend on."""
        if self._generations is None:
            self._generations = _decoded(read_sealed(self._path) if self._path else None)
        own = sorted(program.own_files)
        projects = [(path, program.resolver.project_of(path), program.deploys_to_rollup(path)) for path in own]
        wanted = digest(repr((setting, projects)).encode())
        for generation in self._generations:
            if generation.setting == wanted and (stamps := _restamped(generation.stamps, program)) is not None:
                generation.stamps.update(stamps)
                break
        else:
            generation = Generation(wanted, {path: stamp_of(program, path, None) for path in own}, {})
        others = (each for each in self._generations if each is not generation)
        self._generations = [generation, *islice(others, _MOST_GENERATIONS - 1)]
        return Shelf(program, generation, self)

    @property
    def is_due(self) -> bool:
        return self._path is not None and time.monotonic() >= self._due

    def save(self, holds_secret: Callable[[Finding], bool] | None) -> None:
        """A secret that has only now been found may be quoted by older findings too."""
        for generation in self._generations or ():
            for variants in generation.parts.values():
                if holds_secret and (spoilt := [part for part in variants if any(map(holds_secret, part.findings))]):
                    variants[:], self.is_written = [part for part in variants if part not in spoilt], False
        if self._path and not self.is_written:
            write_sealed(self._path, pickle.dumps(self._generations))
            self.is_written, self._due = True, time.monotonic() + _SECONDS_BETWEEN_WRITES


def _restamped(stamps: dict[str, Stamp], program: Program) -> dict[str, Stamp] | None:
    """New stamps for the files whose bodies were edited. None if the version differs in more."""
    found = {}
    for path, old in stamps.items():
        if any(program.resolver.resolve(path, spec) != target for spec, target in old.links):
            return None
        if content_digest(program, path) != old.content:
            new = found[path] = stamp_of(program, path, program.file(path) if old.declarations else None)
            if new.declarations is None or new.declarations != old.declarations:
                return None
    return found


class Shelf:
    """The cache as one version sees it."""

    def __init__(self, program: Program, generation: Generation, cache: Cache) -> None:
        self._program, self._generation, self._cache = program, generation, cache
        self._present = {0}.union(*((each.content, *each.functions) for each in generation.stamps.values()))
        self._fresh: dict[Key, Part] = {}
        self._stamped = 0  # of the program's loaded files

    def get(self, key: Key, given: Hashable, rules: frozenset[str]) -> Part | None:
        for part in self._generation.parts.get(key, ()):
            if part.given == given and part.rules >= rules and all(map(self._present.issuperset, part.needs)):
                return part._replace(findings=[each for each in part.findings if each.rule in rules])
        return None

    def put(self, key: Key, part: Part, deployments: Iterable[Deployment], cited: Iterable[str]) -> Part:
        """`deployments` have been asked, and a line that moves in a `cited` file changes the part."""
        consulted = Deployment.consulted_by(deployments)
        asked = [_basis(each) for each in consulted]
        files = frozenset(content_digest(self._program, path) for path in cited_by(part.findings).union(cited))
        part = part._replace(
            needs=[files, *(each.digests for each in asked)],
            rests_on=frozenset().union(*(each.files for each in asked)),
        )
        # A problem may pass, as a lack of memory does.
        if not (part.problems or any(each.rests_on_more for each in consulted)):
            self._fresh[key] = part
        return part

    def additions(self) -> Additions:
        """Since the last call."""
        program, known = self._program, self._generation.stamps
        loaded = list(islice(program.loaded.items(), self._stamped, None))
        self._stamped += len(loaded)
        unknown = ((path, file) for path, file in loaded if path not in known or not known[path].declarations)
        parts, self._fresh = self._fresh, {}
        return Additions({path: stamp_of(program, path, file) for path, file in unknown}, parts)

    def add(self, additions: Additions) -> None:
        kept = self._generation.parts
        self._generation.stamps.update(additions.stamps)
        for key, part in additions.parts.items():
            kept[key] = [part, *kept.get(key, [])[: _MOST_VARIANTS - 1]]
            self._cache.cited |= cited_by(part.findings)
            self._cache.is_written = False


class _Basis(NamedTuple):
    size: int
    digests: frozenset[int]
    files: frozenset[str]


def _basis(deployment: Deployment) -> _Basis:
    """What the answers about it have drawn on so far. Many parts share one, until more is read."""
    basis: _Basis | None = vars(deployment).get(__name__)
    if basis is None or basis.size != len(deployment.read):
        bases = deployment.contract.order if deployment.contract else ()
        files = frozenset([each.file.path for each in bases] + [each.file.path for each in deployment.read])
        digests = frozenset(map(function_digest, deployment.read))
        basis = vars(deployment)[__name__] = _Basis(len(deployment.read), digests, files)
    return basis


class _Records(pickle.Unpickler):
    """Builds our own records, and so can run no code."""

    def find_class(self, module: str, name: str) -> Any:
        known = (*vars(findings).values(), Generation, Part, Stamp)
        own = (each for each in known if isinstance(each, type) and each.__module__.startswith("sentry."))
        return {(each.__module__, each.__name__): each for each in own}[module, name]


def _decoded(data: bytes | None) -> list[Generation]:
    with suppress(Exception):
        if data:
            return list(_Records(io.BytesIO(data)).load())
    return []
