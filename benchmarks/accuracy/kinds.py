#!/usr/bin/env python3
"""Count each kind's true and false results on every labelled set, and its results on live protocols.

usage: kinds.py SETS CLONES SAVED [--fixes FILE] [--list RULE] -- COMMAND ...

SETS holds the sets that prepare.py and incidents.py lay out, and CLONES the repositories of protocols.txt.
COMMAND prints SARIF with leads for the paths that are added to it. Each audit is kept in SAVED and not run again.

A result is true when it lies in a labelled function and its class is in the label's family. In fixes.jsonl it is
true when it lies in the faulty function and is gone after the fix. `found` counts the labels that a kind's alerts find,
and `alone` those that no other kind's do. `judged` counts the verdicts in verdicts.jsonl and verdicts/noise-*.jsonl.
"""

import argparse
import json
import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from changes import checkout, git
from score import family_of, read_labels, site_at
from solidity_text import function_starts

HERE = Path(__file__).parent


class Result(NamedTuple):
    rule: str
    tier: str
    file: str
    line: int
    function: str
    message: str


class Outcome(NamedTuple):
    set: str
    project: str
    result: Result
    verdict: str  # true, false or live
    labels: Sequence[Hashable] = ()  # those that it finds


def function_at(file: Path, line: int) -> str:
    source = file.read_bytes().decode(errors="replace")
    start = max((start for start in function_starts(source) if start <= line), default=None)
    name = re.match(r"\s*(?:function\s+|modifier\s+)?(\w+)", source.split("\n")[start - 1]) if start else None
    return name[1] if name else ""


def audit(command: list[str], saved: Path, root: Path, paths: list[str], commit: str | None = None) -> list[Result]:
    if not saved.exists():
        if commit:
            git(root, "checkout", "-qf", commit)
        present = [path for path in paths if (root / path).exists()]
        results = []
        if present:
            done = subprocess.run([*command, *present], cwd=root, capture_output=True, text=True, check=False)
            if not done.stdout.startswith("{"):
                sys.exit(f"{saved}: exit {done.returncode}\n{done.stderr[-2000:]}")
            results = json.loads(done.stdout)["runs"][0]["results"]
        rows = []
        for result in results:
            place = result["locations"][0]["physicalLocation"]
            file, line = unquote(place["artifactLocation"]["uri"]), place["region"]["startLine"]
            if file.endswith(".sol") and not result.get("suppressions"):
                tier = "alert" if result["rank"] >= 50 else "lead"
                function = function_at(root / file, line)
                rows.append(Result(result["ruleId"], tier, file, line, function, result["message"]["text"]))
        saved.parent.mkdir(parents=True, exist_ok=True)
        saved.write_text(json.dumps(rows, indent=0))
    return [Result(*row) for row in json.loads(saved.read_text())]


def labelled_set(command: list[str], saved: Path, root: Path) -> Iterator[Outcome]:
    labelled = defaultdict(list)
    for label in read_labels(root, None):
        for site in label.sites:
            labelled[site].append(label)
    files = sorted({site.file.relative_to(root).parts for site in labelled})
    for project, group in groupby(files, lambda parts: parts[0]):
        paths = ["/".join(parts[1:]) for parts in group]
        for result in audit(command, saved / root.name / f"{project}.json", root / project, paths):
            site = site_at(root / project / result.file, result.line, family_of(*result.rule.split("/")))
            yield Outcome(root.name, project, result, "true" if site in labelled else "false", labelled.get(site, ()))


def fixes(command: list[str], saved: Path, clones: Path, listing: Path) -> Iterator[Outcome]:
    """Results outside the faulty functions are left out: the same files count as live code."""
    rows = sorted(map(json.loads, listing.read_text().splitlines()), key=lambda fix: fix["repo"])
    for name, group in groupby(rows, lambda fix: fix["repo"]):
        with checkout(name, clones) as root:
            for fix in group:
                commit, faulty = fix["fix"], {(site["file"], site["function"]) for site in fix["sites"]}
                run = partial(audit, command, root=root, paths=sorted({file for file, _ in faulty}))
                before = run(saved / "fixes" / f"{commit}-before.json", commit=f"{commit}^")
                if suspects := [result for result in before if (result.file, result.function) in faulty]:
                    after = run(saved / "fixes" / f"{commit}-after.json", commit=commit)
                    left = {(result.rule, result.function) for result in after}
                    for result in suspects:
                        verdict = ("false", ()) if (result.rule, result.function) in left else ("true", [commit])
                        yield Outcome("fixes", f"{name}@{commit[:10]}", result, *verdict)


def protocols(command: list[str], saved: Path, clones: Path) -> Iterator[Outcome]:
    for name, commit, source in map(str.split, (HERE / "protocols.txt").read_text().splitlines()):
        with checkout(name, clones) as root:
            for result in audit(
                command, saved / "protocols" / f"{name.replace('/', '+')}.json", root, [source], commit
            ):
                yield Outcome("protocols", name, result, "live")


def show(outcomes: list[Outcome]) -> None:
    rows: defaultdict[str, Counter[str]] = defaultdict(Counter)
    finders = defaultdict(set)
    for each in outcomes:
        for row in (each.result.rule, "~all"):
            rows[row][f"{each.result.tier} {each.verdict}"] += 1
        for label in each.labels if each.result.tier == "alert" else ():
            finders[label].add(each.result.rule)
    for rules in finders.values():
        for row in (*rules, "~all"):
            rows[row].update(found=1, alone=len(rules) == 1)
    for file in (HERE / "verdicts.jsonl", *HERE.glob("verdicts/noise-*.jsonl")):
        for verdict in map(json.loads, file.read_text().splitlines()):
            if verdict["rule"] in rows:
                rows[verdict["rule"]][f"judged {verdict.get('true', verdict.get('true_as_stated'))}".lower()] += 1
    columns = [f"{tier} {verdict}" for tier in ("alert", "lead") for verdict in ("true", "false", "live")]
    columns += ["found", "alone", "judged true", "judged false"]
    print(" " * 46, *columns, sep="  ")
    for rule, counts in sorted(rows.items()):
        print(f"{rule.lstrip('~'):46}", *(f"{counts[column]:>{len(column)}}" for column in columns), sep="  ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("sets", "clones", "saved"):
        parser.add_argument(name, type=lambda name: Path(name).resolve())
    parser.add_argument("--fixes", type=Path, default=HERE / "fixes.jsonl")
    parser.add_argument("--list", metavar="RULE", help="print the results of the rules whose id has this in it")
    split = sys.argv.index("--") if "--" in sys.argv else parser.error("give the scanner's command after --")
    args, command = parser.parse_args(sys.argv[1:split]), sys.argv[split + 1 :]
    outcomes = [*protocols(command, args.saved, args.clones), *fixes(command, args.saved, args.clones, args.fixes)]
    for labels in sorted(args.sets.glob("*/labels.jsonl")):
        outcomes += labelled_set(command, args.saved, labels.parent)
    if args.list is None:
        show(outcomes)
    for name, project, result, verdict, _ in outcomes:
        if args.list is not None and args.list in result.rule:
            print(verdict, result.tier, result.rule, f"{name}/{project}/{result.file}:{result.line}", result.message)


if __name__ == "__main__":
    main()
