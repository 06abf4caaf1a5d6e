"""Each fixture marks its own expectations, for the class that it is named after.

On a line: `// alert: kind`, `// lead: kind`, `// rejected: kind`. Every alert of the class must be marked.
On a function's header: `// fixed: kind` for the mended code and `// alike: kind` for a look-alike. Neither may have an
alert of that kind, nor a lead where the kind is usually one.
"""

import re
from functools import cache
from pathlib import Path

import pytest

from sentry.rules.catalogue import CLASSES, KINDS
from sentry.rules.skills import skill_of
from tests.engine import findings

FOLDER = Path(__file__).parent / "fixtures"
FILES = {path.name: path.read_text() for path in sorted(FOLDER.glob("*.sol"))}
MARKED = [name for name in FILES if name != "common.sol"]
MARK = re.compile(r"// (alert|lead|rejected|fixed|alike): (.+)")
TRACED = [rule for rule, kind in KINDS.items() if kind.check or kind.inspect]


def class_of(name):
    return next(each for each in CLASSES if name.startswith(each))


def marks(name):
    return {
        (found[1], f"{class_of(name)}/{kind}", number)
        for number, line in enumerate(FILES[name].splitlines(), 1)
        if (found := MARK.search(line))
        for kind in found[2].split(", ")
    }


@cache
def found_in(name):
    files = {path: re.sub(r" // .*", "", FILES[path]) for path in (name, "common.sol")}
    return findings(files, [name], [rule for rule in KINDS if rule.startswith(class_of(name) + "/")])


def reported(name):
    return {
        ("rejected" if f.rejected else f.tier.value, f.rule, site.location.line)
        for f in found_in(name)
        for site in f.sites
    }


@pytest.mark.parametrize("name", MARKED)
def test_alerts_are_exactly_the_marked_ones(name):
    assert {m for m in reported(name) if m[0] == "alert"} == {m for m in marks(name) if m[0] == "alert"}


@pytest.mark.parametrize("name", MARKED)
def test_marked_leads_and_near_misses_are_found(name):
    assert {m for m in marks(name) if m[0] in ("lead", "rejected")} - reported(name) == set()


@pytest.mark.parametrize("name", MARKED)
def test_fixed_code_and_look_alikes_are_quiet(name):
    standing = {
        (f.rule, f.subject.location.line)
        for f in found_in(name)
        if not f.rejected and (f.tier == "alert" or KINDS[f.rule].tier == "lead")
    }
    assert {(rule, line) for mark, rule, line in marks(name) if mark in ("fixed", "alike")} & standing == set()


def test_every_kind_has_a_vulnerable_a_fixed_and_a_look_alike_fixture():
    present = {(mark.replace("lead", "alert"), rule) for name in MARKED for mark, rule, _ in marks(name)}
    assert present - {(m, rule) for m in ("rejected",) for rule in KINDS} == {
        (mark, rule) for mark in ("alert", "fixed", "alike") for rule in TRACED
    }


@pytest.mark.parametrize("rule", KINDS)
def test_every_kind_has_a_section_in_its_skill(rule):
    class_name, kind = rule.split("/")
    assert f"\n## {kind}\n" in skill_of(class_name)
    assert "\n## What is not an instance\n" in skill_of(class_name)


def test_the_manual_lists_every_kind_with_its_usual_tier():
    rows = re.findall(r"(?m)^\| \[(\w+)\].*?\| (.*) \|$", (Path(__file__).parents[2] / "docs/rules.md").read_text())
    listed = {(f"{name}/{kind.strip('*')}", kind[0] == "*") for name, kinds in rows for kind in kinds.split(", ")}
    assert listed == {(rule, kind.tier == "lead") for rule, kind in KINDS.items()}
