"""Prompt tokens per candidate, beside sc-sentry's, on the same files and the same counting server.

    uv run --with 'tokenizers<1' python -m benchmarks.prompt_tokens SETS/contests --peer VENV/bin/sc-sentry

The files are a seeded sample of those that the set has labels for. Each tool sends its own candidates.
"""

import argparse
import json
import os
import random
import re
import subprocess
import tempfile
from pathlib import Path

from tokenizers import Tokenizer

from benchmarks.static_report import static_report
from sentry.review.budget import estimate_tokens
from sentry.review.model import Model
from sentry.review.outcome import Options
from sentry.review.run import review
from tests.review.model_server import ModelServer, field, says


def sample(folder, count):
    labels = map(json.loads, (folder / "labels.jsonl").read_text().splitlines())
    files = sorted({(folder / label["project"], site["file"]) for label in labels for site in label["sites"]})
    return random.Random(0).sample(files, min(count, len(files)))


def run_ours(server, files):
    server.play(says(field([])))
    for root, path in files:
        review(*static_report(root, [path]), Model("openai", "counter", server.url), Options())
    return server.requests, sum(len(request.numbers) for request in server.requests)


def run_peer(server, files, command):
    server.play(says(field({"verdicts": []})))
    env = {"RLM_MAIN_MODEL": "openai/counter", "RLM_SUB_MODEL": "openai/counter", "RLM_BASE_URL": server.url}
    env |= {"RLM_API_KEY": "none", "RLM_ADAPTER": "chat", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    with tempfile.TemporaryDirectory() as empty:
        env |= {"HOME": empty, "PATH": os.environ["PATH"]}
        arguments = [command.absolute(), "audit", *((root / path).absolute() for root, path in files)]
        subprocess.run(arguments, env=env, cwd=empty, stdout=subprocess.DEVNULL)
    # A retry would repeat a prompt, and is not to count against it.
    requests = list({request.text: request for request in server.requests}.values())
    return requests, sum(
        len(re.findall(r"(?m)^#\d+ ", request.body["messages"][-1]["content"])) for request in requests
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peer", type=Path, required=True)
    parser.add_argument("--files", type=int, default=30)
    parser.add_argument("--tokenizer", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    arguments = parser.parse_args()
    tokenizer, files = Tokenizer.from_pretrained(arguments.tokenizer), sample(arguments.folder, arguments.files)
    with ModelServer() as server:
        runs = {"sol-sentry": run_ours(server, files), "sc-sentry": run_peer(server, files, arguments.peer)}
    print("| | calls | candidates | prompt tokens | per candidate | per file |\n|---|---|---|---|---|---|")
    for name, (requests, candidates) in runs.items():
        tokens = sum(len(tokenizer.encode(request.text)) for request in requests)
        shares = f"{tokens / candidates:,.0f} | {tokens / len(files):,.0f}"
        print(f"| {name} | {len(requests)} | {candidates} | {tokens:,} | {shares} |")
    ratios = [estimate_tokens(each.text) / len(tokenizer.encode(each.text)) for each in runs["sol-sentry"][0]]
    print(f"\nThe budget's estimate is {min(ratios):.2f} to {max(ratios):.2f} times the count.")


if __name__ == "__main__":
    main()
