#!/usr/bin/env python3
"""Run review against real model servers on loopback: Ollama and llama.cpp. It checks the plumbing, not the answers.

usage: local_models.py MODEL -- SOL-SENTRY ...

MODEL is a folder with a small chat model's safetensors, which takes ChatML, such as
HuggingFaceTB/SmolLM2-135M-Instruct. `ollama` and `llama-server` must be on the PATH.
"""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

TEMPLATE = "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"
SHORT = """pragma solidity ^0.8.20;
contract Tab {
    mapping(address => uint) owed;
    function lend() external payable { owed[msg.sender] += msg.value; }
    function settle() external {
        (bool ok,) = msg.sender.call{value: owed[msg.sender]}("");
        require(ok);
        owed[msg.sender] = 0;
    }
}
"""
LONG = SHORT.replace("require(ok);", "require(ok);" + "".join(f" require(block.number != {n});" for n in range(900)))
OPTIONS = ["--mode=review", "--format=json", "--max-tokens=120", "--budget-seconds=120", "--class=reentrancy,logic"]


@contextmanager
def serving(words: list[str], env: dict[str, str], health: str) -> Iterator[dict[str, str]]:
    """PORT in `words` and `env` stands for a free port."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    env = os.environ | {name: value.replace("PORT", port) for name, value in env.items()}
    quiet = subprocess.DEVNULL
    with subprocess.Popen([w.replace("PORT", port) for w in words], env=env, stdout=quiet, stderr=quiet) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), urlopen(f"http://127.0.0.1:{port}{health}"):
                    break
                time.sleep(0.2)
            yield env
        finally:
            server.terminate()


def passes(command: list[str], folder: Path, env: dict[str, str]) -> bool:
    results = []
    for source, adapter in ((SHORT, "chat"), (SHORT, "json"), (LONG, "chat")):
        (folder / "Tab.sol").write_text(source)
        words = [*command, "audit", "Tab.sol", *OPTIONS]
        done = subprocess.run(words, cwd=folder, env=env | {"SOL_SENTRY_ADAPTER": adapter}, capture_output=True)
        report = json.loads(done.stdout)
        review, causes = report["review"], " ".join(each["cause"] for each in report["review"]["unreviewed"])
        if source is LONG:
            is_right = "context window" in causes and "Tab.settle" in str(review["unreviewed"])
        else:  # a small model may ramble, but then that must be what is said
            is_right = review["tokens"] > 0 and not review["tokens_estimated"] and "HTTP" not in causes
            is_right &= bool(review["functions_read"]) or "the answer was" in causes
        results.append(is_right and any(each["rule"].startswith("reentrancy/") for each in report["findings"]))
        size = "long" if source is LONG else "short"
        print(
            "ok  " if results[-1] else "FAIL",
            env["SOL_SENTRY_MODEL"],
            adapter,
            size,
            review["tokens"],
            causes,
            flush=True,
        )
    return all(results)


def main() -> int:
    model, command = Path(sys.argv[1]).resolve(), sys.argv[3:]
    with TemporaryDirectory() as scratch:
        home, project = Path(scratch), Path(scratch, "project")
        project.mkdir()
        (home / "Modelfile").write_text(f'FROM {model}\nTEMPLATE """{TEMPLATE}"""\nPARAMETER num_thread 1\n')
        common = {"HOME": scratch, "SOL_SENTRY_BASE_URL": "http://127.0.0.1:PORT/v1", "SOL_SENTRY_API_KEY": "none"}
        own = {"OLLAMA_HOST": "127.0.0.1:PORT", "OLLAMA_NO_CLOUD": "1", "SOL_SENTRY_MODEL": "ollama/small"}
        with serving(["ollama", "serve"], common | own, "/") as env:
            subprocess.run(["ollama", "create", "small"], cwd=home, env=env, capture_output=True, check=True)
            results = [passes(command, project, env)]
            shown = subprocess.check_output(["ollama", "show", "small", "--modelfile"], env=env, text=True)
        gguf = next(line.removeprefix("FROM ") for line in shown.splitlines() if line.startswith("FROM "))
        words = ["llama-server", "-m", gguf, "--host", "127.0.0.1", "--port", "PORT", "-c", "4096", "-t", "1"]
        with serving(words, common | {"SOL_SENTRY_MODEL": "small"}, "/health") as env:
            results.append(passes(command, project, env))
    return not all(results)


if __name__ == "__main__":
    sys.exit(main())
