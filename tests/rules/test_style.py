"""Rules read as questions: no bit masks, a docstring on each check, and a documented reason for each lead."""

import ast
import re
from pathlib import Path

import pytest

from sentry.changes.layouts.faults import LEAD_REASONS
from sentry.rules.catalogue import KINDS
from tests.engine import findings

ROOT = Path(__file__).parents[2]
RULES = {
    str(path.relative_to(ROOT)): ast.parse(path.read_text()) for path in sorted((ROOT / "sentry/rules").rglob("*.py"))
}
MASKS = {"bit", "deps", "origins", "past", "dominators", "span", "action_bits", "bits", "masks_by", "depended_on"}


@pytest.mark.parametrize("name", RULES)
def test_a_rule_touches_no_bit_mask(name):
    nodes = list(ast.walk(RULES[name]))
    used = {node.attr for node in nodes if isinstance(node, ast.Attribute)} - {"bits"}  # a type's width
    used |= {node.id for node in nodes if isinstance(node, ast.Name)}
    assert used & MASKS == set()
    assert not any(isinstance(node, ast.BitAnd | ast.Invert) for node in nodes)


def test_every_check_says_what_it_finds():
    assert [
        rule for rule, kind in KINDS.items() for check in (kind.check, kind.inspect) if check and not check.__doc__
    ] == []


def test_the_reasons_for_leads_are_the_documented_ones():
    given = set()
    for call in (node for tree in RULES.values() for node in ast.walk(tree) if isinstance(node, ast.Call)):
        for keyword in call.keywords:
            if getattr(call.func, "id", "") == "doubt":
                given.add(keyword.arg)
            elif keyword.arg == "lead" and isinstance(keyword.value, ast.Constant):
                given.add(keyword.value.value)
    table = (ROOT / "docs/rules.md").read_text().partition("| reason |")[2].partition("\n\n")[0]
    assert given - {None} | {*LEAD_REASONS.values()} == set(re.findall(r"(?m)^\| `(\w+)`", table))


def test_a_lead_carries_its_reason_and_an_alert_none():
    code = "pragma solidity %s; contract A { function f(address payable a) public { a.transfer(1); } }"
    reasons = [
        [(f.tier, f.lead_reason) for f in findings(code % version, rules=["denial_of_service/gas_stipend"])]
        for version in ("0.5.0", "0.8.0")
    ]
    assert reasons == [[("lead", "old_compiler")], [("alert", None)]]
