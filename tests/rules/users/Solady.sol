pragma solidity ^0.8.24;

import {OwnableRoles} from "solady/src/auth/OwnableRoles.sol";
import {ReentrancyGuard} from "solady/src/utils/ReentrancyGuard.sol";
import {SafeTransferLib} from "solady/src/utils/SafeTransferLib.sol";

contract Desk is OwnableRoles, ReentrancyGuard {
    using SafeTransferLib for address;

    mapping(address => uint256) credit;
    mapping(address => uint256) bonus;

    constructor() { _initializeOwner(msg.sender); }

    function seize() external { _setOwner(msg.sender); } // access_control/missing_check
    function close() external onlyOwner { selfdestruct(payable(msg.sender)); }
    function grant(address to, uint256 amount) external onlyRoles(1) { bonus[to] = amount; }
    function pull(address token, address from) external { token.safeTransferFrom(from, msg.sender, 1); } // access_control/arbitrary_from
    function fund() external payable nonReentrant { credit[msg.sender] += msg.value; }

    function leave() external nonReentrant {
        msg.sender.safeTransferETH(credit[msg.sender]);
        credit[msg.sender] = 0;
    }

    function collect() external { // reentrancy/state_after_call
        msg.sender.safeTransferETH(bonus[msg.sender]);
        bonus[msg.sender] = 0;
    }
}
