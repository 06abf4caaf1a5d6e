"""The real command, with OpenEnv's own client and validator."""

import json
import re
import socket
import subprocess
import sys
from urllib.request import Request, urlopen

import pytest

from sentry.evaluation.environment.tasks import puzzle
from tests.review.model_server import field, refuses, says
from tests.support.project import CHECKOUT

[(FUNCTION, BUG)] = puzzle("basic_audit", 5).bugs.items()
FINDING = {"type": BUG.type, "location": FUNCTION, "severity": BUG.severity, "fix": "?"}


@pytest.fixture(scope="module")
def url():
    command = [sys.executable, "-m", "sentry", "eval", "serve", "--port=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield re.fullmatch(r"Serving on (http://127\.0\.0\.1:\d+)\n", process.stderr.readline())[1]
        finally:
            process.terminate()
        assert process.stderr.read() == ""


def post(url, body):
    with urlopen(Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})) as response:
        return json.load(response)


def test_two_clients_play_their_own_episodes(url):
    from openenv.core import GenericEnvClient

    with GenericEnvClient(base_url=url).sync() as first, GenericEnvClient(base_url=url).sync() as second:
        assert "reset first" in first.step(FINDING).observation["error"]
        assert "task must be" in first.reset(task="hard").observation["error"]
        assert first.reset(task="basic_audit", seed=5).observation["contract"] == puzzle("basic_audit", 5).source
        second.reset(task="advanced_audit")
        for malformed in ({"kind": "x"}, FINDING | {"severity": 3}, {}):
            result = first.step(malformed)
            assert (bool(result.observation["error"]), result.done) == (True, False)
        assert first.step(FINDING).reward == 0.8
        result = first.step({"done": True})
        assert (result.done, result.observation["score"]) == (True, 0.8)
        assert second.state()["step_count"] == 0


def test_the_page_and_plain_http(url):
    assert json.load(urlopen(f"{url}/health")) == {"status": "healthy"}
    assert b"<h1>Smart contract auditor" in urlopen(f"{url}/web").read()
    episode = post(f"{url}/reset", {"seed": 5})["observation"]["episode_id"]
    step = {"action": FINDING, "episode_id": episode}
    assert [post(f"{url}/step", step)["reward"] for _ in range(2)] == [0.8, 0]
    assert "no episode" in post(f"{url}/step", step | {"episode_id": "other"})["observation"]["error"]


def test_openenv_validates_the_folder_and_the_server(url):
    from openenv.cli.__main__ import app
    from typer.testing import CliRunner

    for target in (str(CHECKOUT / "environment"), url):
        result = CliRunner().invoke(app, ["validate", target])
        assert result.exit_code == 0, result.output


def test_the_static_agent_plays_each_task(url, project):
    out = project.run("eval", "play", f"--url={url}").out
    episode = (
        r"\[START\] task=(\w+) env=smart_contract_auditor model=sol-sentry-static\n"
        r"(?:\[STEP\]  step=\d action=.+ reward=-?\d\.\d\d done=(?:true|false) error=null\n)+"
        r"\[END\]   success=(?:true|false) steps=\d score=(\d\.\d\d) rewards=[-\d.,]+\n"
    )
    played = re.fullmatch(episode * 3, out).groups()
    assert played[::2] == ("basic_audit", "intermediate_audit", "advanced_audit")
    assert sum(map(float, played[1::2])) > 1


def test_a_model_agent(url, project, server):
    command = "eval", "play", f"--url={url}", "--agent=model", "--task=basic_audit", "--seed=5"
    server.play(says(field([FINDING | {"type": "a\n[END]"}, FINDING], "findings")))
    start, malformed, right, done, end = project.run(*command).out.splitlines()
    assert start == "[START] task=basic_audit env=smart_contract_auditor model=openai/small"
    assert "reward=0.00 done=false error=type must be one of" in malformed
    assert right.endswith("reward=0.80 done=false error=null")
    assert done == "[STEP]  step=3 action=done reward=0.00 done=true error=null"
    assert end == "[END]   success=true steps=3 score=0.80 rewards=0.00,0.80,0.00"
    server.play(refuses(401))
    run = project.run(*command)
    assert (run.status, run.out.splitlines()[-1]) == (1, "[END]   success=false steps=0 score=0.00 rewards=")


def test_a_taken_port_and_a_missing_server_are_one_line_errors(url, project):
    assert "cannot listen" in project.run("eval", "serve", f"--port={url.rpartition(':')[2]}").err
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        run = project.run("eval", "play", f"--url=http://127.0.0.1:{silent.getsockname()[1]}")
    assert (run.status, "eval serve` running" in run.err) == (2, True)
