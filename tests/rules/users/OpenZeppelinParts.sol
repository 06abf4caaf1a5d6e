pragma solidity ^0.8.24;

import {Ownable} from "@openzeppelin/contracts/access/Ownable.sol";
import {Ownable2Step} from "@openzeppelin/contracts/access/Ownable2Step.sol";
import {AccessControl} from "@openzeppelin/contracts/access/AccessControl.sol";
import {ReentrancyGuard} from "@openzeppelin/contracts/utils/ReentrancyGuard.sol";
import {ReentrancyGuardTransient} from "@openzeppelin/contracts/utils/ReentrancyGuardTransient.sol";
import {Pausable} from "@openzeppelin/contracts/utils/Pausable.sol";
import {TransientSlot} from "@openzeppelin/contracts/utils/TransientSlot.sol";
import {LowLevelCall} from "@openzeppelin/contracts/utils/LowLevelCall.sol";
import {ERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";
import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {ERC4626} from "@openzeppelin/contracts/token/ERC20/extensions/ERC4626.sol";
import {ERC20Burnable} from "@openzeppelin/contracts/token/ERC20/extensions/ERC20Burnable.sol";
import {ERC721} from "@openzeppelin/contracts/token/ERC721/ERC721.sol";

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

contract Drop is ERC721("D", "D") {
    mapping(address => bool) public claimed;
    uint256 public next;
    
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

contract Token is ERC20("T", "T"), ERC20Burnable, Ownable(msg.sender), Ownable2Step, Pausable {
    function mint(address to, uint256 count) external onlyOwner whenNotPaused { _mint(to, count); } // consistency/unwired_pause
    function mintFreely(address to, uint256 count) external { _mint(to, count); } // access_control/missing_check
    function seize() external { _transferOwnership(msg.sender); } // access_control/missing_check
}

contract Roles is AccessControl {
    constructor() { _grantRole(DEFAULT_ADMIN_ROLE, msg.sender); }
    function close() external onlyRole(DEFAULT_ADMIN_ROLE) { selfdestruct(payable(msg.sender)); }
    function promote(address account) external { _grantRole(DEFAULT_ADMIN_ROLE, account); } // access_control/missing_check
}

contract Vault is ERC4626 {
    constructor(IERC20 token) ERC20("V", "V") ERC4626(token) {}
    function donate(uint256 shares) external { _burn(msg.sender, shares); }
}

contract OwnLock {
    using TransientSlot for *;
    bytes32 constant LOCK = keccak256("lock");
    mapping(address => uint256) public held;
    modifier locked() {
        require(!LOCK.asBoolean().tload());
        LOCK.asBoolean().tstore(true);
        _;
        LOCK.asBoolean().tstore(false);
    }
    function put() external payable locked { held[msg.sender] += msg.value; }
    function take() external locked {
        (bool ok,) = msg.sender.call{value: held[msg.sender]}("");
        require(ok);
        held[msg.sender] = 0;
    }
}

contract LowLevel {
    mapping(address => uint256) public held;
    function put() external payable { held[msg.sender] += msg.value; }
    function take() external { // reentrancy/state_after_call
        require(LowLevelCall.callNoReturn(msg.sender, held[msg.sender], ""));
        held[msg.sender] = 0;
    }
}
