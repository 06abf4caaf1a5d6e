"""The product as users get it. These tests install packages, so they need a package index."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest
import yaml

from sentry import __version__
from tests.secrets.fakes import KEY
from tests.support.contracts import MOVED, REENTRANT, SAFE, UNCHECKED
from tests.support.project import CHECKOUT, Project

TOOLS = os.path.dirname(sys.executable)


def run(*command, **options):
    return subprocess.run(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )


def must(*command, **options):
    done = run(*command, **options)
    assert done.returncode == 0, done.stdout
    return done.stdout


def copy(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, dirs_exist_ok=True, symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))
    else:
        shutil.copy(source, target)


@pytest.fixture
def source(tmp_path):
    """What a fresh clone would hold, uncommitted edits included."""
    for name in ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml", "sentry", "skills"):
        copy(CHECKOUT / name, tmp_path / "source" / name)
    return tmp_path / "source"


def test_a_wheel_works_outside_the_checkout(source, project, tmp_path):
    must(f"{TOOLS}/uv", "build", "--out-dir", tmp_path / "dist", source)
    shutil.rmtree(source)
    must(f"{TOOLS}/uv", "venv", "--python", sys.executable, tmp_path / "env")
    must(f"{TOOLS}/uv", "pip", "install", "--python", tmp_path / "env", *(tmp_path / "dist").glob("*.whl"))
    command = tmp_path / "env/bin/sol-sentry"
    project.write({"Vault.sol": REENTRANT, "sol-sentry.toml": 'fail-on = "never"'})
    assert "reentrancy/state_after_call" in must(command, "audit")
    assert json.loads(must(command, "audit", "--format=sarif"))["runs"][0]["results"]
    assert "What is not an instance" in must(command, "explain", "reentrancy")
    assert must(command, "--version") == f"sol-sentry {__version__}\n"
    assert __version__ == tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["version"]


def test_the_real_pre_commit_blocks_a_real_commit(source, repo, tmp_path, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "hooks"))
    product = Project(source)
    product.git("init", "--quiet")
    hooks = [{"id": "sol-sentry"}, {"id": "sol-sentry-secrets"}]
    config = {"repos": [{"repo": source.as_uri(), "rev": product.commit({}), "hooks": hooks}]}
    repo.commit({".pre-commit-config.yaml": yaml.dump(config), "src/Old.sol": REENTRANT})
    must(f"{TOOLS}/pre-commit", "install")

    def commit(files):
        repo.stage(files)
        return run("git", "commit", "--message=change")

    many = {f"src/Safe{n}.sol": SAFE for n in range(9)}
    blocked = commit({"src/New.sol": REENTRANT.replace("Vault", "New"), "test/Attack.sol": REENTRANT, **many})
    assert blocked.returncode == 1, blocked.stdout
    assert re.findall(r"--> (\S+?):", blocked.stdout) == ["src/New.sol"]
    assert blocked.stdout.count(" since HEAD") == 1

    passed = commit({"src/New.sol": UNCHECKED, "src/Old.sol": MOVED})
    assert passed.returncode == 0, passed.stdout
    assert "medium unchecked_external_call/erc20_return" in passed.stdout

    assert "no files to check" in commit({"README.md": "words"}).stdout
    leaked = commit({"deploy.sh": f"cast send --private-key {KEY}"})
    assert (leaked.returncode, "secrets/private_key" in leaked.stdout, KEY in leaked.stdout) == (1, True, False)
    repo.git("reset", "--quiet", "--hard")
    assert "src/Old.sol" in run(f"{TOOLS}/pre-commit", "run", "--all-files").stdout


def test_the_dockerfiles_steps_give_a_working_action(workflow, tmp_path):
    """With /opt and /src moved into a scratch folder. Debian's packages and uv are taken from this machine."""
    text = re.sub(r"(?<=[\s=\"])/(opt|src)\b", rf"{tmp_path}/STAGE/\1", (CHECKOUT / "Dockerfile").read_text())
    shipped = {line[1:] for line in (CHECKOUT / ".dockerignore").read_text().split() if line.startswith("!")}
    env, folder = os.environ | {"PATH": f"{TOOLS}:{os.environ['PATH']}", "UV_PYTHON": sys.executable}, tmp_path
    env.pop("VIRTUAL_ENV", None)
    for number, stage in enumerate(text.replace("\\\n", "").split("FROM ")[1:]):
        for line in stage.splitlines():
            word, _, rest = line.replace("STAGE", str(number)).partition(" ")
            if word == "ENV":
                # Compiling every dependency would take most of this test's time.
                env |= dict(pair.split("=") for pair in rest.split() if "BYTECODE" not in pair)
            elif word == "WORKDIR":
                folder = tmp_path / rest
            elif word == "COPY" and rest.startswith("--from"):
                _, built, target = line.split()[1:]
                copy(tmp_path / built.replace("STAGE", "0"), tmp_path / target.replace("STAGE", "1"))
            elif word == "COPY":
                *names, target = rest.split()
                assert shipped.issuperset(names)
                for name in names:
                    copy(CHECKOUT / name, folder / target / name if target.endswith("/") else folder / target)
            elif word == "RUN" and rest.startswith("uv "):
                must("sh", "-ec", rest, env=env, cwd=folder)
            elif word == "ENTRYPOINT":
                entrypoint = json.loads(rest)
    shutil.rmtree(tmp_path / "0")
    outcome = workflow.merged({}).pull_request({"src/Vault.sol": REENTRANT}).run(entrypoint)
    assert (outcome.status, len(workflow.github.comments)) == (1, 1), outcome.log
    assert "What is not an instance" in str(workflow.github.uploads)


def test_the_action_the_workflows_and_the_hook_are_valid():
    check = f"{TOOLS}/check-jsonschema"
    must(check, "--builtin-schema", "vendor.github-actions", CHECKOUT / "action.yml", CHECKOUT / "prove/action.yml")
    must(check, "--builtin-schema", "vendor.github-workflows", *(CHECKOUT / ".github/workflows").glob("*.yml"))
    must(check, "--check-metaschema", CHECKOUT / "docs/report.schema.json")
    must(f"{TOOLS}/pre-commit", "validate-manifest", CHECKOUT / ".pre-commit-hooks.yaml")
