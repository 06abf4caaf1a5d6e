"""A contract gets the same alerts with a real package and with its model. Needs `npm ci`."""

import re
from pathlib import Path

import pytest

from sentry.engine.detect import detect
from sentry.program.known import KNOWN_PREFIX
from sentry.program.project import Program
from tests.engine import RULES, Memory

ROOT = Path(__file__).parents[2]
USERS = sorted((Path(__file__).parent / "users").glob("*.sol"))


class Installed(Memory):
    def read(self, path):
        return (ROOT / path).read_bytes() if path.startswith("node_modules/") else super().read(path)

    def is_file(self, path):
        return (ROOT / path).is_file() if path.startswith("node_modules/") else super().is_file(path)


@pytest.mark.parametrize("sources", [Memory, Installed], ids=["model", "real"])
@pytest.mark.parametrize("user", USERS, ids=lambda user: user.stem)
def test_alerts_are_the_marked_ones(user, sources):
    code = user.read_text()
    files = sources({"A.sol": code})
    program = Program(files, ["A.sol"])
    file = program.file("A.sol")
    modelled = {program.imported(file, each.path).path.startswith(KNOWN_PREFIX) for each in file.unit.imports}
    assert modelled == {sources is Memory}
    marked = {
        (number, rule) for number, line in enumerate(code.splitlines(), 1) for rule in re.findall(r"alert: (\S+)", line)
    }
    result = detect(files, ["A.sol"], ["A.sol"], RULES)
    assert result.problems == []
    assert {(f.location.line, f.rule) for f in result.findings if f.tier == "alert" and not f.rejected} == marked
