"""Work follows a function's length. It is counted in lines of Python, which no machine's load changes."""

import sys

import pytest

from sentry.support.collector import collector_paused
from tests import shapes
from tests.engine import alerts, findings
from tests.support.lengthened import lengthened

LONG = {
    **lengthened(),
    **{shape: getattr(shapes, shape) for shape in ("deposits", "signatures", "loops", "withdrawals")},
}


def work(code):
    lines = 0

    def count(frame, event, _):
        nonlocal lines
        lines += 1
        return count

    earlier = sys.gettrace()
    with collector_paused():  # or the clearing up after an earlier test could be counted
        sys.settrace(count)
        try:
            findings(code)
        finally:
            sys.settrace(earlier)
    return lines


@pytest.mark.parametrize(
    "name",
    [
        "deposits",
        "signatures",
        "loops",
        "withdrawals",
        "access_control:Coin.spend",
        "access_control:Counter.swapIn",
        "arithmetic_rounding:Vault.depositWithDeadShares",
        "denial_of_service:Auction.put",
        "flashloan_manipulation:Ranger.recentre",
        "oracle_integrity:Prices.fresh",
        "reentrancy:Drop.claimMany",
        "signature_replay:Cheques.take",
        "token_accounting:CreditsOnce.transfer",
        "token_handling:Till.putMeasured",
    ],
)
def test_each_further_stretch_of_a_function_costs_about_the_same(name):
    findings(LONG[name](1))  # so that no import is counted
    short, middle, long = (work(LONG[name](times)) for times in (32, 64, 96))
    assert long - middle < 1.15 * (middle - short)


def test_a_late_write_is_found_behind_many_to_other_entries():
    others = "".join(f"if (seen[{n}] == 0) seen[{n}] = 1;" for n in range(100))
    code = f"""contract A {{ mapping(uint => uint) seen; mapping(address => uint) credit; function f() public {{
        (bool ok,) = msg.sender.call{{value: credit[msg.sender]}}(""); require(ok); {others} credit[msg.sender] = 0;
    }} }}"""
    assert ("reentrancy/state_after_call", "f") in alerts(code)
