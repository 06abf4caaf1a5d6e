import pytest

TILL = """pragma solidity ^0.8.20;
import {Guarded} from "%s";
import {IUnrelated} from "other-kit/IUnrelated.sol";
contract Till is Guarded {
    address private payee;
    function setPayee(address next) external guarded { payee = next; }
    function flush() external { (bool ok,) = payee.call{value: address(this).balance}(""); require(ok); }
    receive() external payable {}
}
"""


@pytest.mark.parametrize(
    ("spec", "package"),
    [
        ("guard-kit/lib/x/Guarded.sol", "guard-kit"),
        ("@acme/guards/Guarded.sol", "@acme/guards"),
        ("../lib/guards/src/Guarded.sol", "guards"),
        ("./Guarded.sol", "src/Guarded.sol"),
    ],
)
def test_a_finding_that_rests_on_unread_code_is_counted_with_its_package(project, spec, package):
    project.write({"src/Till.sol": TILL % spec})
    assert project.report()["undecided"] == {"findings": 1, "packages": [package]}
    run = project.run("audit")
    assert (run.status, f"install {package}." in run.out) == (0, True)
    assert "No alerts in 1 file; 1 undecided" in run.out


@pytest.mark.parametrize("format", ["markdown", "sarif", "github"])
def test_every_format_says_so(project, format):
    project.write({"src/Till.sol": TILL % "kit/Guarded.sol"})
    assert "1 finding undecided" in project.run("audit", f"--format={format}").out


@pytest.mark.parametrize(
    "function",
    [
        "setPayee(address next) external { _authorize(); payee = next; }",
        "setPayee(address next) external { require(isAdmin(msg.sender)); payee = next; }",
        "uniswapV3SwapCallback(int owed, int, bytes calldata) external guarded "
        "{ require(IERC20(payee).transfer(msg.sender, uint(owed))); }",
    ],
)
def test_each_way_to_rest_on_unread_code_is_undecided(project, function):
    source = TILL.replace("setPayee(address next) external guarded { payee = next; }", function) % "kit/Guarded.sol"
    token = "interface IERC20 { function transfer(address, uint) external returns (bool); }"
    assert project.write({"Till.sol": source + token}).report()["undecided"] == {"findings": 1, "packages": ["kit"]}
