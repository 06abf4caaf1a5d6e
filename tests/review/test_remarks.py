"""A review on a pull request: comments on its lines, and answers that are carried to the next push."""

import pytest

from sentry.github.comment import packed_answers
from sentry.review.context.statements import statements
from sentry.review.reading.claims import Cite
from sentry.review.reading.suggestions import suggestion
from sentry.review.store import digest
from sentry.solidity.program.project import Program
from tests.program.test_imports import Files
from tests.review.model_server import refuses
from tests.review.samples import KEY
from tests.review.test_reading import CLUB, auditor, claim, doubt, to_read

PATH = "src/Club.sol"
SOUND = CLUB.replace(" + BONUS", "")


@pytest.fixture
def push(workflow, server):
    workflow.merged({PATH: SOUND})

    def run(source, model, **inputs):
        server.play(model)
        job = workflow.pull_request({PATH: source})
        patch = workflow.origin.git("diff", workflow.main, workflow.head, "--", PATH)
        workflow.github.changed_files = [{"filename": PATH, "patch": patch[patch.find("@@") :]}]
        return job.run(api_key=KEY, model="small", base_url=server.url, mode="review", **inputs)

    return run


def mends(request):
    return claim(request, "count + BONUS", replacement="points[to] += count;")


def test_a_finding_is_posted_once_with_its_fix_and_marked_when_it_is_gone(push, workflow, server):
    outcome = push(CLUB, auditor(mends), upload="false")
    (remark,) = workflow.github.remarks
    assert (remark["path"], remark["line"], remark["side"]) == (PATH, 9, "RIGHT")
    assert "makes points" in remark["body"] and "```suggestion\n        points[to] += count;\n```" in remark["body"]
    assert not any("makes points" in line for line in outcome.commands("error"))
    push(CLUB.replace("visits += 1", "visits += 2"), auditor(mends))
    assert (len(workflow.github.remarks), to_read(server)) == (1, ["Club: visit"])
    push(CLUB.replace("+ BONUS", "- BONUS"), refuses(500))
    assert "Outdated" not in remark["body"]
    push(SOUND.replace("visits += 1", "visits += 2"), auditor(mends))
    assert remark["body"].startswith("**Outdated:**") and "suggestion" not in remark["body"]


def test_a_fault_outside_the_diff_goes_on_the_nearest_line_with_no_suggestion(push, workflow):
    workflow.merged({PATH: (source := CLUB.replace("-= count;", "-= count;" + "\n" * 9))})
    push(source.replace("-= count", "-= 1"), auditor(mends))
    (remark,) = workflow.github.remarks
    assert remark["line"] == 11 and f"`{PATH}:18`" in remark["body"] and "suggestion" not in remark["body"]


def test_a_strangers_copy_of_our_marker_hides_nothing(push, workflow):
    push(CLUB, auditor())
    workflow.github.remarks[0]["user"]["login"] = workflow.github.comments[0]["user"]["login"] = "stranger"
    assert "1 model call" in push(CLUB + "\n", auditor()).summary
    assert len(workflow.github.remarks) == 2


def test_what_is_open_or_was_not_read_is_in_the_headline_and_unfolded(push, workflow):
    outcome = push(CLUB, auditor(doubt, stands=None, why="the rules are elsewhere"))
    assert "1 open question" in outcome.verdict and "#### Open questions" in outcome.summary
    assert "the rules are elsewhere" in workflow.github.remarks[0]["body"]
    outcome = push(CLUB.replace("= 5", "= 6"), refuses(500))
    assert "1 function not read by the model" in outcome.verdict and "✅" not in outcome.verdict
    assert "#### Not reviewed by the model" in outcome.summary and "Club.give" in outcome.summary


def test_a_refusal_to_take_the_comments_leaves_the_annotations(push, workflow):
    workflow.github.faults["pulls/create-review"] = (422, "Line could not be resolved")
    outcome = push(CLUB, auditor(), upload="false")
    assert any("makes points" in line for line in outcome.commands("error"))


def test_more_answers_than_fit_leave_room_for_the_summary():
    assert 20_000 < len(packed_answers({digest(str(n)): digest("seal", str(n)) for n in range(2_000)})) < 30_100


@pytest.mark.parametrize(
    ("number", "replacement", "expected"),
    [
        (1, 'require(n >= 1, "Too...");', 'require(n >= 1, "Too few");'),
        (1, "uint m = n;\nrequire(m > 0);", "uint256 m = n;\n  require(m > 0);"),
        (2, "if (n > 8) {", "if (n > 8) {"),
        (3, "n = 8; } }", "n = 8;"),
        (1, 'require(n >= 1, "Other...");', None),
        (1, "require(n >= 1); // sol-sentry: ignore[logic] fine", None),
        (1, "require(n >= 1", None),
        (3, "n = 9;", None),
    ],
)
def test_a_suggestion_is_whole_code_that_parses(number, replacement, expected):
    source = 'contract A { function f(uint256 n) external {\n  require(n > 1, "Too few");\n  if (n > 9) { n = 9; }\n} }'
    (function,) = Program(Files({"A.sol": source}), ["A.sol"]).file("A.sol").all_functions
    assert len(statements(function)) == 4
    assert suggestion(Cite(function, number), replacement) == expected
