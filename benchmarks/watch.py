"""Time a save in `sol-sentry watch` against a full audit of the same 100,000-line repository, and follow its memory.

usage: python -m benchmarks.watch [FOLDER] [--saves N] [--files N]

FOLDER holds the contracts; the default is the libraries in node_modules. A fixed seed picks each save's file and its
edit: a statement added or removed, a comment that moves every line, or a new function. A save is timed from the write
to the report's arrival. Reading memory needs Linux.
"""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from threading import Thread

from benchmarks.pull_request import IDENTITY, contracts, seconds
from tests.support import edits
from tests.support.project import Project

COMMAND = [sys.executable, "-m", "sentry"]
TARGET = 0.1
PAUSE = 0.2  # seconds between a result and the next save


def megabytes(process):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024


def follow(project, saves, edited):
    """The edit and the seconds of each save, the files that it audited, and the memory once it is over."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "watch", "--format=json"], cwd=project.folder, **pipes) as process:
        try:
            audited, pick = json.loads(process.stdout.readline())["files"], random.Random(0)
            audited = random.Random(0).sample(audited, edited) if edited else audited
            next(line for line in process.stderr if line.startswith(b"Watching"))
            Thread(target=process.stderr.read, daemon=True).start()
            for _ in range(saves):
                file, edit = project.folder / pick.choice(audited), pick.choice(edits.ALL)
                data = edit(file.read_bytes(), pick)
                started = time.perf_counter()
                file.write_bytes(data)
                line = process.stdout.readline()
                taken = time.perf_counter() - started
                time.sleep(PAUSE)
                yield edit, taken, len(json.loads(line)["files"]), megabytes(process)
        finally:
            process.kill()


def ninth(values):
    return sorted(values)[len(values) * 9 // 10]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--saves", type=int, default=200)
    parser.add_argument("--files", type=int, help="edit only this many files, as in one sitting")
    arguments = parser.parse_args()
    files, lines = contracts(arguments.folder)
    os.environ.update(IDENTITY)
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder))
        project.git("init", "--quiet")
        project.commit(files)
        audit = [*COMMAND, "audit", "--mode=static"]
        full = min(seconds(lambda: subprocess.run(audit, cwd=folder, capture_output=True)) for _ in range(2))
        kinds, times, reach, memory = zip(*follow(project, arguments.saves, arguments.files), strict=True)
    print(f"{len(files):,} files, {lines:,} lines; a full audit takes {full:.2f} s")
    for name, pick in (
        ("median", statistics.median),
        ("mean", statistics.mean),
        ("9th decile", ninth),
        ("slowest", max),
    ):
        print(f"{name:10} save {pick(times):.3f} s, {pick(times) / full:.3f} of it; {pick(reach):.0f} files audited")
    for edit in edits.ALL:
        own = [each for kind, each in zip(kinds, times, strict=True) if kind is edit] or [0]
        print(f"  {edit.__name__:15} median {statistics.median(own):.3f} s, slowest {max(own):.3f} s")
    print(f"{sum(each <= TARGET * full for each in times)} of {len(times)} saves are within {TARGET} of a full audit")
    marks = [0, *(len(memory) * quarter // 4 - 1 for quarter in range(1, 5))]
    print("memory:", ", ".join(f"{memory[at]:.0f} MB after {at + 1}" for at in marks))


if __name__ == "__main__":
    main()
