"""Regressions against HEAD, save by save."""

from sentry.support.git import Git
from tests.support.changed import edited
from tests.support.contracts import GUARDED, OWNED, OWNED_WITHOUT_GUARD, TREASURY, UNGUARDED, accepted
from tests.support.watched import Watched


def watching(repo, files):
    repo.commit(files)
    return Watched(repo, {}, Git(str(repo.folder)))


def standing(report):
    return [(each.path, each.finding.location.line, each.state) for each in report.alerts if each.finding.is_regression]


def test_a_regression_comes_moves_waits_is_accepted_and_goes(repo):
    watched = watching(repo, {"A.sol": GUARDED, "B.sol": "contract B {}"})
    for files, expected in [
        ({"A.sol": UNGUARDED}, [("A.sol", 8, "new")]),
        ({"B.sol": "contract B { uint x; }"}, [("A.sol", 8, "existing")]),
        ({"A.sol": f"\n{UNGUARDED}"}, [("A.sol", 9, "existing")]),
        ({"A.sol": edited(UNGUARDED, "cap = next;", "cap = ")}, [("A.sol", 9, "existing")]),
        ({"A.sol": accepted(UNGUARDED, "meant")}, []),
        ({"A.sol": UNGUARDED}, [("A.sol", 8, "new")]),
        ({"A.sol": GUARDED}, []),
    ]:
        watched.save(files)
        assert standing(watched.last.report) == expected
    assert "regression/access_opened" in [each.rule for each in watched.last.report.fixed]


def test_what_is_there_at_the_start_shows_and_a_commit_ends_it(repo):
    repo.commit({"Owned.sol": OWNED, "Treasury.sol": TREASURY})
    watched = Watched(repo, {"Owned.sol": OWNED_WITHOUT_GUARD}, Git(str(repo.folder)))
    assert [path for path, _, _ in standing(watched.session.first)] == ["Owned.sol"]
    repo.commit({})
    watched.after({".git/HEAD"})
    assert standing(watched.last.report) == []
