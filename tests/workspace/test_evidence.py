"""Imports and deployments outweigh names, and one project's names mean nothing in another."""

import pytest

from tests.support.contracts import OWNED, OWNED_WITHOUT_GUARD, REENTRANT, TREASURY, renamed

HARNESS = "src/AlertingHarness.sol"
WITH_FORGE_STD = 'import "forge-std/Test.sol"; import "../test/Token.sol";'
DEPLOY = 'import "../src/%s.sol"; contract D { function run() external { new %s(); } }'


@pytest.mark.parametrize(
    ("path", "evidence", "audited"),
    [
        (HARNESS, {}, False),
        (HARNESS, {"src/A.sol": 'import "./AlertingHarness.sol";'}, True),
        (HARNESS, {"test/A.sol": 'import "../src/AlertingHarness.sol";'}, False),
        (HARNESS, {"script/D.s.sol": DEPLOY % ("AlertingHarness", "AlertingHarness")}, True),
        (HARNESS, {"script/DeployLocal.s.sol": DEPLOY % ("AlertingHarness", "AlertingHarness")}, False),
        (HARNESS, {"scripts/steps/one.ts": 'deploy("AlertingHarness")'}, True),
        (HARNESS, {"deployed-mainnet.json": '{"contract": "src/AlertingHarness.sol"}'}, True),
        (HARNESS, {"deployments/mainnet/AlertingHarness.json": "{}"}, True),
        ("src/MockToken.sol", {"script/D.s.sol": DEPLOY % ("MockToken", "MockToken")}, False),
        ("test/Token.sol", {"proposals/P.sol": WITH_FORGE_STD}, False),
        ("test/Token.sol", {"src/P.sol": WITH_FORGE_STD}, True),
        ("test/Token.sol", {"proposals/P.sol": 'import "../test/Token.sol";'}, True),
        ("archive/Vault.sol", {}, False),
        ("archive/Vault.sol", {"src/Vault.sol": "", "deploy/one.ts": 'deploy("Vault")'}, False),
        ("src/archive/Old.sol", {"src/A.sol": 'import "src/archive/Old.sol";'}, True),
        ("forge/script/Update.sol", {}, False),
        ("src/scripts/Executor.sol", {"src/A.sol": 'import "./scripts/Executor.sol";'}, True),
    ],
)
def test_a_name_skips_only_what_nothing_ships(project, path, evidence, audited):
    name = path.rpartition("/")[2].removesuffix(".sol")
    project.write({"foundry.toml": "", path: renamed(REENTRANT, name)} | evidence)
    assert (path in project.report()["files"]) == audited
    assert (f"skipped {path}: " in project.run("audit", "--verbose").err) != audited


def test_an_archive_that_is_named_is_audited(project):
    assert project.write({"archive/Vault.sol": REENTRANT}).report("archive")["files"] == ["archive/Vault.sol"]


@pytest.mark.parametrize("mark", ["foundry.toml", "package.json", "README.md"])
def test_projects_side_by_side_give_what_they_give_apart(project, mark):
    treasury = TREASURY.replace("./Owned.sol", "not-installed/Owned.sol")
    project.write({f"a/{mark}": "", "a/src/Treasury.sol": treasury})
    apart = project.report()["findings"]
    project.write({f"b/{mark}": "", "b/src/Owned.sol": OWNED_WITHOUT_GUARD})
    assert project.report()["findings"] == apart
    project.write({"a/src/hidden/Owned.sol": OWNED_WITHOUT_GUARD})
    assert project.alerts() == [("a/src/Treasury.sol", "access_control", None)]


@pytest.mark.parametrize("option", ["--staged", "--changed-since=HEAD"])
def test_an_edit_to_the_file_that_foundry_toml_extends_is_a_change(repo, option):
    base = '[profile.default]\nremappings = ["kit/=lib/%s/"]'
    files = {"lib/good/Owned.sol": OWNED, "lib/bad/Owned.sol": OWNED_WITHOUT_GUARD, "base.toml": base % "good"}
    treasury = TREASURY.replace("./Owned.sol", "kit/Owned.sol")
    repo.commit(files | {"foundry.toml": '[profile.default]\nextends = "base.toml"', "src/Treasury.sol": treasury})
    repo.stage({"base.toml": base % "bad"})
    assert repo.alerts(option) == [("src/Treasury.sol", name, "new") for name in ("access_control", "regression")]
