import pytest

from sentry.audit.select import select
from sentry.workspace.layout import Layout
from sentry.workspace.locate import locate

FOUNDRY = {"foundry.toml": "[profile.default]"}


def chosen(project, files, *paths, force=False, warnings=None, **patterns):
    project.write(files if isinstance(files, dict) else dict.fromkeys(files, ""))
    disk, _, _, paths = locate(paths)
    warn = pytest.fail if warnings is None else warnings.append
    return select(disk, disk, paths, lambda top: Layout(disk, warn, top=top, **patterns), force).targets


@pytest.mark.parametrize("kind", ["project", "repo"])
@pytest.mark.parametrize(
    ("config", "own", "skipped"),
    [
        (
            FOUNDRY,
            "src/A.sol src/B.SOL src/Mockingbird.sol src/contest/Latest.sol src/lib/Math.sol src/out/Exit.sol "
            "src/X.sol/Inner.sol",
            "lib/oz/Token.sol test/A.sol script/Deploy.sol src/A.t.sol src/D.s.sol src/mocks/M.sol src/MockToken.sol "
            "src/TestContracts/A.sol src/system_tests/A.sol src/VaultHarness.sol src/DummyToken.sol "
            "src/TokenMock.sol out/A.sol/A.sol dependencies/oz/T.sol node_modules/x/X.sol .deps/X.sol",
        ),
        (
            {"foundry.toml": '[profile.default]\nsrc = "lib/core"\ntest = "checks"\nlibs = ["lib", "vendor"]'},
            "lib/core/A.sol",
            "lib/oz/T.sol checks/A.sol vendor/V.sol lib/core/test/T.sol",
        ),
        ({"foundry.toml": '[profile.default]\nsrc = "."'}, "A.sol", "lib/oz/T.sol script/D.sol"),
        (
            {"hardhat.config.ts": ""},
            "contracts/A.sol contracts/lib/Math.sol lib/Own.sol",
            "contracts/test/T.sol artifacts/contracts/A.sol/A.sol cache/C.sol lib/forge-std/src/Test.sol",
        ),
        ({"packages/a/foundry.toml": ""}, "packages/a/src/A.sol packages/b/lib/Own.sol", "packages/a/lib/oz/T.sol"),
    ],
)
def test_a_scan_takes_only_production_contracts(request, kind, config, own, skipped):
    project = request.getfixturevalue(kind).write(config)
    assert chosen(project, f"{own} {skipped}".split()) == sorted(own.split())


def test_what_is_named_is_audited_unless_excludes_are_forced(repo):
    repo.write(FOUNDRY | {".gitignore": "generated"})
    files = ["src/A.sol", "test/T.sol", "lib/oz/src/O.sol", "lib/oz/test/O.sol", "generated/G.sol"]
    assert chosen(repo, files) == ["src/A.sol"]
    assert chosen(repo, [], "test/T.sol", "lib/oz", "generated") == [
        "generated/G.sol",
        "lib/oz/src/O.sol",
        "test/T.sol",
    ]
    assert chosen(repo, [], "test/T.sol", "lib/oz", "src/A.sol", "./src/../src/A.sol", force=True) == ["src/A.sol"]


def test_patterns_work_as_in_gitignore(project):
    files = ["old/A.sol", "src/old/B.sol", "src/C.gen.sol", "src/v1/x/D.sol", "src/older/E.sol", "test/F.sol"]
    found = chosen(project, files, exclude=["old/", "*.gen.sol", "src\\v?\\**"], include=["/test"])
    assert found == ["src/older/E.sol", "test/F.sol"]


@pytest.mark.parametrize("text", ["[profile.default", b"\0\1\2\xff"])
def test_a_broken_foundry_toml_is_named_and_the_defaults_apply(project, text):
    warnings = []
    assert chosen(project, {"foundry.toml": text, "src/A.sol": "", "lib/B.sol": ""}, warnings=warnings) == ["src/A.sol"]
    assert warnings[0].startswith("foundry.toml: ")


def test_a_link_does_not_report_a_contract_twice(repo):
    (repo.folder / "Link.sol").symlink_to("src/A.sol")
    assert chosen(repo, ["src/A.sol"]) == ["src/A.sol"]


def test_a_path_in_another_project_brings_its_own_root(project, tmp_path):
    project.write({"../other/foundry.toml": "", "../other/src/A.sol": ""})
    workspace = locate(["../other/src/A.sol"])
    assert (workspace.disk.root, workspace.paths) == (str(tmp_path / "other"), ["src/A.sol"])
