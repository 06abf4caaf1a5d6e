"""Time a save in `sol-sentry watch` against a full audit of the same 100,000-line repository, and follow its memory.

usage: python -m benchmarks.watch [FOLDER] [--saves N] [--files N]

FOLDER holds the contracts; the default is the libraries in node_modules. Each save adds a comment to a file that a
fixed seed picks, and is timed from the write to the report's arrival. Reading memory needs Linux.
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
from tests.support.project import Project

COMMAND = [sys.executable, "-m", "sentry"]
TARGET = 0.1
PAUSE = 0.2  # seconds between a result and the next save


def megabytes(process):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024


def follow(project, saves, edited):
    """The seconds of each save, the files that it audited, and the memory after it."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "watch", "--format=json"], cwd=project.folder, **pipes) as process:
        try:
            audited, pick = json.loads(process.stdout.readline())["files"], random.Random(0).choice
            audited = random.Random(0).sample(audited, edited) if edited else audited
            next(line for line in process.stderr if line.startswith(b"Watching"))
            Thread(target=process.stderr.read, daemon=True).start()
            for number in range(saves):
                time.sleep(PAUSE)
                file, started = project.folder / pick(audited), time.perf_counter()
                with file.open("a") as stream:
                    stream.write(f"\n// Save {number}.\n")
                line = process.stdout.readline()
                yield time.perf_counter() - started, len(json.loads(line)["files"]), megabytes(process)
        finally:
            process.kill()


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
        times, reach, memory = zip(*follow(project, arguments.saves, arguments.files), strict=True)
    print(f"{len(files):,} files, {lines:,} lines; a full audit takes {full:.2f} s")
    for name, pick in (("median", statistics.median), ("mean", statistics.mean), ("slowest", max)):
        print(f"{name:8} save {pick(times):.3f} s, {pick(times) / full:.3f} of it; {pick(reach):.0f} files audited")
    print(f"{sum(each <= TARGET * full for each in times)} of {len(times)} saves are within {TARGET} of a full audit")
    marks = [0, *(len(memory) * quarter // 4 - 1 for quarter in range(1, 5))]
    print("memory:", ", ".join(f"{memory[at]:.0f} MB after {at + 1}" for at in marks))


if __name__ == "__main__":
    main()
