import pytest

from sentry.settings import Settings, load_settings
from sentry.support.errors import UsageError
from sentry.workspace.disk import Disk
from tests.support.contracts import REENTRANT

TOML = 'version = 1\nfail-on = "never"\nlimit = 3\nleads = true\nexclude = ["légacy/"]\n'


def load(project, text, env=None, **flags):
    return load_settings(Disk(project.write({"sol-sentry.toml": text}).folder), "", env or {}, flags)


def test_flags_beat_variables_which_beat_the_file(project):
    env = {"SOL_SENTRY_LIMIT": "5", "SOL_SENTRY_FAIL_ON": "LOW", "SOL_SENTRY_CLASS": "reentrancy, access_control"}
    assert load(project, TOML, env, limit=7, leads=None) == Settings(
        classes=("reentrancy", "access_control"), leads=True, limit=7, fail_on="low", exclude=("légacy/",)
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_files_as_windows_saves_them(project, encoding):
    assert load(project, TOML.replace("\n", "\r\n").encode(encoding)) == load(project, TOML)


@pytest.mark.parametrize(
    ("text", "env", "message"),
    [
        ('fial-on = "low"', {}, "sol-sentry.toml: unknown setting 'fial-on'; did you mean 'fail-on'?"),
        ('fail-on = "severe"', {}, "sol-sentry.toml: fail-on should be 'high', "),
        ("limit = -1", {}, "limit should be greater than or equal to 0, not -1"),
        ("limit = true", {}, "limit should be a valid integer"),
        ("exclude = 3", {}, "exclude should be a list, not 3"),
        ("[tool.sol-sentry]\nlimit = 1", {}, "unknown table [tool]"),
        ('exclude = ["src\\old"]', {}, "write paths with /"),
        ("version = 2", {}, "reads version 1"),
        ('ignore = ["reentrency"]', {}, "did you mean 'reentrancy'?"),
        ("", {"SOL_SENTRY_LEADS": "maybe"}, "SOL_SENTRY_LEADS should be a valid boolean"),
        ("", {"SOL_SENTRY_FAILON": "low"}, "did you mean SOL_SENTRY_FAIL_ON?"),
    ],
)
def test_a_bad_setting_names_itself(project, text, env, message):
    with pytest.raises(UsageError) as caught:
        load(project, text, env)
    assert message in str(caught.value)


def test_other_variables_are_left_alone(project):
    env = {"SOL_SENTRY_MODEL": "m", "SOL_SENTRY_VERSION": "1", "SOL_SENTRY_API_KEY": "k", "SOL_SENTRY_LIMIT": ""}
    assert load(project, "", env) == Settings()


def test_settings_are_found_from_a_subfolder(repo, monkeypatch):
    repo.write({"sol-sentry.toml": 'exclude = ["src/old"]', "src/old/A.sol": REENTRANT, "src/B.sol": REENTRANT})
    monkeypatch.chdir(repo.folder / "src")
    assert repo.report()["files"] == ["src/B.sol"]
    assert "--> B.sol:" in repo.run("audit").out
