"""Evidence that a contract is shipped, whatever its name or its folder's name suggests."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from functools import cache, partial
from posixpath import basename

from sentry.solidity.program.imports import ImportResolver
from sentry.solidity.program.index import OUTLINES, Outline
from sentry.support.lazy import pattern
from sentry.support.sources import UnreadableError
from sentry.workspace.layout import GUESSES, SCRIPT, TEST, Layout, is_named_as_test
from sentry.workspace.tree import Tree

_DEPLOYS = pattern(r"(?i)(?:^|/)(?:deploy[^/]*|scripts?|ignition|migrations)(?:/.*)?\.(?:[cm]?[jt]s|py|json)$")
_LOCAL = pattern(r"(?i)local|hardhat|anvil|devnet|31337")
# A script deploys stand-ins too, for a local chain.
_STAND_IN = pattern(r"Mock|Dummy|Fake|Echidna|^Test")
_WORD_BREAKS = bytes(byte if bytes([byte]).isalnum() or byte == ord("_") else ord(" ") for byte in range(256))
_TOOLING = pattern(r"forge-std/(?:src/)?(?:Script|Test)\.sol")


def shipped_among(tree: Tree, roles: Mapping[str, str | None], layout: Layout) -> set[str]:
    """The tests and scripts that production code imports; and those skipped on a guess that a script deploys."""
    doubtful = {path for path, role in roles.items() if role in (*GUESSES, TEST, SCRIPT)}
    if not doubtful:
        return set()
    evidence = _Evidence(tree, doubtful)
    shipped = set(evidence.deployed(roles, layout))
    importers = [*shipped, *(path for path, role in roles.items() if role is None)]
    for importer in importers:
        if layout.is_beside_source(importer) and evidence.is_tooling(importer):
            continue  # a forge script, whatever its folder is called
        found = evidence.imported_by(importer) - shipped
        shipped |= found
        importers += found
    return shipped


def moved_out(old: Tree, new: Tree, were_shipped: Collection[str], skipped: Collection[str]) -> dict[str, str]:
    """The `skipped` files into which a contract has moved from one that was shipped, each with that file."""
    moved = {}
    for source in were_shipped:
        was, now = _outline(old, source), _outline(new, source)
        gone = {name for name, kind in was.kinds.items() if kind != "interface"}.difference(now.kinds)
        for path in skipped if gone else ():
            before, there = _outline(old, path), _outline(new, path)
            is_renamed = not (now.raw or before.raw) and _share_most(was.functions, there.functions)
            if is_renamed or gone.intersection(there.kinds).difference(before.kinds):
                moved[path] = source
    return moved


def _share_most(ours: set[str], theirs: set[str]) -> bool:
    return 4 * len(ours & theirs) >= 3 * max(len(ours), len(theirs), 1)


def _outline(tree: Tree, path: str) -> Outline:
    try:
        return OUTLINES.get(path, tree.read(path))
    except UnreadableError:
        return Outline(b"")


class _Evidence:
    def __init__(self, tree: Tree, doubtful: set[str]) -> None:
        self._tree, self._doubtful = tree, doubtful
        self._resolver = ImportResolver(tree)
        self._file_names = {basename(path) for path in doubtful}
        self._outline = cache(partial(_outline, tree))

    def imported_by(self, importer: str) -> set[str]:
        specs = [spec for spec in self._outline(importer).imports if basename(spec) in self._file_names]
        paths = self._doubtful.intersection(self._resolver.resolve(importer, spec) for spec in specs)
        return {path for path in paths if not self.is_tooling(path)}

    def deployed(self, roles: Mapping[str, str | None], layout: Layout) -> Iterator[str]:
        real = {path for path in self._doubtful if roles[path] in GUESSES and not _STAND_IN.search(basename(path))}
        if not real:
            return
        for script in (path for path, role in roles.items() if role == SCRIPT and not _is_for_tests(path)):
            for path in self.imported_by(script) & real:
                if not self._outline(script).created.isdisjoint(self._outline(path).kinds):
                    yield path
        # Other scripts and their records give only a name, which must then be that of one file.
        project_of = self._resolver.project_of
        namesakes = Counter((project_of(path), basename(path)) for path in roles)
        wanted = [path for path in real if namesakes[project_of(path), basename(path)] == 1]
        for script in filter(_DEPLOYS.search, self._tree.files if wanted else ()):
            if not _is_for_tests(script) and layout.folder_skipped_as(script.rpartition("/")[0]) in (None, SCRIPT):
                words = {basename(script).partition(".")[0].encode(errors="replace")}
                words.update(self._read(script).translate(_WORD_BREAKS).split())
                named = (path for path in wanted if basename(path)[:-4].encode(errors="replace") in words)
                yield from (p for p in named if project_of(p) == project_of(script) and not self.is_tooling(p))

    def is_tooling(self, path: str) -> bool:
        return any(map(_TOOLING.search, self._outline(path).imports))

    def _read(self, path: str) -> bytes:
        try:
            return self._tree.read(path)
        except UnreadableError:
            return b""


def _is_for_tests(script: str) -> bool:
    return is_named_as_test(script) or bool(_LOCAL.search(script))
