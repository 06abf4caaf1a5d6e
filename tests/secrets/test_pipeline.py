import json
from hashlib import sha256
from itertools import count

import pytest

from sentry.rules.secrets.masking import masked_finding
from sentry.support.limits import MAX_BYTES
from tests.review.model_server import ModelServer, field, says
from tests.review.samples import result
from tests.secrets.fakes import GITHUB, KEY, RPC, development_key, key, phrase
from tests.support.contracts import REENTRANT, SAFE
from tests.support.workflow import paths_in

ENV = f"PRIVATE_KEY=0x{KEY}\n"
SCRIPT = f"contract Deploy {{ function run() external {{ vm.startBroadcast(0x{KEY}); }} }}"
# The key is on the line of another finding.
LEAKY = REENTRANT.replace("(bool ok,)", f"uint256 signerKey = 0x{KEY}; (bool ok,)")


def paths(alerts):
    return [path for path, class_name, _ in alerts if class_name == "secrets"]


def test_it_reads_where_keys_leak_and_not_what_git_ignores_or_others_wrote(repo):
    leaks = {
        ".env.production": ENV,
        ".github/workflows/deploy.yml": f"token: {GITHUB}",
        "broadcast/run.json": f'"rpc": "https://eth.g.alchemy.com/v2/{RPC}"',
        "foundry.toml": f'eth_rpc_url = "https://eth.g.alchemy.com/v2/{RPC}"',
        "hardhat.config.ts": f'accounts: {{ mnemonic: "{phrase()}" }}'.encode("utf-16"),
        "script/Deploy.s.sol": SCRIPT,
        "src/Vault.sol": LEAKY,
        "test/A.t.sol": f"<<<<<<< ours\n{SCRIPT}",
    }
    quiet = {".env": ENV, ".gitignore": ".env", "lib/x/A.sol": SCRIPT, "out/a.json": ENV, "logo.png": b"\0\1"}
    repo.write(leaks | quiet | {".env.example": f"PRIVATE_KEY={development_key(0)}"})
    (repo.folder / "link").symlink_to(".env")
    assert paths(repo.alerts()) == list(leaks)
    assert paths(repo.alerts("--exclude=test,.github", "script", "test", ".github")) == ["script/Deploy.s.sol"]
    named = repo.run("audit", ".env")
    assert (named.status, named.err) == (1, "")
    assert f"PRIVATE_KEY=0x{'*' * 64}" in named.out


@pytest.mark.parametrize("format", ["text", "json", "sarif", "markdown", "github"])
@pytest.mark.parametrize("ignored", [[], ["--ignore=secrets"]])
def test_no_format_shows_a_key(project, format, ignored):
    comment = f"// sol-sentry: ignore[slippage] was {KEY}\n"
    run = project.write({"Vault.sol": comment + LEAKY}).run("audit", f"--format={format}", "--leads", *ignored)
    assert "reentrancy" in run.out
    assert not any(KEY[at : at + 12] in run.out + run.err for at in range(53))


def test_a_file_full_of_keys_does_not_flood_the_terminal(project):
    project.write({"keys.env": "".join(f"PK={key(seed)}\n" for seed in range(50)), "other.env": f"PK={KEY}"})
    out = project.run("audit").out
    assert (out.count("--> keys.env"), out.count("--> other.env")) == (3, 1)
    assert "47 more like it" in out and "51 alerts" in out
    assert len(project.report()["findings"]) == 51


def test_a_file_that_is_too_large_does_not_look_clean(project):
    run = project.write({"big.json": b" " * (MAX_BYTES + 1), "logo.json": b"\0"}).run("audit")
    assert (run.err.count("warning"), "big.json: not searched for secrets" in run.err) == (1, True)


def test_a_rules_words_do_not_quote_a_key():
    finding = result("a").finding._replace(message=f"signs with 0x{KEY[:30]}...")
    assert masked_finding(finding, [KEY]).message == f"signs with 0x{'*' * 30}..."


def test_no_key_reaches_a_model_or_a_transcript(project, monkeypatch):
    skill = {".sol-sentry/skills/reentrancy/SKILL.md": f"Our token is {GITHUB}."}
    project.write({"Vault.sol": LEAKY, ".env": ENV} | skill)
    with ModelServer() as server:
        server.play(says(field([])), says(field([{"tool": "read_lines", "argument": "1-20"}], "actions")))
        monkeypatch.setenv("SOL_SENTRY_MODEL", "small")
        monkeypatch.setenv("SOL_SENTRY_BASE_URL", server.url)
        run = project.run("audit", "--mode=explore", "--class=reentrancy,secrets", "--withdraw")
    sent = str(server.requests) + (project.folder / "sol-sentry-transcript.json").read_text()
    assert "signerKey" in sent and "PRIVATE_KEY" not in sent
    assert KEY[:12] not in sent and GITHUB not in sent
    assert run.status == 1


def test_many_keys_share_a_fingerprint(project):
    """So none can be recovered from it, or confirmed by it."""
    twin = next(k for n in count(1) if sha256((k := key(n)).encode()).digest()[:2] == sha256(KEY.encode()).digest()[:2])
    project.write({"a.env": ENV, "b.env": f"\n\nPRIVATE_KEY = {twin}", "c.env": f"PRIVATE_KEY={key(-5)}"})
    first, same, other = (finding["fingerprint"] for finding in project.report()["findings"])
    assert first == same != other


def test_only_a_new_key_fails_a_change(repo):
    repo.commit({"old.env": ENV, "moved.env": f"OWNER_KEY={key(1)}", "gone.env": f"PK={key(2)}", "Vault.sol": SAFE})
    repo.write({"old.env": f"A=1\n{ENV}", "moved.env": None, "there.env": f"OWNER_KEY={key(1)}", "gone.env": None})
    assert repo.run("audit", "--changed-since=HEAD").status == 0
    repo.write({"notes.txt": GITHUB})
    assert [path for path, _, state in repo.alerts("--changed-since=HEAD") if state == "new"] == ["notes.txt"]
    assert [each["location"]["path"] for each in repo.report("--changed-since=HEAD")["fixed"]] == ["gone.env"]


def test_the_staged_text_is_what_counts(repo):
    repo.commit({"a.env": ENV})
    hook = ("audit", "--staged", "--force-exclude", "--class=secrets", "a.env")
    repo.stage({"a.env": f"B=1\n{ENV}"})
    assert repo.run(*hook).status == 0
    repo.stage({"a.env": f"PRIVATE_KEY={key(1)}"})
    assert repo.write({"a.env": ""}).run(*hook).status == 1


def test_a_comment_or_the_baseline_accepts_a_key(project):
    comment = "sol-sentry: ignore[secrets] a throwaway"
    project.write(
        {"a.env": f"# {comment}\n{ENV}PK={key(1)}\nSK={key(2)} # {comment}\n", "b.ts": f"// {comment}\n{ENV}"}
    )
    assert [f["location"]["line"] for f in project.report()["findings"] if not f["suppression"]] == [3]
    project.run("baseline")
    assert project.run("audit").status == 0
    assert key(1)[:12] not in (project.folder / "sol-sentry-baseline.json").read_text()
    assert "1 removed" in project.write({"a.env": ""}).run("baseline").out


def test_the_action_finds_a_key_in_any_changed_file_and_shows_it_nowhere(workflow):
    job = workflow.merged({"old.txt": GITHUB}).pull_request({"docs/notes.txt": ENV})
    outcome = job.run()
    assert (outcome.status, paths_in(outcome.sarif())) == (1, ["docs/notes.txt"])
    assert paths_in(workflow.github.uploads[0]["sarif"]) == ["docs/notes.txt", "old.txt"]
    everything = json.dumps([outcome.log, outcome.sarif(), workflow.github.comments, workflow.github.uploads])
    assert KEY[:12] not in everything and GITHUB not in everything


@pytest.mark.parametrize(
    ("accounts", "status"),
    [
        ('[{"account": "0xab", "merkleProof": ["%s"]}]', 0),
        ('[["0xab", "100", ["%s"]]]', 0),
        ('[{"leaf": "%s"}]', 0),
        ('["%s"]', 1),
        ('[{"privateKey": "%s"}]', 1),
    ],
)
def test_only_the_items_of_an_accounts_list_are_keys(project, accounts, status):
    project.write({"claims.json": f'{{"accounts": {accounts % KEY}}}'})
    assert project.run("audit").status == status


def test_a_key_that_is_found_in_one_file_is_masked_in_all(project):
    contract = f"contract A {{ function f(address a) external {{ bytes32 s = 0x{KEY.upper()}; selfdestruct(a); }} }}"
    out = project.write({".env": f"PRIVATE_KEY=0x{KEY}", "A.sol": contract}).run("audit").out
    assert "bytes32 s = 0x****" in out and KEY[:12] not in out.lower()


def test_the_excerpt_of_a_secret_shows_nothing_else(project):
    out = project.write({"run.sh": f"PASS=hunter2 PRIVATE_KEY=0x{KEY} deploy --pin swordfish"}).run("audit").out
    assert f"...PRIVATE_KEY=0x{'*' * 64}...\n" in out


@pytest.mark.parametrize(("path", "status"), [("test/A.t.sol", 0), ("script/A.s.sol", 1), ("test/.env", 1)])
def test_a_key_in_a_test_stops_only_the_secrets_hook(repo, path, status):
    repo.write({path: SCRIPT if path.endswith(".sol") else ENV, "src/Vault.sol": SAFE})
    assert repo.run("audit").status == status
    assert repo.run("audit", "--class=secrets", "--fail-on=medium").status == 1
