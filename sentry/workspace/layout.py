"""Tell a project's production contracts from its dependencies, tests, scripts and build output."""

import posixpath
import re
from collections.abc import Sequence

from sentry.support.lazy import pattern
from sentry.support.records import Record
from sentry.support.sources import Sources
from sentry.support.terminal import Warn
from sentry.workspace.foundry import InvalidConfigError, foundry_profile
from sentry.workspace.patterns import compile_glob
from sentry.workspace.tree import is_within, join, relative_to, upwards

_CONFIGS = frozenset(
    {"foundry.toml", "truffle-config.js", "truffle.js", "brownie-config.yaml", "ape-config.yaml"}
    | {f"hardhat.config.{ending}" for ending in ("js", "ts", "cjs", "mjs", "cts", "mts")}
)
_BUILD_FOLDERS = ("out", "cache", "artifacts", "build", "broadcast", "cache_forge", "typechain", "typechain-types")
_PACKAGE_MARKS = _CONFIGS | {"package.json", ".git", "src", "contracts"}
_TEST_FOLDER = pattern(
    r"(?i)(?:.*[-_])?(?:tests?|mocks?)(?:[-_]?(?:contracts|helpers|utils))?|testing|harness(?:es)?|echidna|certora"
)
_TEST_FILE = pattern(
    r"(?i:\.t\.sol)$|^(?:Mock|Test|Dummy|Fake|Echidna)[A-Z0-9_.]|(?:Mock(?:up|able)?|Test(?:er)?|Harness)(?i:\.sol)$"
)

DEPENDENCY, TEST, SCRIPT, BUILD, EXCLUDED = "dependency", "test or mock", "script", "build output", "excluded"
# Only a name suggests these, so a file that is imported or deployed is audited all the same.
NAMED_TEST, NAMED_SCRIPT, NAMED_ARCHIVE = GUESSES = tuple(
    f"{guess}, and nothing imports or deploys it"
    for guess in ("named as a test or mock", "in a folder of scripts", "in an archive")
)
_GUESSED_FOLDERS = {
    "script": NAMED_SCRIPT,
    "scripts": NAMED_SCRIPT,
    "archive": NAMED_ARCHIVE,
    "archived": NAMED_ARCHIVE,
}


class _Project(Record):
    """Paths are relative to the root of the audit."""

    source: str | None
    skipped: dict[str, str]  # folder to role


class Layout:
    """`exclude` and `include` are patterns relative to `home`. Folders above `top` say nothing about a file.

    Given `trusted`, only its foundry.toml files count.
    """

    def __init__(
        self,
        sources: Sources,
        warn: Warn,
        *,
        exclude: Sequence[str] = (),
        include: Sequence[str] = (),
        home: str = "",
        top: str = "",
        trusted: Sources | None = None,
    ) -> None:
        self._sources = sources
        self._warn = warn
        self._exclude = [compile_glob(glob) for glob in exclude]
        self._include = [compile_glob(glob) for glob in include]
        self._home = home
        self._top = top
        self._trusted = trusted or sources
        self._projects: dict[str, _Project] = {}
        self._folder_roles: dict[str, str | None] = {}

    def skipped_as(self, path: str) -> str | None:
        """Why a scan leaves this file out, or None for a production contract."""
        if self.is_excluded(path):
            return EXCLUDED
        if self._matches(self._include, path):
            return None
        folder, _, name = path.rpartition("/")
        if role := self.folder_skipped_as(folder):
            return role
        if name.lower().endswith((".t.sol", ".s.sol")):
            return TEST if name.lower().endswith(".t.sol") else SCRIPT
        return self.guess_for(folder) or (NAMED_TEST if _TEST_FILE.search(name) else None)

    def guess_for(self, folder: str) -> str | None:
        for parent in upwards(folder):
            if parent == self._top or not is_within(parent, self._top):
                break
            if guess := _GUESSED_FOLDERS.get(parent.rpartition("/")[2].lower()):
                sources = (self._project(above).source for above in upwards(parent))
                return None if any(source and is_within(source, parent) for source in sources) else guess
        return None

    def is_beside_source(self, path: str) -> bool:
        """In a Foundry project, and outside its source folder."""
        folders = (folder for folder in upwards(path.rpartition("/")[0]) if is_within(folder, self._top))
        sources = [source for folder in folders if (source := self._project(folder).source) is not None]
        return bool(sources) and not any(is_within(path, source) for source in sources)

    def is_excluded(self, path: str) -> bool:
        return self._matches(self._exclude, path)

    def folder_skipped_as(self, folder: str) -> str | None:
        if folder not in self._folder_roles:
            self._folder_roles[folder] = self._find_role(folder)
        return self._folder_roles[folder]

    def _matches(self, patterns: list[re.Pattern[str]], path: str) -> bool:
        return bool(patterns) and any(each.match(relative_to(path, self._home)) for each in patterns)

    def _find_role(self, folder: str) -> str | None:
        chain = [parent for parent in upwards(folder) if is_within(parent, self._top)]
        source = None
        for parent in reversed(chain):
            name = posixpath.basename(parent)
            # The way to a configured source folder is never skipped, whatever it is called.
            if parent != self._top and not (source and is_within(source, parent)):
                if name == "node_modules" or name.startswith("."):
                    return DEPENDENCY
                if _TEST_FOLDER.fullmatch(name):
                    return TEST
            project = self._project(parent)
            source = project.source or source
            for skipped, role in project.skipped.items():
                if is_within(folder, skipped) and not (
                    source and is_within(source, skipped) and is_within(folder, source)
                ):
                    return role
        return None

    def _project(self, folder: str) -> _Project:
        if folder not in self._projects:
            self._projects[folder] = self._read_project(folder)
        return self._projects[folder]

    def _read_project(self, folder: str) -> _Project:
        is_foundry = self._trusted.is_file(config := join(folder, "foundry.toml"))
        if not is_foundry and folder != self._top and _CONFIGS.isdisjoint(self._sources.list_folder(folder)):
            return _Project(None, {})
        roles = dict.fromkeys(_BUILD_FOLDERS, BUILD) | {"script": SCRIPT, "scripts": SCRIPT}
        source = None
        if is_foundry:
            profile = self._foundry_profile(config)
            source = next((join(folder, name) for name in _folders(profile.get("src", "src"))), None)
            for key, role in (("test", TEST), ("script", SCRIPT), ("out", BUILD), ("cache_path", BUILD)):
                roles |= dict.fromkeys(_folders(profile.get(key)), role)
            roles |= dict.fromkeys([*_folders(profile.get("libs", "lib")), "dependencies"], DEPENDENCY)
        else:
            for name in self._sources.list_folder(join(folder, "lib")):
                if _PACKAGE_MARKS.intersection(self._sources.list_folder(join(folder, f"lib/{name}"))):
                    roles[f"lib/{name}"] = DEPENDENCY
        skipped = {join(folder, name): role for name, role in roles.items()}
        skipped.pop(folder, None)
        return _Project(source, skipped)

    def _foundry_profile(self, path: str) -> dict[str, object]:
        try:
            return foundry_profile(self._trusted, path)
        except InvalidConfigError as error:
            self._warn(f"{path}: {error}; assuming Foundry's default folders")
            return {}


def is_named_as_test(path: str) -> bool:
    *folders, name = path.split("/")
    return bool(_TEST_FILE.search(name)) or any(map(_TEST_FOLDER.fullmatch, folders))


def marks_project(name: str) -> bool:
    return name in _CONFIGS


def _folders(value: object) -> list[str]:
    return [
        name.replace("\\", "/") for name in (value if isinstance(value, list) else [value]) if isinstance(name, str)
    ]
