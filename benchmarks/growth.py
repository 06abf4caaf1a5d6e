"""How CPU time and memory grow with ten times the code. Each audit is a new process with an empty cache.

usage: python -m benchmarks.growth [--fixtures]

With --fixtures, each of the rules' fixtures is also made ten times longer and ten times wider, and the worst are shown.
Between them they set every rule to work, which the made-up shapes do not. That takes half an hour.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tests import shapes
from tests.support.lengthened import lengthened, widened

Maker = Callable[[int], dict[str, str]]
SIZES = {
    "protocol": 300,
    "one_file": 300,
    "withdrawals": 200,
    "one_function": 200,
    "deposits": 150,
    "inheritance": 150,
    "call_chain": 200,
}


def cost(files: dict[str, str]) -> tuple[float, float]:
    """Seconds, workers included, and the megabytes of the largest process."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as cache:
        for path, code in files.items():
            Path(folder, path).write_text(code)
        command = [sys.executable, "-m", "sentry", "audit", "--mode", "static"]
        env = os.environ | {"XDG_CACHE_HOME": cache, "PYTHONDONTWRITEBYTECODE": ""}
        with subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit("the audit failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def grown(name: str, make: Maker, size: int, runs: int) -> tuple[float, str]:
    rounds = [[cost(make(size)), cost(make(10 * size))] for _ in range(runs)]
    (seconds, memory), (more_seconds, more_memory) = (min(each) for each in zip(*rounds, strict=True))
    line = f"{name:44}{size:5}: {seconds:5.2f} s {memory:4.0f} MB; tenfold: {more_seconds:5.2f} s {more_memory:4.0f} MB"
    return more_seconds / seconds, f"{line}; time {more_seconds / seconds:.1f}, memory {more_memory / memory:.1f}"


def shaped(shape: str, size: int) -> dict[str, str]:
    return {"A.sol": getattr(shapes, shape)(size)}


def main() -> None:
    for shape, size in SIZES.items():
        print(grown(shape, partial(shaped, shape), size, 2)[1], flush=True)
    print(grown("files", lambda count: {f"A{n}.sol": shapes.protocol(10) for n in range(count)}, 100, 2)[1])
    for makers, size in ((lengthened(), 80), (widened(), 300)) if "--fixtures" in sys.argv else ():
        worst = sorted(grown(name, make, size, 1) for name, make in makers.items())[-5:]
        print(*(line for _, line in worst), sep="\n")


if __name__ == "__main__":
    main()
