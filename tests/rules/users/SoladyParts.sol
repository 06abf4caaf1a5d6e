pragma solidity ^0.8.24;

import {Ownable} from "solady/src/auth/Ownable.sol";
import {ReentrancyGuard} from "solady/src/utils/ReentrancyGuard.sol";
import {ReentrancyGuardTransient} from "solady/src/utils/ReentrancyGuardTransient.sol";

contract Bank is ReentrancyGuard {
    mapping(address => uint256) public held;
    function put() external payable nonReentrant { held[msg.sender] += msg.value; }
    function take() external nonReentrant {
        (bool ok,) = msg.sender.call{value: held[msg.sender]}("");
        require(ok);
        held[msg.sender] = 0;
    }
}

contract Unlocked is ReentrancyGuard {
    mapping(address => uint256) public held;
    function put() external payable { held[msg.sender] += msg.value; }
    function take() external { // reentrancy/state_after_call
        (bool ok,) = msg.sender.call{value: held[msg.sender]}("");
        require(ok);
        held[msg.sender] = 0;
    }
}

contract BankTransient is ReentrancyGuardTransient {
    mapping(address => uint256) public held;
    function put() external payable nonReentrant { held[msg.sender] += msg.value; }
    function take() external nonReentrant {
        (bool ok,) = msg.sender.call{value: held[msg.sender]}("");
        require(ok);
        held[msg.sender] = 0;
    }
}

contract UnlockedTransient is ReentrancyGuardTransient {
    mapping(address => uint256) public held;
    function put() external payable { held[msg.sender] += msg.value; }
    function take() external { // reentrancy/state_after_call
        (bool ok,) = msg.sender.call{value: held[msg.sender]}("");
        require(ok);
        held[msg.sender] = 0;
    }
}

contract Once is Ownable {
    function initialize(address admin) external { _initializeOwner(admin); } // front_running/open_initializer
    function _guardInitializeOwner() internal pure override returns (bool) { return true; }
    function sweep() external onlyOwner { (bool ok,) = msg.sender.call{value: address(this).balance}(""); require(ok); }
}

contract Again is Ownable {
    function initialize(address admin) external { _initializeOwner(admin); } // access_control/unprotected_initializer
    function sweep() external onlyOwner { (bool ok,) = msg.sender.call{value: address(this).balance}(""); require(ok); }
}
