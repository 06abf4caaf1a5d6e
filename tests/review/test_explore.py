import json
import re
from dataclasses import replace

import pytest

from sentry.flow.trace.deployment import Flow
from sentry.review.budget import Limits
from sentry.review.excerpts import Excerpts
from sentry.review.tools import Tools
from sentry.solidity.program.project import Program
from tests.program.test_imports import Files
from tests.review.model_server import agrees, field, says
from tests.review.samples import BASE, VAULT, result, run


def use(tool, argument=""):
    return {"tool": tool, "argument": argument}


def claim(site, kind="state_after_call", instance=True):
    return {"site": site, "kind": kind, "why": "pays first", "instance": instance, "confidence": 5}


def acts(*actions):
    return says(field(actions, "actions"))


@pytest.mark.parametrize(
    ("tool", "argument", "expected"),
    [
        ("outline", "", [r"L4-9 Vault: function withdraw\(\) external whenOpen$", "unrelated", "bump"]),
        ("read_lines", "5-6", [r"^L5 uint due = balances\[msg.sender\];$", "^L6 "]),
        ("read_lines", "../secret", ["give the lines"]),
        ("read_lines", "900-9999999", ["none"]),
        ("state_writes", "", ["^withdraw: S. L8 writes", "^unrelated: S. L11 writes"]),
        ("external_calls", "Vault.withdraw()", ["L6 sends ether: msg.sender.call"]),
        ("guards", "withdraw", [r"L4 checks: .*open.* \(in whenOpen\)", "L7 checks"]),
        ("loops", "", ["L10 loops: for"]),
        ("arithmetic", "bump", [r"2 \* block.number", r"\+="]),
        ("member_reads", "open", ["withdraw: S1 L4 reads: open"]),
        ("callers_of", "bump", ["L10 unrelated", "entry point unrelated"]),
        ("trace_path", "withdraw", ["reads: open", "checks", "L5 reads", "L6 sends", "L7 checks", "L8 writes"]),
        ("guards", "nothing", ["no such function"]),
    ],
)
def test_tools(tool, argument, expected):
    files = Files({"Vault.sol": VAULT, "Base.sol": BASE})
    program = Program(files, files)
    rows = Tools(Flow(program), Excerpts(program), program.file("Vault.sol")).use(tool, argument).splitlines()
    assert len(rows) == len(expected), rows
    assert all(re.search(pattern, row) for pattern, row in zip(expected, rows, strict=True)), rows


def test_guards_gives_the_condition_that_must_hold():
    files = Files(
        {"A.sol": "contract A { address o; function f(uint n) public { if (msg.sender != o || n > 9) revert(); } }"}
    )
    program = Program(files, files)
    shown = Tools(Flow(program), Excerpts(program), program.file("A.sol")).use("guards", "f")
    assert shown.endswith("checks: msg.sender == o && n <= 9")


def test_only_sites_from_tools_are_reported_and_the_rest_is_in_the_transcript(server, model):
    server.play(
        acts(use("external_calls", "S1"), claim("S4")),
        acts(claim("S4"), claim("L8"), claim("S2", instance=False), claim("S3", kind="invented")),
    )
    outcome = run(model, [], explore=True)
    (found,) = outcome.discovered
    assert (found.is_alert, found.finding.origin, found.finding.location.line) == (True, "model", 6)
    assert (found.finding.subject.function, found.finding.message) == ("withdraw", "pays first")
    assert "S4 L6 sends ether" in server.requests[1].text
    (transcript,) = json.loads(json.dumps(outcome.transcripts))
    assert [(each["site"], each["because"]) for each in transcript["discarded"]] == [
        ("S4", "no tool gave this site"),
        ("L8", "no tool gave this site"),
        ("S2", "the model ruled it out"),
        ("S3", "the class has no such kind"),
    ]
    assert (len(transcript["turns"]), transcript["ended"], outcome.unreviewed) == (2, "finished", [])


@pytest.mark.parametrize(
    ("options", "calls"), [({}, 4), ({"max_calls": 9}, 6), ({"max_iterations": 2}, 2), ({"limits": Limits(calls=3)}, 3)]
)
def test_a_planner_that_never_stops_is_stopped_and_keeps_what_it_found(server, model, options, calls):
    server.play(*(acts(use("read_lines", f"{line}"), claim("S1")) for line in range(20)))
    outcome = run(model, [], explore=True, **options)
    assert (len(server.requests), len(outcome.discovered)) == (calls, 1)
    assert outcome.spent.endswith("1 exploration unfinished")


def test_static_candidates_go_to_the_sub_model_and_are_not_found_twice(server, model):
    server.play(agrees(), acts(claim("S1")))
    outcome = run(replace(model, sub_name="tiny"), [result("a")], explore=True)
    assert [request.body["model"] for request in server.requests] == ["tiny", "small"]
    assert (len(outcome.results), outcome.discovered) == (1, [])
