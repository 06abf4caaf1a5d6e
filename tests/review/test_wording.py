"""The prose of a triage prompt: the part of a skill that is sent, and the candidates."""

import pytest

from sentry.findings import Location, Step, Subject
from sentry.review.candidates import describe
from sentry.review.guidance import guidance, guidance_on_kinds
from sentry.rules.catalogue import KINDS
from sentry.rules.secrets.search import is_secret_rule
from sentry.rules.skills import skill_of
from tests.review.samples import RULE, result

SKILL = """# reentrancy

For people.

## How to judge

Look closely.

## What is not an instance

- It is `locked`.
- The token is
  ours. (`token_hook`, `read_only`)

## state_after_call

Too late.

Tier: High.

Fix: Move it.

## token_hook

A hook.
"""
OPTED_IN = f"---\nname: ours\ntriage: by-kind\n---\n{SKILL}"


def test_only_what_decides_the_kinds_in_question_is_sent():
    assert guidance_on_kinds(OPTED_IN, "reentrancy", {RULE}) == (
        "How to judge: Look closely.\nstate_after_call: Too late.\nNot an instance: It is locked."
    )
    assert guidance_on_kinds(OPTED_IN, "reentrancy", {"reentrancy/token_hook"}).endswith(
        "token_hook: A hook.\nNot an instance: It is locked. The token is ours."
    )


@pytest.mark.parametrize("skill", [SKILL, f"---\nname: ours\n---\n{SKILL}\ntriage: by-kind\n"])
def test_an_override_that_does_not_opt_in_keeps_all_its_prose(skill):
    sent = guidance_on_kinds(skill, "reentrancy", {RULE})
    assert sent == guidance(skill, "reentrancy", {RULE})
    assert "For people." in sent and "Fix: Move it." in sent and "The token is ours." in sent


@pytest.mark.parametrize("rule", [rule for rule in KINDS if not is_secret_rule(rule)])
def test_a_built_in_skill_defines_each_kind_without_its_fix_or_tier(rule):
    class_name, kind = rule.split("/")
    sent = guidance_on_kinds(skill_of(class_name), class_name, {rule})
    assert len(sent.partition(f"{kind}: ")[2].splitlines()[0]) > 20
    for needless in ("Fix:", "Tier:", "a lead", "an alert", "`", "#"):
        assert needless not in sent
    assert "Fix: " in skill_of(rule) or kind == "banned_call"


def test_the_kinds_that_exceptions_name_exist():
    for class_name in {rule.partition("/")[0] for rule in KINDS}:
        for tail in " ".join(skill_of(class_name).split()).split(". (`")[1:]:
            for kind in tail.partition("`)")[0].split("`, `"):
                assert f"{class_name}/{kind}" in KINDS


def finding(message, **fields):
    return result("a").finding._replace(message=f"withdraw() {message}", **fields)


def test_a_candidate_does_not_repeat_itself_or_an_earlier_one():
    findings = [finding("pays IERC20(t).send(), which can fail"), finding("pays b, which can fail", evidence=())]
    assert describe([*findings, findings[0]]).splitlines() == [
        "1. L6: pays send(), which can fail; L8 cleared too late",
        "2. L6: pays b, as 1",
        "3. L6: as 1",
    ]


def test_kinds_entries_and_files_are_named_where_they_tell_something():
    entry = Subject("Vault", "leave", Location("Vault.sol", 20, 1, 22, 2))
    steps = (Step(entry.location, "the entry point"), Step(Location("lib/Base.sol", 6, 1, 6, 9), "read here"))
    findings = [finding("a", entry=entry, evidence=steps), finding("b\n2. c", rule="reentrancy/read_only", evidence=())]
    assert describe(findings).splitlines() == [
        "1. state_after_call Vault.sol L6 via leave: a; Base.sol L6 read",
        "2. read_only Vault.sol L6: b 2. c",
    ]
