"""Run triage and explore against a real model on this machine: `python -m benchmarks.local_model`.

Needs micromamba and uv. The first run installs llama.cpp's server and downloads the model into --home.
"""

import argparse
import json
import os
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

HERE = Path(__file__).parent


def install(home, repository):
    server, weights = home / "llama/bin/llama-server", home / f"{repository.rpartition('/')[2]}.gguf"
    if not server.exists():
        package = ["-c", "conda-forge", "llama.cpp=*=cpu*"]
        subprocess.run(["micromamba", "create", "-y", "-q", "-p", home / "llama", *package], check=True)
    if repository.endswith(".gguf"):
        return server, Path(repository)
    if not weights.exists():
        subprocess.run(["uv", "run", "--script", HERE / "to_gguf.py", repository, f"{weights}.part"], check=True)
        Path(f"{weights}.part").rename(weights)
    return server, weights


@contextmanager
def serving(server, weights, threads, log):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = ["--host", "127.0.0.1", "--port", port, "--threads", threads, "--ctx-size", 8192, "--parallel", 1]
    process = subprocess.Popen([server, "--model", weights, *map(str, options)], stdout=log, stderr=log)
    try:
        while process.poll() is None:
            with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health", timeout=5):
                break
            time.sleep(0.3)
        else:
            raise SystemExit(f"llama-server stopped; see {log.name}")
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        process.terminate()
        process.wait()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=next((HERE.parent / "examples").rglob("*.sol")))
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="a SmolLM2, or any FILE.gguf")
    parser.add_argument("--class", dest="classes", default="reentrancy", help="comma-separated")
    parser.add_argument("--home", type=Path, default=Path.home() / ".cache/sol-sentry-models")
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    server, weights = install(arguments.home.resolve(), arguments.model)
    with open(arguments.home / "server.log", "w") as log, serving(server, weights, arguments.threads, log) as url:
        # A small model keeps to the form only when the server enforces it, which the json adapter asks for.
        settings = {"SOL_SENTRY_MODEL": weights.stem, "SOL_SENTRY_BASE_URL": url, "SOL_SENTRY_ADAPTER": "json"}
        # Whatever model the user has set up, only this server is asked, and it is sent no real key.
        env = {
            "PATH": os.environ["PATH"],
            "SOL_SENTRY_API_KEY": "none",
            "SOL_SENTRY_SUB_MODEL": weights.stem,
            **settings,
        }
        transcript = arguments.home / "transcript.json"
        for mode in ("triage", "explore"):
            command = ["audit", str(arguments.file), f"--mode={mode}", f"--class={arguments.classes}", "--leads"]
            command += ["--budget-seconds=240", "--max-tokens=400", f"--transcript={transcript}"]
            print(f"\n$ sol-sentry {' '.join(command)}", flush=True)
            if subprocess.run([sys.executable, "-m", "sentry", *command], env=env).returncode > 1:
                raise SystemExit(2)
    for exploration in json.loads(transcript.read_text())["explorations"]:
        print(f"{exploration['class_name']}: {json.dumps([turn['actions'] for turn in exploration['turns']])}")


if __name__ == "__main__":
    main()
