"""What the team states about tokens and chains, and one alert for each design choice."""

import json

import pytest

from tests.engine import findings

HEAD = """pragma solidity ^0.8.20;
import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
"""
VAULT = (
    HEAD
    + """contract Vault {
    using SafeERC20 for IERC20;
    IERC20 immutable asset = IERC20(msg.sender);
    mapping(address => uint256) held;
    function put(uint256 amount) external {
        asset.safeTransferFrom(msg.sender, address(this), amount);
        held[msg.sender] += amount;
    }
    //
}"""
)
MEASURED = """function top(uint256 amount) external {
    uint256 before = asset.balanceOf(address(this));
    asset.safeTransferFrom(msg.sender, address(this), amount);
    held[msg.sender] += asset.balanceOf(address(this)) - before;
}"""
FEED = """pragma solidity ^0.8.20;
interface IFeed { function latestRoundData() external view returns (uint80, int256, uint256, uint256, uint80); }
contract %s {
    IFeed immutable feed = IFeed(msg.sender);
    function price() external view returns (int256) {
        (, int256 answer,, uint256 at,) = feed.latestRoundData();
        require(answer > 0%s);
        return answer;
    }
}"""
FRESH = FEED % ("Fresh", " && block.timestamp - at < 1 hours")


def standing(project, *args):
    return [f for f in project.report(*args)["findings"] if f["tier"] == "alert" and not f["suppression"]]


def sites(project, *args):
    return [[site["location"]["path"] for site in found["sites"]] for found in standing(project, *args)]


@pytest.mark.parametrize(
    ("code", "settings", "rules"),
    [
        (VAULT, "", []),
        (VAULT, 'tokens = "any"', ["token_handling/fee_on_transfer"]),
        (VAULT.replace("//\n", MEASURED), "", ["token_handling/fee_on_transfer"]),
        (FRESH, "", []),
        (FRESH, 'chains = ["ethereum", 56]', []),
        (FRESH, 'chains = ["Ethereum", "Base"]', ["oracle_integrity/sequencer"]),
        (FRESH, "chains = [42161]", ["oracle_integrity/sequencer"]),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_an_assumption_is_an_alert_when_the_team_or_its_code_says_so(project, code, settings, rules):
    project.write({"A.sol": code, "sol-sentry.toml": settings})
    assert [found["rule"] for found in standing(project)] == rules


def test_stated_chains_win_over_the_builds_networks(project):
    project.write({"src/A.sol": FRESH, "foundry.toml": '[rpc_endpoints]\narbitrum = "x"'})
    assert len(standing(project)) == 1
    assert standing(project.write({"sol-sentry.toml": 'chains = ["ethereum"]'})) == []


@pytest.mark.parametrize(
    ("settings", "said"),
    [('chains = ["arbitrun"]', "did you mean 'arbitrum'"), ("chains = true", "a list"), ('tokens = "odd"', "'any'")],
)
def test_a_bad_assumption_is_refused(project, settings, said):
    run = project.write({"A.sol": FRESH, "sol-sentry.toml": settings}).run("audit")
    assert run.status == 2
    assert said in run.err


def test_one_choice_is_one_alert_and_each_site_keeps_its_own_baseline_entry_and_comment(project):
    project.write({f"{name}.sol": FEED % (name, "") for name in "AB"})
    assert sites(project) == [["A.sol", "B.sol"]]
    project.run("baseline")
    entries = json.loads((project.folder / "sol-sentry-baseline.json").read_text())["findings"]
    assert [entry["path"] for entry in entries] == ["A.sol", "B.sol"]
    project.write({f"{name}.sol": FEED % (name, "") for name in "CDE"})
    assert sites(project) == [["C.sol", "D.sol", "E.sol"]]
    comment = "// sol-sentry: ignore[oracle_integrity] it never stops\n    function price"
    project.write({"C.sol": (FEED % ("C", "")).replace("function price", comment)})
    assert sites(project) == [["D.sol", "E.sol"]]


def test_a_new_site_is_not_folded_into_an_old_alert(repo):
    repo.commit({"A.sol": FEED % ("A", "")})
    repo.stage({"B.sol": FEED % ("B", "")})
    new = [found for found in standing(repo, "--changed-since=HEAD") if found["state"] == "new"]
    assert [[site["location"]["path"] for site in found["sites"]] for found in new] == [["B.sol"]]


@pytest.mark.parametrize(("count", "tier"), [(2, "alert"), (6, "lead")])
def test_only_a_whole_module_without_guards_is_left_to_its_dispatcher(count, tier):
    setters = "".join(f"address a{n}; function set{n}(address to) external {{ a{n} = to; }}" for n in range(count))
    code = f"""contract Module {{ {setters}
        address immutable self = address(this);
        function pay() external {{ require(address(this) != self); payable(a0).transfer(1); }} }}"""
    assert [f.tier for f in findings(code) if f.subject.function == "set0"] == [tier]


def test_a_payout_is_told_in_the_codes_names():
    code = VAULT.replace("//\n", "function out(IERC20 token, address to) external { token.safeTransfer(to, 2**99); }")
    said = [f.message for f in findings(code) if f.rule == "access_control/missing_check"]
    assert said == ["out() lets anyone send the contract's `token` to `to`"]


@pytest.mark.parametrize(("booking", "tier"), [("", "lead"), ("paid += amount;", "alert")])
def test_an_ignored_result_is_a_lead_where_the_owner_can_just_try_again(booking, tier):
    members = f"""address owner = msg.sender;
    uint256 paid;
    function sweep(IERC20 token, uint256 amount) external {{
        require(msg.sender == owner);
        token.transfer(owner, amount);
        {booking}
    }}"""
    found = findings(f"{HEAD}contract Keeper {{ {members} }}")
    assert [f.tier for f in found if f.rule == "unchecked_external_call/erc20_return"] == [tier]
