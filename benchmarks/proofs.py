"""How many high alerts the generators prove, with no model, in a folder of contracts that stand alone.

python benchmarks/proofs.py FOLDER [--solc PATH]
"""

import argparse
import statistics
from collections import Counter

from sentry.findings import Severity, Tier
from sentry.proof.generators import GENERATORS
from sentry.proof.prover import Prover
from sentry.proof.toolchain import find_toolchain
from sentry.rules.engine.detect import detect
from sentry.workspace.disk import Disk

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder")
parser.add_argument("--solc", action="append", default=[])
parser.add_argument("--severity", type=Severity, default=Severity.HIGH)
args = parser.parse_args()

tools, disk = find_toolchain(args.solc), Disk(args.folder)
tried, proven, seconds = Counter(), Counter(), []
for path in sorted(path for path in disk.files if path.endswith(".sol")):
    prover = Prover(tools, disk, [path])
    for finding in detect(disk, [path], [path], GENERATORS).findings:
        if finding.tier is Tier.ALERT and finding.severity is args.severity and not finding.rejected:
            proof = prover.prove(finding)
            tried[finding.rule] += 1
            proven[finding.rule] += proof.proven
            seconds += [proof.seconds] * proof.proven
            print(f"{proof.status} {path}:{finding.location.line} {finding.rule}: {proof.reason}", flush=True)

print(f"\nsandbox: {tools.sandbox.kind}")
for rule in sorted(tried):
    print(f"{rule}: {proven[rule]} of {tried[rule]}")
if seconds:
    share = proven.total() / tried.total()
    print(f"all: {proven.total()} of {tried.total()} ({share:.0%}); median {statistics.median(seconds):.1f} s a proof")
