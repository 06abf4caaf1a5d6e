"""The Action's inputs."""

import os
import posixpath
from typing import Any, NamedTuple

from sentry.github.runner import Runner
from sentry.settings import split_list, validate
from sentry.support.errors import UsageError
from sentry.workspace.disk import Disk
from sentry.workspace.locate import relative

DEFAULT_CATEGORY = "sol-sentry"
_SETTINGS = ("class", "ignore", "leads", "fail-on", "mode", "withdraw", "fail-on-model")
# Here as well as in action.yml, whose defaults a step that names the image does not get.
_BUDGETS = {"budget-seconds": "300", "budget-calls": "20", "budget-tokens": "200000"}


class Inputs(NamedTuple):
    workspace: str
    folder: str  # the working directory, in full
    paths: tuple[str, ...]  # relative to `folder`
    category: str
    sarif_file: str  # as given: relative to the workspace
    upload: bool
    comment: bool
    comment_author: str
    timeout: int
    settings: dict[str, Any]
    prove: bool
    solc: tuple[str, ...]
    download_solc: bool
    cache_dir: str | None  # in full

    @property
    def code_scanning_file(self) -> str:
        stem, extension = posixpath.splitext(self.sarif_file)
        return f"{stem}.code-scanning{extension or '.sarif'}"

    @property
    def transcript_file(self) -> str:
        return f"{posixpath.splitext(self.sarif_file)[0]}.transcript.json"

    def output_path(self, name: str) -> str:
        path = os.path.join(self.workspace, name)
        escapes = os.path.isabs(name) or posixpath.normpath(name).startswith("../")
        if not escapes and not Disk(self.workspace, confined=True).reaches(os.path.dirname(name)):
            raise UsageError(f"cannot write {name}: a symbolic link leads out of the workspace")
        return path


def read_inputs(runner: Runner) -> Inputs:
    workspace = os.path.realpath(runner.env.get("GITHUB_WORKSPACE") or os.getcwd())
    given = runner.input("working-directory") or "."
    folder = os.path.realpath(os.path.join(workspace, given))
    if not Disk(workspace, confined=True).reaches(folder):
        raise UsageError(f"working-directory '{given}' is outside the workspace")
    paths = split_list(runner.input("paths"))
    timeout = runner.input("github-timeout") or "60"
    if not timeout.isdecimal() or not int(timeout):
        raise UsageError(f"input github-timeout should be a whole number of seconds, not '{timeout}'")
    settings: dict[str, Any] = {}
    for name in filter(runner.input, _SETTINGS):
        settings |= validate(name, runner.input(name), f"input {name}")
    for name, default in _BUDGETS.items():
        settings |= validate(name, runner.input(name) or default, f"input {name}")
    return Inputs(
        workspace,
        folder,
        paths,
        _category(runner.input("category").rstrip("/"), relative(folder, workspace), paths),
        runner.input("sarif-file") or "sol-sentry.sarif",
        _switch(runner, "upload"),
        _switch(runner, "comment"),
        runner.input("comment-author"),
        int(timeout),
        settings,
        _switch(runner, "prove", "false"),
        split_list(runner.input("solc")),
        _switch(runner, "download-solc", "false"),
        os.path.join(workspace, runner.input("cache-dir")) if runner.input("cache-dir") else None,
    )


def _switch(runner: Runner, name: str, default: str = "true") -> bool:
    value = runner.input(name).lower() or default
    if value not in ("true", "false"):
        raise UsageError(f"input {name} should be true or false, not '{runner.input(name)}'")
    return value == "true"


def _category(given: str, folder: str, paths: tuple[str, ...]) -> str:
    """A run on part of a repository gets a category of its own, or it would close the alerts of the rest."""
    if given and given != DEFAULT_CATEGORY:
        return given
    parts = sorted({posixpath.normpath(posixpath.join(folder, path)) for path in paths or (".",)})
    if "." in parts:
        return DEFAULT_CATEGORY
    name = "+".join(parts)
    if len(name) > 100:
        from hashlib import sha256

        name = sha256(os.fsencode(name)).hexdigest()[:16]
    return f"{DEFAULT_CATEGORY}/{name}"
