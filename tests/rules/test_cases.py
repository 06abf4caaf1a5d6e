"""Complaints about other analysers. `// alert: class` asks for an alert in a function; `// quiet:` forbids one."""

import re
from pathlib import Path

import pytest

from tests.engine import findings

CASES = sorted((Path(__file__).parent / "cases").rglob("*.sol"))
MARK = re.compile(r"// (alert|quiet): (\w+)")
CALLER_CHECKS = {"access_control", "tx_origin", "selfdestruct", "delegatecall"}


def family(class_name):
    return "access_control" if class_name in CALLER_CHECKS else class_name


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_every_mark_holds(case):
    text = case.read_text()
    found = findings(re.sub(r"//.*", "", text))
    alerted = {(family(f.class_name), f.subject.location.line) for f in found if f.tier == "alert" and not f.rejected}
    wanted = {
        (family(class_name), number): mark == "alert"
        for number, line in enumerate(text.splitlines(), 1)
        for mark, class_name in MARK.findall(line)
    }
    assert wanted
    assert [site for site, expected in wanted.items() if (site in alerted) != expected] == []
