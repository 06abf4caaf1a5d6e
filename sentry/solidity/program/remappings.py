"""What a folder's remappings.txt and foundry.toml say about imports."""

import posixpath

from sentry.findings import Problem
from sentry.support.records import Record
from sentry.support.sources import Sources, UnreadableError
from sentry.support.text import Text
from sentry.workspace.foundry import InvalidConfigError, foundry_profile


class Remapping(Record):
    context: str  # applies to importers under this path, relative to the project
    prefix: str
    target: str


class Layout(Record):
    remappings: list[Remapping]  # the most specific first
    library_folders: list[str]


def read_layout(sources: Sources, folder: str, problems: list[Problem]) -> Layout:
    lines = _read(sources, posixpath.join(folder, "remappings.txt"), problems).splitlines()
    profile = _foundry_profile(sources, posixpath.join(folder, "foundry.toml"), problems)
    lines += _strings(profile.get("remappings"))
    remappings = [remapping for line in lines if (remapping := _remapping(line.strip()))]
    remappings.sort(key=lambda remapping: (-len(remapping.context), -len(remapping.prefix)))
    return Layout(remappings, _strings(profile.get("libs")) or ["lib"])


def _remapping(line: str) -> Remapping | None:
    left, equals, target = line.partition("=")
    context, _, prefix = left.strip().rpartition(":")
    if not equals or not prefix or line.startswith("#"):
        return None
    target = target.strip().replace("\\", "/")
    # Foundry forgives a missing slash.
    if prefix.endswith("/") and target and not target.endswith("/"):
        target += "/"
    return Remapping(context.removeprefix("./"), prefix, target)


def _read(sources: Sources, path: str, problems: list[Problem]) -> str:
    if not sources.is_file(path):
        return ""
    try:
        return Text.decode(sources.read(path)).data.decode()
    except UnreadableError as error:
        problems.append(Problem("syntax", path, None, f"{error}; its remappings are not used"))
        return ""


def _foundry_profile(sources: Sources, path: str, problems: list[Problem]) -> dict[str, object]:
    try:
        return foundry_profile(sources, path) if sources.is_file(path) else {}
    except InvalidConfigError as error:
        problems.append(Problem("syntax", path, error.line, f"{error}; its remappings are not used"))
        return {}


def _strings(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []
