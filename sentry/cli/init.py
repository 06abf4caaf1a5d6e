"""Set a project up: settings, the pre-commit hook, the GitHub workflow and a model's notes. Nothing is overwritten."""

import os
import re
import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from contextlib import suppress

from sentry import settings
from sentry.audit import Request
from sentry.audit.surface import outlines
from sentry.cli.onboarding import notes, templates
from sentry.cli.onboarding.origin import REPOSITORY, own_repository
from sentry.review.reading.brief import NOTES
from sentry.support.errors import UsageError
from sentry.support.git import GitError
from sentry.support.output import write_file
from sentry.support.terminal import printable, silent, warn
from sentry.workspace.layout import marks_project
from sentry.workspace.locate import Workspace, locate
from sentry.workspace.tree import find_upwards, is_contract, join, read_text, upwards

_HOOKS, _WORKFLOWS = ".pre-commit-config.yaml", ".github/workflows"
_USUAL_BRANCHES = ("main", "master", "trunk", "develop")
_QUESTION = "Which tag, branch or commit is deployed? (`none` before a launch; Enter to skip) "
_OFFER = "Confirm each alert on a pull request with a test in your own Foundry set-up, in a sandbox? [y/N] "


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--deployed", metavar="REF", help="the git ref that is live, or `none`; without it you are asked")
    add("--prove", action=BooleanOptionalAction, help="confirm alerts with tests; a Foundry project is asked")
    add("--repository", metavar="OWNER/NAME", help="where sol-sentry is on GitHub (default: where it came from)")


def run(args: Namespace) -> int:
    workspace = locate([])
    disk, folder = workspace.disk, _project_folder(workspace)
    if not any(map(is_contract, disk.files)):
        raise UsageError("there is no Solidity here; run this in your project")
    if args.repository and not REPOSITORY.fullmatch(args.repository):
        raise UsageError(f"--repository should read OWNER/NAME, not {args.repository!r}")
    repository = args.repository or own_repository()
    if existing := find_upwards(disk, folder, settings.FILE_NAME):
        print(f"kept   {printable(existing)}")
    else:
        _create(workspace, join(folder, settings.FILE_NAME), templates.settings(_deployed(workspace, args.deployed)))
    _add_hook(workspace, repository)
    _add_workflow(workspace, folder, repository, args.prove)
    _add_notes(workspace, folder, (existing or join(folder, settings.FILE_NAME)).rpartition("/")[0])
    print("\nNext: `sol-sentry audit`, `pre-commit install`, and `sol-sentry rules suggest` for rules of your own.")
    print("For a model's review of each pull request, add its key as the repository secret SOL_SENTRY_API_KEY.")
    return 0


def _project_folder(workspace: Workspace) -> str:
    folders = upwards(workspace.folder)
    return next((each for each in folders if any(map(marks_project, workspace.disk.list_folder(each)))), "")


def _answer(question: str) -> str:
    try:
        return input(question)
    except EOFError:
        return ""
    finally:
        print(end="" if sys.stdin.isatty() else "\n")


def _deployed(workspace: Workspace, given: str | None) -> str | bool | None:
    if given is None:
        given = _answer(_QUESTION)
    if (ref := given.strip()).lower() in ("", "none", "false"):
        return False if ref else None
    settings.validate("deployed", ref, "what is deployed")
    if not (commit := workspace.git and workspace.git.commit(ref)):
        raise UsageError(f"'{ref}' is not a commit in this repository, so nothing was written")
    # HEAD would move with every commit, and a shallow checkout can fetch neither it nor a short id.
    return commit if ref.startswith(("HEAD", "@")) or commit.startswith(ref) or {*ref} & {*"~^"} else ref


def _create(workspace: Workspace, path: str, text: str) -> None:
    if workspace.disk.exists(path):
        print(f"kept   {printable(path)}")
    else:
        write_file(os.path.join(workspace.disk.root, path), text)
        print(f"wrote  {printable(path)}")


def _add_notes(workspace: Workspace, folder: str, home: str) -> None:
    disk, path = workspace.disk, join(home, NOTES)
    request = Request(disk, disk, [folder], settings.load_settings(disk, folder, {}, {}), silent)
    _create(workspace, path, "" if disk.exists(path) else notes.draft(outlines(request)[0]))


def _add_hook(workspace: Workspace, repository: str | None) -> None:
    disk, entry = workspace.disk, templates.hook(repository)
    if not disk.exists(_HOOKS):
        _create(workspace, _HOOKS, templates.with_hook("repos:\n", entry) or "")
    elif "sol-sentry" in read_text(disk, _HOOKS):
        print(f"kept   {_HOOKS}")
    elif not disk.link_target(_HOOKS) and (text := templates.with_hook(_as_saved(workspace), entry)):
        write_file(os.path.join(disk.root, _HOOKS), text)
        print(f"added  the hook to {_HOOKS}")
    else:
        print(f"kept   {_HOOKS}; add this to its `repos`:\n\n{entry}")


def _as_saved(workspace: Workspace) -> str:
    """Empty unless it can be written back byte for byte."""
    try:
        return workspace.disk.read(_HOOKS).decode()
    except UnicodeDecodeError:
        return ""


def _add_workflow(workspace: Workspace, folder: str, repository: str | None, prove: bool | None) -> None:
    disk = workspace.disk
    for path in (join(_WORKFLOWS, name) for name in disk.list_folder(_WORKFLOWS) if name.endswith((".yml", ".yaml"))):
        if disk.is_file(path) and re.search("/sol-sentry(/prove)?@", read_text(disk, path)):
            print(f"kept   {printable(path)}")
            return
    approvers = settings.load_settings(disk, folder, {}, {}).approvers
    if prove is None:
        # A script that answers every other question with a flag must not be left waiting.
        prove = (
            disk.is_file(join(folder, "foundry.toml"))
            and sys.stdin.isatty()
            and _answer(_OFFER).strip().lower() in ("y", "yes")
        )
    action = (repository or "OWNER/sol-sentry") + "/prove" * prove
    text = templates.workflow(action, _main_branch(workspace), folder, disk.is_file(".gitmodules"), bool(approvers))
    _create(workspace, join(_WORKFLOWS, "sol-sentry.yml"), text)
    if repository is None:
        warn("replace OWNER in the workflow with the account that hosts sol-sentry; this copy does not say which")


def _main_branch(workspace: Workspace) -> str:
    """The remote's default if git knows it, else a branch with a usual name for one, else the current one."""
    if (git := workspace.git) is None:
        return "main"
    with suppress(GitError):
        return git.run("symbolic-ref", "--short", "refs/remotes/origin/HEAD").strip().removeprefix("origin/")
    for place in ("refs/remotes/origin", "refs/heads"):
        if name := next((name for name in _USUAL_BRANCHES if git.commit(f"{place}/{name}")), None):
            return name
    return (git.branch() or "main").removeprefix("refs/heads/")
