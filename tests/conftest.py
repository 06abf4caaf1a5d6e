import os

import pytest

pytest.register_assert_rewrite("tests.support")

_OUTSIDE_INFLUENCE = (
    "SOL_SENTRY_",
    "RLM_",
    "GITHUB_",
    "INPUT_",
    "RUNNER_",
    "GIT_",
    "PRE_COMMIT",
    "NO_COLOR",
    "FORCE_COLOR",
)


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path_factory):
    """The suite may itself run in a workflow or a git hook, and must never act on those."""
    for name in [name for name in os.environ if name.startswith(_OUTSIDE_INFLUENCE) and "_SSL_" not in name]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    """An empty current folder, outside git."""
    from tests.support.project import Project

    (folder := tmp_path / "project").mkdir()
    monkeypatch.chdir(folder)
    return Project(folder, capsys)


@pytest.fixture
def repo(project):
    project.git("init", "--quiet", "--initial-branch=main")
    return project


@pytest.fixture
def workflow(tmp_path):
    from tests.support.workflow import Workflow

    started = Workflow(tmp_path)
    yield started
    started.github.close()
