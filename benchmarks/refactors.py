"""Make harmless refactors of live protocols, audit each as a change, and list those that raise an alert.

usage: python -m benchmarks.refactors CHECKOUT... [--count N] [--seed N]

Every second refactor is of a function that has an alert. `tokens = "any"` makes more of those.
"""

import argparse
import random
from collections import Counter
from itertools import cycle, islice
from pathlib import Path

from sentry.audit import Request, audit, choose
from sentry.settings import Settings
from sentry.support.git import Git
from sentry.support.terminal import silent
from sentry.workspace.base import base_at
from sentry.workspace.disk import Disk
from tests.support import refactors

SETTINGS = Settings(ignore=("secrets",), tokens="any")


def request_for(root):
    disk = Disk(str(root), Git(str(root)))
    return Request(disk, disk, [""], SETTINGS, silent)


def new_alerts(root, files):
    kept = {path: (root / path).read_bytes() for path in files}
    try:
        for path, code in files.items():
            (root / path).write_text(code)
        request = request_for(root)
        base = base_at(Git(str(root)), "HEAD", "HEAD", request.disk, request.disk)
        return audit(request._replace(base=base, find_fixed=False)).new_alerts
    finally:
        for path, data in kept.items():
            (root / path).write_bytes(data)


def drawn(root, pick):
    """Without end: a refactor, its target, its files, and whether the function has an alert."""
    request = request_for(root)
    files = {path: (root / path).read_text(errors="replace") for path in request.disk.files if path.endswith(".sol")}
    faulty = sorted({(alert.path, alert.finding.subject.function) for alert in audit(request).alerts})
    own = sorted(choose(request).project)
    for wants_alert in cycle((True, False)):
        while True:
            path, name = pick.choice(faulty) if wants_alert and faulty else (pick.choice(own), None)
            targets = [each for each in refactors.targets(files, path) if name in (None, each.function.name)]
            refactor = pick.choice(refactors.ALL)
            if targets and (changed := refactor(target := pick.choice(targets), pick)):
                yield refactor, target, changed, name is not None
                break


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", nargs="+", type=Path)
    parser.add_argument("--count", type=int, default=42, help="for each checkout")
    parser.add_argument("--seed", type=int, default=0)
    args, totals = parser.parse_args(), Counter()
    for root in args.checkouts:
        draws = drawn(root.resolve(), random.Random(f"{args.seed} {root.name}"))
        for refactor, target, files, has_alert in islice(draws, args.count):
            alerts = new_alerts(root.resolve(), files)
            totals.update(refactors=1, in_code_with_alerts=has_alert, with_a_new_alert=bool(alerts))
            for alert in alerts[:2]:
                place = f"{root.name}/{target.path} {target.function.name}"
                print(refactor.__name__, place, alert.finding.rule, alert.finding.message, flush=True)
    print(*(f"{name} {count}" for name, count in totals.items()), sep=", ")


if __name__ == "__main__":
    main()
