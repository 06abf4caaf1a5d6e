"""The SDK's own client, talking to the command in a subprocess."""

import asyncio
import os
import shlex
import sys

import pytest
from mcp import Client, StdioServerParameters
from mcp.types import ElicitResult

from tests.secrets.fakes import KEY
from tests.support.contracts import CALL_LINE, GUARDED, REENTRANT, UNGUARDED, renamed
from tests.support.project import CHECKOUT

YES, NO = (
    ElicitResult(action="accept", content={"allow": True}),
    ElicitResult(action="accept", content={"allow": False}),
)
FAILING = "contract T { function test_no() external pure { revert('wrong'); } function test_yes() external {} }"


class Person:
    def __init__(self, *answers):
        self.answers, self.asked = list(answers), []

    async def __call__(self, _, params):
        self.asked.append(params.message)
        return self.answers.pop(0)


class Agent:
    def __init__(self, client):
        self.client = client

    async def call(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        assert KEY[:12] not in str(result)
        return result.structured_content

    async def error(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error, result
        return result.content[0].text


def talk(project, conversation, *options, person=None, mode="auto"):
    env = {"PATH": f"{CHECKOUT}/node_modules/.bin{os.pathsep}{os.environ['PATH']}", "HOME": str(project.folder.parent)}
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "sentry", "mcp", *options], cwd=project.folder, env=env
    )

    async def run():
        async with Client(server, elicitation_callback=person, mode=mode, read_timeout_seconds=240) as client:
            await conversation(Agent(client))

    asyncio.run(run())


def test_the_tools_that_read(repo):
    leaky = REENTRANT.replace("    mapping", f"    uint256 signerKey = 0x{KEY}; mapping")
    repo.write({"src/Vault.sol": leaky, ".env": f"PK={KEY}", ".gitignore": ".env", "../Outside.sol": REENTRANT})
    repo.write({f"src/V{n}.sol": renamed(REENTRANT, f"V{n}") for n in range(2)})
    (repo.folder / "up").symlink_to("..")
    vault = {"path": "src/Vault.sol"}

    async def conversation(agent):
        tools = {tool.name: tool for tool in (await agent.client.list_tools()).tools}
        assert len(tools) == 16 and all(tool.output_schema and tool.description for tool in tools.values())
        assert {name for name in tools if not tools[name].annotations.read_only_hint} == {"run_tests", "apply_proofs"}

        first = await agent.call("audit", classes=["reentrancy"], limit=2)
        rest = await agent.call("audit", classes=["reentrancy"], limit=2, offset=first["next_offset"])
        assert (first["total"], rest["next_offset"]) == (3, None)
        places = {(each["path"], each["line"]) for each in first["items"] + rest["items"]}
        assert places == {(f"src/{name}.sol", CALL_LINE) for name in ("V0", "V1", "Vault")}
        assert [each["path"] for each in (await agent.call("scan_secrets"))["items"]] == ["src/Vault.sol"]
        assert (await agent.call("scan_secrets", paths=[".env"]))["total"] == 1
        assert "not an instance" in (await agent.call("explain", rule="reentrancy"))["markdown"]
        assert "signerKey = 0x0000" in (await agent.call("read_lines", **vault, first=4, last=4))["items"][0]["text"]
        (call,) = (await agent.call("external_calls", **vault))["items"]
        assert (call["line"], call["entry"]) == (CALL_LINE, "withdraw")
        for tool in ("outline", "state_writes", "guards", "arithmetic", "member_reads", "trace_path"):
            assert (await agent.call(tool, **vault))["items"], tool
        assert (await agent.call("loops", **vault))["total"] == 0
        assert (await agent.call("callers_of", **vault, name="withdraw"))["total"] == 0

        for path in ("../Outside.sol", str(repo.folder.parent / "Outside.sol"), "up/Outside.sol", ".git/config", "a\0"):
            assert "outside" in await agent.error("audit", paths=[path])
            assert "outside" in await agent.error("outline", path=path)
        assert "not a Solidity file" in await agent.error("read_lines", path=".env", first=1, last=1)
        assert "no such file" in await agent.error("audit", paths=["nowhere"])
        assert "did you mean 'reentrancy'" in await agent.error("audit", classes=["reentrant"])
        assert "no such function" in await agent.error("guards", **vault, name="nothing")
        assert "limit" in await agent.error("audit", limit=0)
        repo.write({"src/V0.sol": None})
        assert (await agent.call("audit", classes=["reentrancy"]))["total"] == 2

    talk(repo, conversation)


def marking(project):
    script = "import time; open('ran', 'a'); time.sleep(600 * len(open('hang').read()))"
    project.write({"hang": ""})
    return f"--test-command={shlex.join([sys.executable, '-c', script])}"


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_tests_run_only_when_the_person_agrees_and_are_bounded(project, mode):
    person = Person(NO, ElicitResult(action="decline"), YES, YES)

    async def conversation(agent):
        assert "outside" in await agent.error("run_tests", folder="..")
        for _ in range(2):
            assert "did not allow" in await agent.error("run_tests")
        assert not (project.folder / "ran").exists()
        assert (await agent.call("run_tests"))["ok"] and (project.folder / "ran").exists()
        project.write({"hang": "1"})
        assert "time limit" in (await agent.call("run_tests", seconds=1))["failures"][0]

    talk(project, conversation, marking(project), person=person, mode=mode)
    assert len(person.asked) == 4 and str(project.folder) in person.asked[0]


def test_a_client_that_cannot_ask_is_refused(project):
    async def conversation(agent):
        assert "cannot ask" in await agent.error("run_tests")
        await agent.error("run_tests", answer={"action": "accept", "data": {"allow": True}})
        assert "call prove first" in await agent.error("apply_proofs")

    talk(project, conversation, marking(project))
    assert not (project.folder / "ran").exists()


def test_prove_then_apply_then_run_the_tests(project):
    leaky = REENTRANT.replace("        uint256 due", f"        // private key: 0x{KEY}\n        uint256 due")
    project.write({"foundry.toml": "[profile.default]\n", "src/Vault.sol": leaky, "test/T.t.sol": FAILING})
    person, vault = Person(NO, YES, YES), project.folder / "src/Vault.sol"

    async def conversation(agent):
        (attempt,) = (await agent.call("prove", classes=["reentrancy"]))["items"]
        assert attempt["proven"], attempt["reason"]
        await agent.error("apply_proofs")
        assert vault.read_text() == leaky
        assert "src/Vault.sol" in (await agent.call("apply_proofs"))["files"]
        assert KEY in vault.read_text()
        assert (await agent.call("audit", classes=["reentrancy"]))["total"] == 0
        run = await agent.call("run_tests")
        assert (run["failures"], run["passed"] > 1) == (["test/T.t.sol:T.test_no(): wrong"], True)

    talk(project, conversation, person=person)
    assert "balances[msg.sender] = 0" in person.asked[0] and KEY[:12] not in person.asked[0]


def test_without_the_extra_it_says_how_to_install_it(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    run = project.run("mcp")
    assert (run.status, "pip install '.[mcp]'" in run.err) == (2, True)


def test_an_audit_since_a_ref_finds_regressions(repo):
    repo.commit({"A.sol": GUARDED, "Old.sol": REENTRANT})
    repo.write({"A.sol": UNGUARDED})

    async def conversation(agent):
        found = (await agent.call("audit", changed_since="HEAD"))["items"]
        assert "regression/access_opened" in [each["rule"] for each in found]
        assert {each["path"] for each in found} == {"A.sol"}
        assert "nowhere" in await agent.error("audit", changed_since="nowhere")

    talk(repo, conversation)
