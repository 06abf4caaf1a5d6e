import pytest

from sentry.audit.suppress.compare import compare, fixed_alerts
from sentry.findings import Severity, Tier
from sentry.results import Result
from tests.support.findings import finding


def states(before, after):
    return [result.state for result in compare(list(map(Result, after)), before, {"Vault.sol", "A.sol", "Z.sol"})]


@pytest.mark.parametrize("was", [{"rejected": "locked"}, {"tier": Tier.LEAD}, {"severity": Severity.MEDIUM}])
def test_a_finding_that_got_worse_is_new(was):
    assert states([finding(**was)], [finding()]) == ["new"]
    assert states([finding()], [finding(**was)]) == ["existing"]


def test_a_new_site_makes_the_finding_new():
    (result,) = compare([Result(finding(sites={"call": 12, "second": 13}))], [finding()], {"Vault.sol"})
    assert (result.state, [site.fingerprint for site in result.new_sites]) == ("new", ["second"])


def test_the_original_keeps_its_match_and_one_move_matches_once():
    assert states([finding("Z.sol")], [finding("A.sol"), finding("Z.sol")]) == ["new", "existing"]
    assert states([finding()], [finding("A.sol"), finding("Z.sol")]) == ["existing", "new"]


def test_fixed_means_gone_not_moved_or_rewritten():
    assert fixed_alerts([finding()], [finding(rejected="locked")]) == [finding()]
    assert fixed_alerts([finding()], [finding("A.sol")]) == []
    assert fixed_alerts([finding()], [finding(sites={"rewritten": 12})]) == []
    assert fixed_alerts([finding("A.sol"), finding("Z.sol")], [finding("Z.sol")]) == [finding("A.sol")]
