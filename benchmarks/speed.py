"""Time the hook, a large audit and growth with size, as ratios within one run. Each run is a new process, no cache.

usage: python -m benchmarks.speed LIBRARIES [--runs N] [--peer NAME COMMAND]... [--hook-peer NAME COMMAND]...

LIBRARIES is the set that accuracy/prepare.py lays out. In a peer's COMMAND, {files} stands for the contracts. A
--hook-peer is timed on the one contract only, which suits a tool that must compile.
"""

import argparse
import os
import random
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tests import shapes
from tests.support import edits
from tests.support.lengthened import lengthened

HOOK = ("audit", "--staged", "--mode", "static", "--force-exclude")  # as in .pre-commit-hooks.yaml
CHECKOUT = Path(__file__).parents[1]
AUDIT = [str(Path(sys.executable).with_name("sol-sentry")), "audit", "--mode", "static"]
BARE_IMPORT = [sys.executable, "-c", "import tree_sitter, tree_sitter_solidity"]
BARE_PARSE = """
import pathlib, time, tree_sitter, tree_sitter_solidity
parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_solidity.language()))
texts = [path.read_bytes() for path in pathlib.Path().rglob("*.sol")]
start = time.perf_counter()
for text in texts:
    parser.parse(text)
print(time.perf_counter() - start)
"""
GROWTH = {
    "one_file": 200,
    "one_function": 200,
    "deposits": 150,
    "withdrawals": 200,
    "inheritance": 150,
    "call_chain": 200,
}

REPEATS = 80  # ten times this keeps every fixture within the limits on one function


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process


def cost(command: list[str], folder: Path, *, peer: bool = False) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    # Slither exits with 255 when it has findings.
    if os.waitstatus_to_exitcode(status) not in ((0, 1, 255) if peer else (0, 1)):
        sys.exit(f"{shlex.join(command[:6])} failed in {folder}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def best(measures: list[Callable[[], Cost]], runs: int) -> list[Cost]:
    """They take turns, so that a busy spell slows all alike. Other work on the machine only ever adds time."""
    rounds = [[measure() for measure in measures] for _ in range(runs)]
    return [min(costs) for costs in zip(*rounds, strict=True)]


def show(name: str, measured: Cost, note: str = "") -> None:
    print(f"  {name:34}{measured.seconds:8.3f} s {measured.megabytes:6.0f} MB  {note}", flush=True)


def of_peers(peers: list[list[str]], files: list[str], folder: Path) -> list[Callable[[], Cost]]:
    commands = [
        [word for part in shlex.split(template) for word in (files if part == "{files}" else [part])]
        for _, template in peers
    ]
    return [partial(cost, command, folder, peer=True) for command in commands]


def compare(peers: list[list[str]], costs: list[Cost], ours: Cost) -> None:
    for (name, _), theirs in zip(peers, costs, strict=True):
        show(name, theirs, f"{theirs.seconds / ours.seconds:.1f} times ours")


def hook(folder: Path, peers: list[list[str]], runs: int) -> None:
    """OpenZeppelin's ERC4626, as a project's own contract with one more statement staged, and its imports installed."""
    packages = CHECKOUT / "node_modules"
    shutil.copytree(packages / "@openzeppelin/contracts", folder / "node_modules/@openzeppelin/contracts")
    home = "@openzeppelin/contracts/token/ERC20/extensions"
    code = (packages / home / "ERC4626.sol").read_text()
    code = re.sub(r'"(\.[^"]+)"', lambda found: f'"{os.path.normpath(f"{home}/{found[1]}")}"', code)
    edited = edits.add_statement(code.encode(), random.Random(0)).decode()
    (folder / "src").mkdir()
    (folder / ".gitignore").write_text("node_modules\n")
    git = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
    for text, steps in ((code, ["init -q", "add .", "commit -qm base"]), (edited, ["add ."])):
        (folder / "src/Vault.sol").write_text(text)
        for step in steps:
            subprocess.run([*git, *step.split()], cwd=folder, check=True)
    print(f"one contract of {len(code.splitlines())} lines, as the hook runs it")
    os.environ["PRE_COMMIT"] = "1"  # as pre-commit sets it
    commands = BARE_IMPORT, [AUDIT[0], *HOOK, "src/Vault.sol"]
    measures = [*(partial(cost, command, folder) for command in commands), *of_peers(peers, ["src/Vault.sol"], folder)]
    bare, ours, *theirs = best(measures, 4 * runs)
    show("importing tree-sitter", bare)
    show("sol-sentry", ours)
    compare(peers, theirs, ours)


def libraries(folder: Path, peers: list[list[str]], runs: int) -> None:
    files = sorted(str(path.relative_to(folder)) for path in folder.rglob("*.sol"))
    print(f"the libraries set, {len(files)} files")
    parse = [sys.executable, "-W", "ignore", "-c", BARE_PARSE]
    measures = [
        lambda: Cost(float(subprocess.check_output(parse, cwd=folder)), 0),
        partial(cost, [*AUDIT, *files], folder),
        *of_peers(peers, files, folder),
    ]
    bare, ours, *theirs = best(measures, runs)
    print(f"  {'parsing alone, one core':34}{bare.seconds:8.3f} s")
    show("sol-sentry", ours, f"{ours.seconds / bare.seconds:.1f} times parsing")
    compare(peers, theirs, ours)


def growth(folder: Path, runs: int) -> None:
    print("ten times the size; target 12 times the time and memory")
    sets = {shape: [{"A.sol": getattr(shapes, shape)(size * n)} for n in (1, 10)] for shape, size in GROWTH.items()}
    sets["files"] = [{f"A{n}.sol": shapes.one_file(20) for n in range(count)} for count in (100, 1000)]
    for name, sizes in sets.items():
        show_growth(name, *grown(folder, sizes, runs))


def growth_of_fixtures(folder: Path, runs: int) -> None:
    """Between them the fixtures set every rule to work, which the made-up shapes do not."""
    makers = lengthened()

    def measured(name: str, runs: int) -> list[Cost]:
        # Made one at a time, since a child's peak memory starts from this process's.
        return grown(folder, [makers[name](REPEATS), makers[name](10 * REPEATS)], runs)

    print(f"each of {len(makers)} fixture functions, repeated {REPEATS} and {10 * REPEATS} times; the worst")
    once = {name: measured(name, 1) for name in makers}
    by_time = sorted(once, key=lambda name: once[name][1].seconds / once[name][0].seconds)
    by_memory = max(once, key=lambda name: once[name][1].megabytes / once[name][0].megabytes)
    for name in dict.fromkeys([*by_time[-5:], by_memory]):
        show_growth(name.partition(":")[2], *measured(name, runs))


def grown(folder: Path, sizes: list[dict[str, str]], runs: int) -> list[Cost]:
    measures = []
    for files in sizes:
        project = Path(tempfile.mkdtemp(dir=folder))
        for path, code in files.items():
            (project / path).write_text(code)
        measures.append(partial(cost, AUDIT, project))
    return best(measures, runs)


def show_growth(name: str, small: Cost, large: Cost) -> None:
    show(name, large, f"time {large.seconds / small.seconds:.1f}, memory {large.megabytes / small.megabytes:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("libraries", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--peer", nargs=2, action="append", default=[])
    parser.add_argument("--hook-peer", nargs=2, action="append", default=[])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        hook(Path(first), args.peer + args.hook_peer, args.runs)
        libraries(args.libraries, args.peer, args.runs)
        growth(Path(second), args.runs)
        growth_of_fixtures(Path(second), args.runs)


if __name__ == "__main__":
    main()
