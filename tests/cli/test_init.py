import io
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from sentry import __version__
from sentry.cli.onboarding import templates
from tests.support.contracts import SAFE

FILES = ("sol-sentry.toml", ".pre-commit-config.yaml", ".github/workflows/sol-sentry.yml")
INIT = ("init", "--repository=octo/sol-sentry")


def written(repo):
    return {name: (repo.folder / name).read_bytes().decode() for name in FILES}


def test_it_asks_writes_valid_files_and_never_overwrites(repo, monkeypatch):
    repo.commit({"src/A.sol": SAFE, "foundry.toml": "", ".gitmodules": ""})
    repo.git("tag", "v1")
    monkeypatch.setattr(sys, "stdin", io.StringIO("v1\n"))
    assert "deployed?" in repo.run(*INIT).out
    settings, hooks, workflow = written(repo).values()
    assert '\ndeployed = "v1"\n' in settings
    assert repo.run("audit").status == 0
    assert yaml.safe_load(hooks)["repos"][0]["rev"] == f"v{__version__}"
    checkout, action = yaml.safe_load(workflow)["jobs"]["audit"]["steps"]
    assert (checkout["with"]["submodules"], action["uses"]) == ("recursive", f"octo/sol-sentry@v{__version__}")
    schema = [sys.executable, "-m", "check_jsonschema", "--builtin-schema=vendor.github-workflows", FILES[2]]
    subprocess.run(schema, check=True, capture_output=True)
    before = written(repo.write({name: f"# ours\n{text}" for name, text in written(repo).items()}))
    assert repo.run(*INIT).out.count("kept") == 4
    assert written(repo) == before


@pytest.mark.parametrize("margin", ["", "  ", "    "])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_the_hook_joins_those_that_are_there(repo, margin, ending):
    theirs = f"repos: # hooks\n\n{margin}- repo: meta\n{margin}  hooks: [{{id: identity}}]\nfail_fast: true\n"
    repo.write({"A.sol": SAFE, FILES[1]: theirs.replace("\n", ending)})
    repo.run("init", "--deployed=none")
    settings, hooks, _ = written(repo).values()
    assert "deployed = false" in settings
    assert hooks.endswith(theirs.partition("\n")[2].replace("\n", ending))
    assert [each["hooks"][0]["id"] for each in yaml.safe_load(hooks)["repos"]] == ["sol-sentry", "identity"]


def test_a_project_in_a_folder_gets_its_settings_there(repo, monkeypatch):
    repo.write({"chain/src/A.sol": SAFE, "chain/hardhat.config.ts": ""})
    monkeypatch.chdir(repo.folder / "chain/src")
    repo.run(*INIT, "--deployed=none")
    assert (repo.folder / "chain/sol-sentry.toml").is_file()
    assert 'working-directory: "chain"' in (repo.folder / FILES[2]).read_text()


def test_the_workflow_asks_for_a_review_and_the_notes_name_the_roles(repo):
    owned = "contract Shop { address owner; uint fee; function setFee(uint n) external { require(msg.sender == owner); "
    repo.write({"Shop.sol": owned + "fee = n; } function visit() external { fee += 1; } }"}).run(
        *INIT, "--deployed=none"
    )
    inputs = yaml.safe_load(written(repo)[FILES[2]])["jobs"]["audit"]["steps"][1]["with"]
    assert inputs == {"api-key": "${{ secrets.SOL_SENTRY_API_KEY }}", "mode": "review"}
    assert "`owner` is trusted. It may call Shop.setFee.\n" in (repo.folder / ".sol-sentry/context.md").read_text()


def test_an_unknown_ref_writes_nothing(repo):
    run = repo.write({"A.sol": SAFE}).run(*INIT, "--deployed=v9")
    assert (run.status, "'v9' is not a commit" in run.err) == (2, True)
    assert not any((repo.folder / name).exists() for name in FILES)


def test_a_ref_that_would_move_or_cannot_be_fetched_is_written_as_its_commit(repo):
    commit = repo.commit({"A.sol": SAFE})
    for ref in ("HEAD", commit[:8]):
        repo.run(*INIT, f"--deployed={ref}")
        assert f'deployed = "{commit}"' in written(repo)[FILES[0]]
        repo.write({FILES[0]: None})


def test_the_workflow_watches_the_default_branch_and_the_merge_queue(repo):
    repo.commit({"A.sol": SAFE})
    repo.git("checkout", "--quiet", "-b", "add-the-check")
    repo.run(*INIT, "--deployed=none")
    events = yaml.safe_load(written(repo)[FILES[2]])[True]  # YAML reads `on` so
    assert (events["push"], "merge_group" in events) == ({"branches": ["main"]}, True)


@pytest.mark.parametrize(("answer", "action"), [("y\n", "octo/sol-sentry/prove"), ("\n", "octo/sol-sentry")])
def test_a_foundry_project_is_offered_proofs(repo, monkeypatch, answer, action):
    repo.write({"src/A.sol": SAFE, "foundry.toml": ""})
    monkeypatch.setattr(sys, "stdin", terminal := io.StringIO(answer))
    terminal.isatty = lambda: True
    assert "in a sandbox?" in repo.run(*INIT, "--deployed=none").out
    assert f"uses: {action}@v{__version__}" in written(repo)[FILES[2]]
    assert "in a sandbox?" not in repo.run(*INIT).out


def test_the_notes_trust_no_threshold_and_not_the_contract_itself(repo):
    polls = """contract Polls {
        Stakes stakes; address owner = msg.sender; uint count; uint constant LEAST = 100;
        function open() external { require(stakes.of_(msg.sender) >= LEAST); count++; }
        function bump() external { require(msg.sender == address(this)); count++; }
        function reset() external { require(msg.sender == owner); count = 0; }
    }
    interface Stakes { function of_(address) external view returns (uint); }"""
    repo.write({"Polls.sol": polls}).run(*INIT, "--deployed=none")
    roles = [line for line in (repo.folder / ".sol-sentry/context.md").read_text().splitlines() if "is trusted" in line]
    assert roles == ["- `owner` is trusted. It may call Polls.reset."]
    assert "who: anyone with LEAST (100) <= stakes.of_(msg.sender)" in repo.run("surface").out


def test_the_hooks_of_a_copy_with_no_repository_are_the_published_ones():
    published = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    for hook, local in zip(published, yaml.safe_load(templates.hook(None))[0]["hooks"], strict=True):
        assert {**local, "language": "python", "description": hook["description"]} == hook
