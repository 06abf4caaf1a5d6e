"""Time the Action on a 20-file pull request against one full static audit of the same 100,000-line repository.

usage: python -m benchmarks.pull_request [FOLDER] [--runs N]

FOLDER holds the contracts; the default is the libraries in node_modules. The Action runs as a process against the
tests' loopback GitHub, from a depth-1 checkout: it fetches the base, audits, uploads and comments. Two pull requests
are timed: 20 files picked with a fixed seed, and the 20 files that most others depend on. Half of the files gain a
statement, and half a function.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path
from unittest.mock import patch

from sentry.solidity.program.index import ProjectIndex
from sentry.workspace.disk import Disk
from tests.support import edits
from tests.support.project import CHECKOUT
from tests.support.workflow import AS_IN_THE_IMAGE, Workflow

LINES = 100_000
CHANGED_FILES = 20
TARGET = 2
PACKAGES = ("@openzeppelin/contracts", "@openzeppelin/contracts-upgradeable", "solmate/src", "solady/src")
IDENTITY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "benchmark"), ("EMAIL", "benchmark@example.invalid"))
}


def contracts(folder):
    """Whole files, until there are enough lines. Each package becomes part of the project's own source."""
    root = folder or CHECKOUT / "node_modules"
    files, lines = {}, 0
    for top in [root] if folder else [root / package for package in PACKAGES]:
        for file in sorted(top.rglob("*.sol")):
            name = file.relative_to(root).as_posix().replace("node_modules/", "")
            if file.is_file() and lines < LINES and not any(word in name.lower() for word in ("test", "mock")):
                data = files[f"src/{name}"] = file.read_bytes()
                lines += data.count(b"\n")
    return files, lines


def seconds(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def measure(workflow, files, changed, runs):
    workflow.head = None
    kinds, pick = cycle((edits.add_statement, edits.add_function)), random.Random(0)
    job = workflow.pull_request({path: next(kinds)(files[path], pick) for path in changed})

    def full():
        command = [sys.executable, "-I", "-m", "sentry", "audit", "--mode=static", "--format=sarif"]
        done = subprocess.run(command, cwd=job.workspace.folder, capture_output=True, check=False)
        assert done.returncode in (0, 1), done.stderr

    def action():
        outcome = job.run(AS_IN_THE_IMAGE)
        assert (outcome.status, outcome.outputs["new-alerts"]) == (0, "0"), outcome.log
        assert not [line for line in outcome.commands("warning") if "file=" not in line], outcome.log

    # Interleaved, so that a busy machine slows both alike.
    pairs = [(seconds(full), seconds(action)) for _ in range(runs)]
    return map(min, zip(*pairs, strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--runs", type=int, default=3, help="the fastest counts")
    args = parser.parse_args()
    files, lines = contracts(args.folder)
    print(f"{len(files)} files, {lines:,} lines, {os.cpu_count()} cores")
    ratios = []
    with tempfile.TemporaryDirectory() as scratch, patch.dict(os.environ, IDENTITY):
        workflow = Workflow(Path(scratch)).merged(files)
        # The schema check is the stand-in's own time, not the Action's.
        workflow.github.read_sarif = lambda text: json.loads(text)["runs"][0]
        index = ProjectIndex(Disk(str(workflow.origin.folder)), files)
        picks = {
            "at random": random.Random(1).sample(sorted(files), CHANGED_FILES),
            "most imported": sorted(files, key=lambda path: -len(index.importers.get(path, ())))[:CHANGED_FILES],
        }
        for name, changed in picks.items():
            full, action = measure(workflow, files, changed, args.runs)
            ratios.append(action / full)
            print(
                f"{name:14} {len(index.affected_by(changed)):4} files affected: "
                f"Action {action:.1f} s, full audit {full:.1f} s, ratio {ratios[-1]:.2f} (target {TARGET})"
            )
        workflow.github.close()
    return max(ratios) > TARGET


if __name__ == "__main__":
    sys.exit(main())
