import pytest

from sentry.audit.suppress.ignores import read_ignores
from sentry.audit.suppress.silence import apply_ignores
from sentry.results import Result
from tests.support.contracts import REENTRANT, SAFE, ignored
from tests.support.findings import Files, finding

IGNORE = "// sol-sentry: ignore[reentrancy] trusted"


def applied(comments, warnings=None, **changes):
    """Comments go by line number, into a contract with its function on line 10 and its call on line 12."""
    lines = [
        "",
        "pragma solidity ^0.8.0;",
        "",
        "contract Vault {",
        "",
        "uint a;",
        "",
        "",
        "",
        "function withdraw() public {",
    ]
    lines += ["", "pay(", "  1);", "", "clear();", "}}", ""]
    for number, comment in comments.items():
        lines[number - 1] += f" {comment}"
    warn = pytest.fail if warnings is None else warnings.append
    ignores = read_ignores(Files({"Vault.sol": "\n".join(lines)}), "Vault.sol", warn)
    return apply_ignores([Result(finding(**changes))], ignores)[0][0]


@pytest.mark.parametrize(
    "comments",
    [
        *({line: IGNORE} for line in (1, 3, 8, 9, 10, 11, 12)),
        {17: "// sol-sentry: ignore-file[reentrancy] trusted"},
        {11: "/* sol-sentry@1: ignore[access_control, reentrancy/state_after_call] -- trusted */"},
        {11: "/// sol-sentry:ignore[reentrancy]: trusted"},
        {11: "//\xa0sol-sentry:\xa0ignore[reentrancy]\xa0trusted"},  # as pasted from a web page
    ],
)
def test_a_comment_covers_its_line_function_contract_or_file(comments):
    assert applied(comments).suppression == ("ignore", "trusted")


def test_a_comment_covers_the_whole_of_a_statement():
    assert applied({11: IGNORE}, sites={"call": 13}).suppression


@pytest.mark.parametrize(
    ("comments", "covered"),
    [
        ({5: IGNORE}, False),
        ({14: IGNORE}, False),
        ({17: IGNORE}, False),
        ({11: IGNORE.replace("reentrancy", "access_control")}, False),
        ({12: f'"{IGNORE}"'}, False),
        ({11: "// slither-disable-next-line low-level-calls,reentrancy-eth"}, True),
        ({9: "// slither-disable-next-line reentrancy-no-eth"}, True),
        ({12: "//slither-disable-line all"}, True),
        ({11: "// slither-disable-next-line reentrancy-events,tx-origin"}, False),
        ({5: "// slither-disable-start reentrancy-eth", 14: "// slither-disable-end reentrancy-eth"}, True),
        ({5: "// slither-disable-start reentrancy-eth", 7: "// slither-disable-end reentrancy-eth"}, False),
        ({5: "// slither-disable-start reentrancy-eth"}, True),
    ],
)
def test_what_a_comment_does_not_cover_and_slithers_comments(comments, covered):
    assert bool(applied(comments).suppression) == covered


def test_a_site_that_is_not_ignored_keeps_the_finding():
    result = applied({11: IGNORE}, sites={"call": 12, "other": 15})
    assert (result.suppression, result.finding.location.line) == (None, 15)


@pytest.mark.parametrize(
    ("comment", "cause"),
    [
        ("// sol-sentry: ignore[reentrency] x", "did you mean 'reentrancy'?"),
        ("// sol-sentry: ignore reentrancy", "write `sol-sentry: ignore[rule] reason`"),
        ("// sol-sentry@2: ignore[reentrancy] x", "reads version 1"),
    ],
)
def test_a_malformed_comment_warns_and_hides_nothing(comment, cause):
    warnings = []
    assert applied({11: comment}, warnings).suppression is None
    assert warnings[0].startswith("Vault.sol:11: ")
    assert cause in warnings[0]


def test_an_unused_comment_is_reported_only_if_its_rule_ran(project):
    project.write({"Used.sol": ignored(REENTRANT), "Unused.sol": ignored(SAFE)})
    run = project.run("audit")
    assert (run.status, run.err.count("\n")) == (0, 1)
    assert run.err.startswith("warning: Unused.sol:13: unused ignore[reentrancy]")
    assert "1 ignored" in run.out
    assert project.run("audit", "--ignore=reentrancy").err == ""


def test_an_old_comment_is_listed_as_added_only_when_it_hides_something_new(repo):
    repo.commit({"Moved.sol": ignored(REENTRANT), "Reused.sol": ignored(SAFE).replace("Vault", "Other")})
    repo.write(
        {"Moved.sol": None, "Here.sol": ignored(REENTRANT), "Reused.sol": ignored(REENTRANT).replace("Vault", "Other")}
    )
    assert [ignore["path"] for ignore in repo.report("--changed-since=HEAD")["added_ignores"]] == ["Reused.sol"]
