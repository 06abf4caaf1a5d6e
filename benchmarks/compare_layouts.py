"""Compare our storage layouts with solc's, for each package in a folder. Needs `npm ci`.

usage: python -m benchmarks.compare_layouts SETS/libraries

Version pragmas are dropped, since there is one compiler. Files that it then refuses are left out, and counted.
"""

import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from sentry.solidity.program.project import Program
from sentry.solidity.program.symbols import Contract
from sentry.solidity.storage.layout import storage_of, transient_of
from sentry.solidity.storage.shapes import Field
from sentry.workspace.disk import Disk

ROOT = Path(__file__).parents[1]
Row = tuple[str, int, int, int]  # a variable or a member of one, its slot, its offset and its size


class RefusedError(Exception):
    """Its arguments are the compiler's errors."""


def compiled(sources: Mapping[str, str], folders: Sequence[str] = ()) -> dict[tuple[str, str], Any]:
    request = json.dumps({"sources": sources, "folders": folders})
    script = Path(__file__).with_name("solc_layouts.js")
    done = subprocess.run(["node", script], input=request, capture_output=True, text=True, check=True)
    output = json.loads(done.stdout)
    if errors := [error for error in output.get("errors", ()) if error["severity"] == "error"]:
        raise RefusedError(*errors)
    return {(path, name): each for path in sources for name, each in output["contracts"].get(path, {}).items()}


def theirs(output: Any) -> list[list[Row]]:
    def rows(items: list[Any], types: Any, prefix: str) -> Iterator[Row]:
        for item in items:
            name, declared = prefix + item["label"], types[item["type"]]
            yield name, int(item["slot"]), item["offset"], int(declared["numberOfBytes"])
            while inner := declared.get("base") or declared.get("value"):
                declared = types[inner]
            if name.count(".") < 3:
                yield from rows(declared.get("members", []), types, f"{name}.")

    layouts = output["storageLayout"], output["transientStorageLayout"]
    return [list(rows(layout["storage"], layout["types"], "")) for layout in layouts]


def ours(contract: Contract) -> list[list[Row]]:
    def rows(fields: list[Field], prefix: str) -> Iterator[Row]:
        for field in fields:
            name, shape = prefix + field.name, field.shape
            yield name, field.position.slot, field.position.offset, shape.size.at
            while shape.element:
                shape = shape.element
            if name.count(".") < 3:
                yield from rows(shape.fields, f"{name}.")

    return [list(rows(fields, "")) for fields in (storage_of(contract), transient_of(contract))]


def _accepted(sources: dict[str, str]) -> dict[tuple[str, str], Any]:
    """Leaves out the files with errors, and then those that import them, until the rest compiles."""
    while sources:
        try:
            return compiled(sources, [str(ROOT / "node_modules")])
        except RefusedError as refusal:
            faulty = {error.get("sourceLocation", {}).get("file") for error in refusal.args}
            if not faulty & sources.keys():
                faulty = {path for path, text in sources.items() if any(name and name in text for name in faulty)}
            if not faulty:
                raise
            sources = {path: text for path, text in sources.items() if path not in faulty}
    return {}


class _Installed(Disk):
    """A package, with the test tools' packages as its dependencies."""

    def read(self, path: str) -> bytes:
        return (ROOT / path).read_bytes() if path.startswith("node_modules/") else super().read(path)

    def is_file(self, path: str) -> bool:
        return (ROOT / path).is_file() if path.startswith("node_modules/") else super().is_file(path)


def main() -> None:
    for package in sorted(Path(sys.argv[1]).iterdir()):
        files = {str(file.relative_to(package)): file.read_text() for file in package.rglob("*.sol")}
        layouts = _accepted({path: re.sub(r"pragma solidity[^;]*;", "", text) for path, text in files.items()})
        program = Program(_Installed(str(package)), files)
        counts = Counter(files=len(files), compiled=len({path for path, _ in layouts}))
        for (path, name), layout in layouts.items():
            file = program.file(path)
            expected = theirs(layout)
            same = bool(file) and [ours(each) for each in (file.contracts if file else ()) if each.name == name] == [
                expected
            ]
            counts.update(contracts=1, with_state=any(expected), rows=sum(map(len, expected)), different=not same)
            if not same:
                print("different:", package.name, path, name)
        print(f"{package.name:36}", *(f"{key} {int(count):<5}" for key, count in counts.items()))


if __name__ == "__main__":
    main()
