// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";

/// Has three deliberate bugs. Do not deploy it.
contract Vault {
    address public owner = msg.sender;
    mapping(address => uint256) public balances;
    mapping(address => uint256) public rewarded;

    modifier onlyOwner() {
        require(msg.sender == owner, "not the owner");
        _;
    }

    function deposit() external payable {
        balances[msg.sender] += msg.value;
    }

    function withdraw() external {
        uint256 due = balances[msg.sender];
        (bool ok,) = msg.sender.call{value: due}("");
        require(ok, "not paid");
        balances[msg.sender] = 0;
    }

    function setOwner(address next) external {
        owner = next;
    }

    function reward(IERC20 token, address to, uint256 amount) external onlyOwner {
        token.transfer(to, amount);
        rewarded[to] += amount;
    }
}
