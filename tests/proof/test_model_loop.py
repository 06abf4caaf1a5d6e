import json
from hashlib import sha256

import pytest

from tests.proof.samples import FAUCET, MENDED, PAYOUT, faucet_test
from tests.review.model_server import ModelServer, field, refuses, says

PATCH = [{"path": "src/Faucet.sol", "old": PAYOUT, "new": MENDED}]


def acts(*actions):
    return says(field(list(actions), "actions"))


@pytest.fixture
def server(project, monkeypatch):
    project.write({"src/Faucet.sol": FAUCET, "notes.txt": "private"})
    with ModelServer() as running:
        for name, value in {"MODEL": "openai/small", "BASE_URL": running.url, "API_KEY": "none"}.items():
            monkeypatch.setenv(f"SOL_SENTRY_{name}", value)
        yield running


def proof_of(project, *options):
    [finding] = json.loads(project.run("prove", "--format=json", "--class=access_control", *options).out)["findings"]
    return finding["proof"]


def answers(proof):
    return [entry["text"] for entry in proof["transcript"] if entry["role"] == "tool"]


def test_a_model_proves_what_no_generator_can(project, server):
    server.play(
        acts({"action": "search", "text": "transfer"}, {"action": "read", "path": "notes.txt"}),
        acts({"action": "write", "patch": [{"path": "foundry.toml", "old": "", "new": "ffi = true"}]}),
        acts({"action": "write", "test": faucet_test()}, {"action": "run", "what": "test"}),
        acts({"action": "final", "patch": PATCH}),
    )
    proof = proof_of(project)
    assert (proof["status"], proof["author"]) == ("proven", "model")
    found, unread, unwritten, _, ran = answers(proof)
    assert found == f"src/Faucet.sol:13: {PAYOUT}"
    assert "not a contract of this project" in unread
    assert "cannot be patched" in unwritten
    assert "there is no patch" in ran
    assert ran in server.requests[-1].text
    assert (project.folder / "src/Faucet.sol").read_text() == FAUCET


def test_the_gate_decides_whatever_the_model_says(project, server):
    server.play(acts({"action": "final", "test": faucet_test(harm="faucet.refund();"), "patch": PATCH}))
    proof = proof_of(project, "--max-tools=0")
    assert (proof["status"], len(server.requests)) == ("unproven", 1)
    assert "The only action is final" in server.requests[0].text


def test_turns_tools_and_budgets_are_hard_limits(project, server):
    search = acts({"action": "search", "text": "refund"})
    server.play(search)
    proof = proof_of(project, "--max-turns=3", "--max-tools=1")
    assert len(server.requests) == 3
    assert answers(proof)[1:] == ["error: only final is left"] * 2
    server.play(search)
    assert "the call budget ran out" in proof_of(project, "--budget-calls=2")["reason"]
    assert len(server.requests) == 2
    server.play(refuses(401))
    assert "HTTP 401" in proof_of(project)["reason"]


def test_a_key_in_the_contract_reaches_no_model_and_no_report(project, server):
    key = sha256(b"not a real key").hexdigest()
    project.write({"src/Faucet.sol": FAUCET.replace(PAYOUT, f"{PAYOUT}\n        uint256 privateKey = 0x{key};")})
    search = {"action": "search", "text": "privateKey"}
    server.play(acts(search), acts({"action": "final", "test": faucet_test(), "patch": PATCH}))
    proof = proof_of(project)
    assert (proof["status"], "privateKey" in answers(proof)[0]) == ("proven", True)
    written = [path.read_text() for path in (project.folder / "sol-sentry-proofs").rglob("*.*")]
    assert key[:16] not in str([proof, written, server.requests])
