pragma solidity ^0.8.24;

import {Owned} from "solmate/src/auth/Owned.sol";
import {ReentrancyGuard} from "solmate/src/utils/ReentrancyGuard.sol";
import {ERC20} from "solmate/src/tokens/ERC20.sol";
import {ERC721} from "solmate/src/tokens/ERC721.sol";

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

contract Drop is ERC721("D", "D") {
    mapping(address => bool) public claimed;
    uint256 public next;
    function tokenURI(uint256) public pure override returns (string memory) {}
    function claim() external { // reentrancy/token_hook
        require(!claimed[msg.sender]);
        _safeMint(msg.sender, next++);
        claimed[msg.sender] = true;
    }
    function claimInOrder() external {
        require(!claimed[msg.sender]);
        claimed[msg.sender] = true;
        _safeMint(msg.sender, next++);
    }
}

contract Token is ERC20("T", "T", 18), Owned(msg.sender) {
    function mint(address to, uint256 count) external onlyOwner { _mint(to, count); }
    function mintFreely(address to, uint256 count) external { _mint(to, count); } // access_control/missing_check
    function seize() external { owner = msg.sender; } // access_control/missing_check
}
