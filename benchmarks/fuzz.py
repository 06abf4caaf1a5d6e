"""Audit mutated inputs for a while, and list each kind of internal error with one input that causes it.

usage: python -m benchmarks.fuzz SECONDS [FOLDER...]     the tests' fixtures, and the contracts in each FOLDER

The runs take turns: a mutated contract, a contract against its mutant, and a team's rules, mutated or not.
"""

import io
import random
import re
import sys
import tempfile
import time
import traceback
from collections import Counter
from contextlib import chdir, redirect_stderr, redirect_stdout
from itertools import count
from os import environ
from pathlib import Path

from sentry.changes.comparison import compare_versions
from sentry.changes.versions import Versions
from sentry.cli.main import main as command
from sentry.rules.catalogue import KINDS
from sentry.rules.engine.detect import detect
from sentry.rules.policy.model import Fact
from tests.engine import Memory, program
from tests.rules import rewrites

TESTS = Path(__file__).parents[1] / "tests"
COMMON = (TESTS / "rules" / "fixtures" / "common.sol").read_text()
LARGEST_BYTES = 20_000


def contract(seed, rng, inputs):
    inputs["A.sol"] = rewrites.mutated(seed, rng)
    return internal(detect(Memory(inputs), ["A.sol"], [], KINDS).problems)


def pair(seed, rng, inputs):
    versions = rng.sample([seed, rewrites.mutated(seed, rng)], 2)
    inputs["before.sol"], inputs["A.sol"] = versions
    old, new = (program({"A.sol": code, "common.sol": COMMON}) for code in versions)
    return internal(compare_versions(Versions(old, new, {"A.sol"}, ["A.sol"])).problems)


def rules(seed, rng, inputs):
    callees = re.findall(r"(?:function|modifier)\s+(\w+)", seed) or ["*"]
    variables = re.findall(r"(?:public|private|internal)\s+(\w+)\s*[;=]", seed) or ["*"]

    def value(key):
        name = rng.choice([*(variables if key in ("writes", "caller", "condition") else callees), "*", "*.*"])
        return (
            "true" if key in ("lock", "pays") or rng.random() < 0.1 else rng.choice([f'"{name}"', f'["{name}", "*"]'])
        )

    picks = rng.sample(["function", "except", "writes", "calls", "pays"], rng.randint(0, 2))
    lines = [f"where.{key} = {value(key)}" for key in picks]
    lines += [f"{rng.choice(['require', 'forbid'])}.{key} = {value(key)}" for key in rng.sample(list(Fact), 2)]
    text = '[[rule]]\nid = "law"\nmessage = "kept"\n' + "\n".join(lines)
    if rng.random() < 0.3:
        at = rng.randrange(len(text))
        text = (
            text[:at] + rng.choice(["", "[", "{a=1}", '"', "\\u0000", "1e9", "\n", "."]) + text[at + rng.randrange(9) :]
        )
    inputs |= {"A.sol": seed, "sol-sentry.toml": text}
    words = rng.choice([["audit", "--class=policy"]] * 3 + [["rules", "check"], ["rules", "suggest"], ["surface"]])
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        save(Path(folder), inputs)
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as said:
            command(words)
    return [line for line in said.getvalue().splitlines() if "internal error" in line]


def internal(problems):
    return [problem.message for problem in problems if problem.kind == "internal"]


def save(folder, inputs):
    folder.mkdir(exist_ok=True)
    for name, text in inputs.items():
        (folder / name).write_text(text)


def main(seconds: float, folders: list[Path]) -> int:
    environ["SOL_SENTRY_MODE"] = "static"
    folders = [TESTS / "rules", TESTS / "changes", *folders]
    paths = [path for folder in folders for path in sorted(folder.rglob("*.sol")) if path.is_file()]
    texts = [path.read_text(errors="replace") for path in paths if path.stat().st_size < LARGEST_BYTES]
    seeds = [code for text in texts if (code := re.sub(r"(?s)/\*.*?\*/", "", rewrites.without_comments(text)).strip())]
    kept, failures, runs = Path(tempfile.mkdtemp()), set(), Counter()
    end = time.monotonic() + seconds
    for number in count(1):
        rng, trial, inputs = random.Random(number), (contract, pair, rules)[number % 3], {"common.sol": COMMON}
        runs[trial.__name__] += 1
        try:
            errors = trial(rng.choice(seeds), rng, inputs)
        except Exception:
            errors = [traceback.format_exc(-1)]
        for error in errors:
            if (failure := re.sub(r" on \S+\(\)|comparing \S+", "", error)) not in failures:
                failures.add(failure)
                save(kept / str(number), inputs)
                print(kept / str(number), trial.__name__, error, flush=True)
        if time.monotonic() > end:
            break
    print(f"{dict(runs)} from {len(seeds)} contracts, {len(failures)} kinds of internal error")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1]), [Path(name) for name in sys.argv[2:]]))
