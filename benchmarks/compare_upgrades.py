"""Compare our verdicts on upgrades with OpenZeppelin's, on the test contracts of its repository. Needs `npm ci`.

usage: python -m benchmarks.compare_upgrades openzeppelin-upgrades/packages/core/contracts/test

Each `Name_V1...` is paired with every later `Name_V2...` of its file. Any alert of ours counts as a refusal.
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from sentry.changes.layouts.contracts import between
from sentry.changes.layouts.fields import Types
from sentry.solidity.program.project import Program
from sentry.solidity.program.symbols import Contract
from sentry.workspace.disk import Disk

FILES = ["Storage.sol", "Storage088.sol", "Storage089.sol", "StorageRenamedRetyped.sol", "RenamedRetyped.sol"]
FILES += ["RetypeFromContract.sol", "Namespaced.sol", "NamespacedLayout.sol", "NamespacedUDVT.sol", "CustomLayout.sol"]


def they_accept(sources: Mapping[str, str], pairs: Sequence[tuple[str, str, bool]]) -> list[bool]:
    """A pair holds two names such as `path:Name`, and whether renames are allowed."""
    script = Path(__file__).with_name("openzeppelin_verdicts.js")
    request = json.dumps({"sources": sources, "pairs": pairs})
    done = subprocess.run(["node", script], input=request, stdout=subprocess.PIPE, text=True, check=True)
    return list(json.loads(done.stdout))


def we_accept(old: Contract, new: Contract) -> bool:
    return all(fault.doubt for fault in between(old, new, Types()))


def _pairs(contracts: list[Contract]) -> Iterator[tuple[Contract, Contract]]:
    for old in contracts:
        if first := re.fullmatch(r"(\w*?)V1([a-z]?)", old.name):
            yield from ((old, new) for new in contracts if re.match(rf"{first[1]}V2{first[2]}", new.name))


def main() -> None:
    program = Program(Disk(sys.argv[1]), FILES)
    agreed = total = 0
    for file in filter(None, map(program.file, FILES)):
        source = re.sub(r"pragma solidity[^;]*;", "", file.text.data.decode())
        source = re.sub(r"(enum \w+ \{(?:[^,}]*,){255}[^,}]*),[^}]*", r"\1", source)  # today's limit is 256 members
        pairs = list(_pairs(file.contracts))
        names = [(f"{file.path}:{old.name}", f"{file.path}:{new.name}", True) for old, new in pairs]
        for (old, new), theirs in zip(pairs, they_accept({file.path: source}, names) if pairs else [], strict=True):
            total += 1
            if we_accept(old, new) == theirs:
                agreed += 1
            else:
                print(f"only {'we' if theirs else 'they'} refuse {file.path}: {old.name} to {new.name}")
    print(f"{agreed} of {total} agree")


if __name__ == "__main__":
    main()
