"""Contracts with a fault and their fixed twins, and the real tools."""

import re
from pathlib import Path

from tests.support.project import CHECKOUT

MODULES = CHECKOUT / "node_modules"
OLD_SOLC = str(MODULES / "solc-0.4")


def faulty(name):
    return _variant(name, keep="faulty", drop="fixed")


def fixed(name):
    return _variant(name, keep="fixed", drop="faulty")


def _variant(name, keep, drop):
    text = (Path(__file__).parent / "contracts" / f"{name}.sol").read_text()
    return re.sub(rf".* // {drop}\n", "", text).replace(f" // {keep}", "")


# A fault that no generator covers, and a test for it in the form that the gate wants.
FAUCET = """// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Faucet {
    mapping(address => uint256) public paid;

    function pay() external payable {
        paid[msg.sender] += msg.value;
    }

    function refund() external {
        uint256 due = paid[msg.sender];
        payable(msg.sender).transfer(due);
    }
}
"""
PAYOUT = "payable(msg.sender).transfer(due);"
MENDED = f"paid[msg.sender] = 0;\n        {PAYOUT}"
TWICE = (
    "faucet.refund(); try faucet.refund() {} catch {} "
    'require(address(faucet).balance >= 5 ether, "HARM: one deposit is refunded twice");'
)
ONCE = 'faucet.refund(); require(address(faucet).balance == 5 ether, "no refund");'


def faucet_test(harm=TWICE, honest=ONCE, set_up="", comment=""):
    return f"""// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;
import "../../src/Faucet.sol";

interface Vm {{
    function deal(address, uint256) external;
    function store(address, bytes32, bytes32) external;
    function envOr(string calldata, bool) external returns (bool);
    function ffi(string[] calldata) external returns (bytes memory);
    function readFile(string calldata) external returns (string memory);
}}

contract FaucetTest {{
    Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));
    Faucet faucet;
    receive() external payable {{}}
    function setUp() public {{
        faucet = new Faucet();
        vm.deal(address(faucet), 5 ether);
        faucet.pay{{value: 1 ether}}();
        {set_up}
    }}
    {comment}
    function test_harm() public {{ {harm} }}
    function test_honest_use() public {{ {honest} }}
}}
"""
