#!/usr/bin/env python3
"""Run review mode through relay.py. See docs/benchmarks.md.

usage: review.py changes CLONES PROMPTS OUT [--count N] -- SOL-SENTRY ...
       review.py introduced CLONES PROMPTS OUT [--fixes FILE] -- SOL-SENTRY ...

`contests` takes the six Code4rena contests whose labelled files are shortest, and `changes` the protocols' newest
merged changes of at most 100 lines, one of each protocol before a second of any.

Each job saves its prompts in PROMPTS/<job> and its report as OUT/<job>.json. Answers lead to further prompts, so run
this again until none is waiting. A job is run again only when its answers have changed.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator
from hashlib import sha256
from itertools import islice, zip_longest
from pathlib import Path
from typing import NamedTuple

from changes import KEPT, NOT_SHIPPED, git

HERE = Path(__file__).resolve().parent
LARGEST_CHANGE = 100
# Under a budget a prompt that has no answer yet is sent once.
OPTIONS = ["--budget-seconds=3600", "--max-iterations=2", "--format=json"]


class Job(NamedTuple):
    name: str
    folder: Path
    words: list[str]


def small_changes(clone: Path, commit: str, source: str) -> Iterator[str]:
    """Newest first: the merged changes that edit a shipped contract, and few lines of such contracts."""
    options = "--first-parent", "-m", "-60", "--format=%x00%H", "--numstat", "--no-renames"
    for entry in git(clone, "log", *options, commit, "--", f"{source}/*.sol").split("\0")[1:]:
        sha, *rows = filter(None, entry.splitlines())
        counts = (row.split("\t") for row in rows)
        shipped = [(int(added), int(gone)) for added, gone, path in counts if not NOT_SHIPPED.search(path)]
        if any(map(all, shipped)) and sum(map(sum, shipped)) <= LARGEST_CHANGE:
            yield sha


def change(name: str, clones: Path, sha: str, out: Path) -> Job:
    job = f"{name.split('/')[0]}-{sha[:10]}"
    if not (root := out / "checkouts" / job).exists():
        git(out, "clone", "-q", "--shared", "--no-checkout", str(clone_of(name, clones)), str(root))
        git(root, "sparse-checkout", "set", "--no-cone", *KEPT)
        git(root, "checkout", "-q", sha)
    return Job(job, root, ["audit", f"--changed-since={sha}^", "--mode=review"])


def clone_of(name: str, clones: Path) -> Path:
    clone = clones / name.replace("/", "+")
    return clone / "repo" if (clone / "repo").exists() else clone


def merged(clones: Path, count: int) -> Iterator[tuple[str, str]]:
    """One of each protocol before a second of any."""
    columns = [
        [(name, sha) for sha in small_changes(clone_of(name, clones), commit, source)]
        for name, commit, source in map(str.split, (HERE / "protocols.txt").read_text().splitlines())
    ]
    return islice((each for row in zip_longest(*columns) for each in row if each), count)


def introduced(fixes: Path) -> list[tuple[str, str]]:
    rows = map(json.loads, fixes.read_text().splitlines())
    return sorted({(row["repo"], row["introduced"]) for row in rows if row["introduced"]})


def run(job: Job, command: list[str], prompts: Path, out: Path) -> None:
    answers = sha256(b"".join(file.read_bytes() for file in sorted(prompts.glob("*.answer")))).hexdigest()
    stamp = out / f"{job.name}.answers"
    if stamp.exists() and stamp.read_text() == answers:
        return
    relayed = [sys.executable, str(HERE / "relay.py"), str(prompts), "--", *command, *job.words, *OPTIONS]
    done = subprocess.run(relayed, cwd=job.folder, capture_output=True, text=True, check=False)
    if not done.stdout.startswith("{"):
        sys.exit(f"{job.name}: exit {done.returncode}\n{done.stderr[-2000:]}")
    (out / f"{job.name}.json").write_text(done.stdout)
    stamp.write_text(answers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=["changes", "introduced"])
    for name in ("source", "prompts", "out"):
        parser.add_argument(name, type=lambda given: Path(given).resolve())
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--fixes", type=Path, default=HERE / "fixes.jsonl")
    split = sys.argv.index("--") if "--" in sys.argv else parser.error("give the command after --")
    args, command = parser.parse_args(sys.argv[1:split]), sys.argv[split + 1 :]
    args.out.mkdir(parents=True, exist_ok=True)
    commits = merged(args.source, args.count) if args.job == "changes" else introduced(args.fixes)
    jobs = (change(name, args.source, sha, args.out) for name, sha in commits)
    for job in jobs:
        run(job, command, args.prompts / job.name, args.out)
    waiting = [file for file in args.prompts.glob("*/*.prompt") if not file.with_suffix(".answer").exists()]
    print(len(waiting), "prompts are waiting for an answer")


if __name__ == "__main__":
    main()
