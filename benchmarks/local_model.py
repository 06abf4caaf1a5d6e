"""Run triage and explore against a real model on this machine: `python -m benchmarks.local_model`.

Needs micromamba and uv. The first run installs llama.cpp's server and downloads the model into --home.
"""

import argparse
import json
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

from benchmarks.static_report import static_report
from sentry.review.budget import Limits
from sentry.review.model import load_model
from sentry.review.outcome import Options
from sentry.review.run import review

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


def show(mode, outcome):
    print(f"\n{mode}: {outcome.spent}")
    for result in (*outcome.results, *outcome.discovered):
        finding = result.finding
        print(f"  {finding.tier} {finding.rule} line {finding.location.line}: {outcome.verdict_of(finding)}")
    for line in (*outcome.warnings, *outcome.unreviewed):
        print(f"  {line}")
    for transcript in outcome.transcripts:
        print(f"  explored {transcript['class_name']}: {json.dumps([turn['actions'] for turn in transcript['turns']])}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=next((HERE.parent / "examples").rglob("*.sol")))
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="a SmolLM2, or any FILE.gguf")
    parser.add_argument("--class", dest="classes", default="reentrancy", help="comma-separated")
    parser.add_argument("--home", type=Path, default=Path.home() / ".cache/sol-sentry-models")
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    report, project = static_report(arguments.file.parent, [arguments.file.name], arguments.classes.split(","))
    server, weights = install(arguments.home.resolve(), arguments.model)
    with open(arguments.home / "server.log", "w") as log, serving(server, weights, arguments.threads, log) as url:
        # A small model keeps to the form only when the server enforces it, which the json adapter asks for.
        settings = {"SOL_SENTRY_MODEL": weights.stem, "SOL_SENTRY_BASE_URL": url, "SOL_SENTRY_ADAPTER": "json"}
        model = load_model(settings, None, False, print)
        for mode in ("triage", "explore"):
            options = Options(explore=mode == "explore", limits=Limits(seconds=240), max_tokens=400)
            show(mode, review(report, project, model, options))


if __name__ == "__main__":
    main()
