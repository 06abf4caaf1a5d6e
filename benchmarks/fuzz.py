"""Audit mutated contracts for a while, and list each kind of internal error with one input that causes it.

usage: python -m benchmarks.fuzz SECONDS [FOLDER...]     the tests' fixtures, and the contracts in each FOLDER
"""

import random
import re
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

from sentry.engine.detect import detect
from sentry.rules.catalogue import KINDS
from tests.engine import Memory
from tests.rules import rewrites

TESTS = Path(__file__).parents[1] / "tests" / "rules"
LARGEST_BYTES = 20_000


def main(seconds: float, folders: list[Path]) -> int:
    paths = [path for folder in (TESTS, *folders) for path in sorted(folder.rglob("*.sol")) if path.is_file()]
    texts = [path.read_text(errors="replace") for path in paths if path.stat().st_size < LARGEST_BYTES]
    seeds = [code for text in texts if (code := re.sub(r"(?s)/\*.*?\*/", "", rewrites.without_comments(text)).strip())]
    common = (TESTS / "fixtures" / "common.sol").read_text()
    kept, failures = Path(tempfile.mkdtemp()), set()
    end = time.monotonic() + seconds
    for runs in count(1):
        rng = random.Random(runs)
        code = rewrites.mutated(rng.choice(seeds), rng)
        for problem in detect(Memory({"A.sol": code, "common.sol": common}), ["A.sol"], [], KINDS).problems:
            failure = re.sub(r" on \S+\(\)", "", problem.message)
            if problem.kind == "internal" and failure not in failures:
                failures.add(failure)
                (kept / f"{runs}.sol").write_text(code)
                print(kept / f"{runs}.sol", problem.message, flush=True)
        if time.monotonic() > end:
            break
    print(f"{runs} mutants of {len(seeds)} contracts, {len(failures)} kinds of internal error")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1]), [Path(name) for name in sys.argv[2:]]))
