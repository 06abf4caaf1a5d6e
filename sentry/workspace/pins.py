"""Which release of each dependency a version of the project asks for: npm's, Soldeer's and git's submodules."""

import re
from collections.abc import Collection
from functools import cache
from typing import Any, NamedTuple

from sentry.support.lazy import pattern
from sentry.support.sources import Sources, UnreadableError
from sentry.support.text import Text
from sentry.workspace.tree import is_within, join, relative_to, upwards

_NPM_LOCKS = ("package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock")
_CATALOG = "pnpm-workspace.yaml"
_MANIFESTS = {*_NPM_LOCKS, _CATALOG, "package.json", "soldeer.toml", "soldeer.lock", "foundry.lock", ".gitmodules"}

_SECTIONS = ("peerDependencies", "optionalDependencies", "devDependencies", "dependencies", "overrides", "resolutions")
_INSTALLED = pattern(r"(?:(.*)/)?node_modules/((?:@[^/]+/)?[^/]+)/")
_SOLDEER = pattern(r"(?:(.*)/)?dependencies/([^/]+?)(?:-(v?\d+\.[^/]*|\d+))?/")
_ALIAS = pattern(r"npm:(@?[^@]+)@?(.*)")
_EXACT = pattern(r"[=v]?\d+\.\d+\.\d+[\w.+-]*")
_RANGE = pattern(r"\^([1-9]\d*\.)|[\^~](\d+\.\d+\.)")
_MAJOR = pattern(r"(?:^[\^~=\s]*|[#@/-])v?(\d{1,3})(?:\.[\dx*]|$)")
_SETTING = pattern(r"(?m)^\s*(path|url|branch)\s*=\s*\"?(.*?)\"?\s*$")


class Pin(NamedTuple):
    name: str  # the package's own, behind any alias; for a submodule, its folder
    release: str  # a version, a range, a tag or an address; empty if nothing says
    patch: str = ""  # what the project has a package manager change in it
    is_submodule: bool = False

    @property
    def major(self) -> int | None:
        found = _MAJOR.search(self.release)
        return int(found[1]) if found else None


def differ(old: Pin | None, new: Pin | None, moved: Collection[str]) -> bool:
    """`moved` are the submodules that have another commit."""
    if old is None or new is None:
        return False
    if (old.name, old.patch) != (new.name, new.patch):
        return True
    if old.is_submodule and new.is_submodule:
        return any(is_within(new.name, folder) for folder in moved)
    was, now = old.release, new.release
    return bool(was and now) and was != now and not _admits(was, now)


def _admits(wanted: str, release: str) -> bool:
    """A range that is narrowed to one release, as by a first lockfile, may have meant that release all along."""
    found = _RANGE.match(wanted)
    return bool(found and _EXACT.fullmatch(release) and release.startswith(found[1] or found[2]))


def is_manifest(path: str) -> bool:
    return path.rpartition("/")[2] in _MANIFESTS or (path.endswith(".patch") and "patches/" in path)


def manifest_in(sources: Sources, path: str) -> dict[str, Any]:
    """A JSON object. Empty if there is none, or if it is broken."""
    if not (text := _text(sources, path)):
        return {}
    import json

    try:
        manifest = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return manifest if isinstance(manifest, dict) else {}


def submodules_in(sources: Sources, folder: str) -> dict[str, dict[str, str]]:
    """The `url` and `branch` of each, by its path."""
    sections = re.split(r"(?m)^\s*\[", _text(sources, join(folder, ".gitmodules")))
    settings = [dict(_SETTING.findall(section)) for section in sections]
    return {join(folder, each["path"]): each for each in settings if "path" in each}


def soldeer_package(path: str) -> tuple[str, str, str] | None:
    """For a path that Soldeer installs: the project's folder, the package's name and the rest of the path."""
    found = _SOLDEER.match(path)
    return found and (found[1] or "", found[2], path[found.end() :])


class Pins:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._text = cache(lambda path: _text(sources, path))
        self._manifest = cache(lambda path: manifest_in(sources, path))
        self._submodules = cache(lambda folder: submodules_in(sources, folder))
        self._npm = cache(self._find_in_npm)

    def holding(self, path: str) -> Pin | None:
        """The dependency that is installed at this path, or would be."""
        if found := _INSTALLED.match(path):
            return self._npm(found[1] or "", found[2])
        for folder in upwards(path):
            for parent in upwards(folder.rpartition("/")[0]):
                if settings := self._submodules(parent).get(folder):
                    return Pin(folder, self._tag(folder) or settings.get("branch", ""), is_submodule=True)
        found = _SOLDEER.match(path)
        return found and self._find_in_soldeer(found[1] or "", found[2], found[3] or "")

    def submodules_under(self, folder: str) -> set[str]:
        """Their names. A sparse checkout has not even an empty folder for them."""
        declared = (path.rpartition("/") for parent in upwards(folder) for path in self._submodules(parent))
        return {name for parent, _, name in declared if parent == folder}

    def _tag(self, submodule: str) -> str:
        for folder in upwards(submodule.rpartition("/")[0]):
            locked = _at(self._manifest(join(folder, "foundry.lock")), relative_to(submodule, folder), "tag", "name")
            if locked:
                return locked
        return ""

    def _find_in_soldeer(self, root: str, name: str, in_path: str) -> Pin | None:
        quoted = rf"[\"']?{re.escape(name)}[\"']?"
        texts = (self._text(join(root, file)) for file in ("foundry.toml", "soldeer.toml"))
        settings = "\n".join(text.partition("[dependencies]")[2] for text in texts)
        declared = re.search(rf"(?m)^\s*{quoted}\s*=\s*(?:\{{[^}}]*?version\s*=\s*)?[\"']([^\"']+)", settings)
        entry = rf"name = {quoted}\s+version = \"([^\"]+)\"(?:\s+git = .*\s+rev = \"(\w+))?"
        locked = re.search(entry, self._text(join(root, "soldeer.lock")))
        release = _settled(
            declared[1] if declared else in_path, "#".join(filter(None, locked.groups() if locked else ()))
        )
        return Pin(name, release) if release else None

    def _find_in_npm(self, root: str, name: str) -> Pin | None:
        manifests = [self._manifest(join(folder, "package.json")) for folder in upwards(root)]
        ranges = [_at(manifests[0], section, name) for section in _SECTIONS]
        ranges += [
            _at(manifests[-1], *keys, name) for keys in (("overrides",), ("resolutions",), ("pnpm", "overrides"))
        ]
        declared = next((each for each in reversed(ranges) if each and not each.startswith("$")), "")
        locks = (self._locked(folder, file, root, name, declared) for folder in upwards(root) for file in _NPM_LOCKS)
        locked = next(filter(None, locks), "")
        if declared.startswith("catalog:") and not locked:
            catalogs = "\n".join(self._text(join(folder, _CATALOG)) for folder in upwards(root))
            declared = " ".join(re.findall(rf"(?m)^\s+[\"']?{re.escape(name)}[\"']?: +[\"']?([^\"'\s]+)", catalogs))
        patch = self._patches(root, name)
        if alias := _ALIAS.match(declared):
            name, declared = alias[1], alias[2]
        return Pin(name, _settled(declared, locked), patch) if declared or locked else None

    def _patches(self, root: str, name: str) -> str:
        """As patch-package, pnpm and Yarn name them."""
        start = re.compile(rf"{'(?:[+-]|__)'.join(map(re.escape, name.split('/')))}(?:[+@]|-npm-|\.patch)")
        folders = (join(folder, place) for folder in upwards(root) for place in ("patches", ".yarn/patches"))
        paths = (join(each, file) for each in folders for file in self._sources.list_folder(each) if start.match(file))
        return "".join(map(self._text, paths))

    def _locked(self, folder: str, file: str, root: str, name: str, declared: str) -> str:
        path = join(folder, file)
        if file.endswith(".json"):
            lock, own = self._manifest(path), join(relative_to(root, folder), f"node_modules/{name}")
            keys = [("packages", own), ("packages", f"node_modules/{name}"), ("dependencies", name)]
            entry = next((each for each in keys if _at(lock, *each, "version")), keys[0])
            return _at(lock, *entry, "version") + "".join(_at(lock, *entry, "resolved").partition("#")[1:])
        if name not in (text := self._text(path)):
            return ""
        word, wanted = re.escape(name), re.escape(declared) or r"[^\",:\n]+"
        entries = {
            "yarn.lock": [rf"(?m)(?:^|[\" ]){word}@(?:npm:)?{wanted}[\",:].*\n\s+version:? \"?([^\"\s]+)"],
            "pnpm-lock.yaml": [
                rf"{word}'?:\s+specifier: '?{wanted}'?\s+version: '?(?:/?@?[^@(\s]+@)?([^('\s]+)",
                rf"(?m)^  '?/?{word}[@/](\d[^(_':\s]*)",
            ],
            "bun.lock": [rf"\"{word}\": \[\"@?[^@\"]+@([^\"]+)"],
        }
        return next((found[1] for entry in entries[file] if (found := re.search(entry, text))), "")


def _settled(declared: str, locked: str) -> str:
    """A lockfile that the manifest has left behind is brought up to date by the next install."""
    wanted, had = Pin("", declared).major, Pin("", locked).major
    is_outdated = (
        not locked.startswith(declared.lstrip("=")) if _EXACT.fullmatch(declared) else wanted not in (None, had)
    )
    if not locked or is_outdated:
        return declared
    return f"{locked}#{declared.partition('#')[2]}" if "#" in declared else locked


def _at(document: object, *keys: str) -> str:
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document if isinstance(document, str) else ""


def _text(sources: Sources, path: str) -> str:
    try:
        return Text.decode(sources.read(path)).data.decode() if sources.is_file(path) else ""
    except UnreadableError:
        return ""
