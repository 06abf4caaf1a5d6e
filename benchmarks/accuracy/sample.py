#!/usr/bin/env python3
"""Draw a seeded sample of the alerts that no label covers, and total the verdicts in verdicts.jsonl on it.

usage: sample.py SETS/contests

An alert of the sample that has no verdict yet is printed as a line to fill in. The verdicts are model-labelled.
"""

import json
import random
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote

from score import family_of, read_labels, site_at

SIZE = 100
SEED = 2
VERDICTS = Path(__file__).with_name("verdicts.jsonl")
IDENTITY = ("project", "file", "function", "rule")


def unlabelled(root: Path) -> list[dict[str, str]]:
    labelled = {site for label in read_labels(root, None) for site in label.sites}
    projects = defaultdict(set)
    for site in labelled:
        project, *inside = site.file.relative_to(root).parts
        projects[project].add("/".join(inside))
    found = []
    for project, files in sorted(projects.items()):
        command = ["sol-sentry", "audit", *sorted(files), "--mode", "static", "--format", "sarif", "--fail-on", "never"]
        report = subprocess.run(command, cwd=root / project, capture_output=True, check=True).stdout
        for result in json.loads(report)["runs"][0]["results"]:
            place, rule = result["locations"][0]["physicalLocation"], result["ruleId"]
            file, line = unquote(place["artifactLocation"]["uri"]), place["region"]["startLine"]
            site = site_at(root / project / file, line, family_of(*rule.split("/")))
            if not result.get("suppressions") and site not in labelled:
                function = f"{result['message']['text'].partition('(')[0]}:{site.function_line}"
                severity = {"error": "high", "warning": "medium", "note": "low"}[result["level"]]
                found.append(
                    {"project": project, "file": file, "function": function, "rule": rule, "severity": severity}
                )
    return found


def share(rows: list[dict[str, object]]) -> str:
    return f"{sum(row['true'] is True for row in rows)} of {len(rows)}"


def main(root: Path) -> None:
    alerts = unlabelled(root)
    # Each alert draws its own lot, so a change to one rule leaves the rest of the sample as it was.
    sample = sorted(alerts, key=lambda alert: random.Random(f"{SEED}{[alert[key] for key in IDENTITY]}").random())[
        :SIZE
    ]
    known = {tuple(row[key] for key in IDENTITY): row for row in map(json.loads, VERDICTS.read_text().splitlines())}
    judged = []
    for alert in sample:
        if verdict := known.get(tuple(alert[key] for key in IDENTITY)):
            judged.append({**verdict, **alert})
        else:
            print(json.dumps({**alert, "true": None, "why": ""}))
    for rule in sorted({row["rule"] for row in judged}):
        print(f"{rule:50}", share([row for row in judged if row["rule"] == rule]))
    print(f"{len(alerts)} unlabelled alerts; true as stated and worth a minute: {share(judged)}")
    print("of those marked high:", share([row for row in judged if row["severity"] == "high"]))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
