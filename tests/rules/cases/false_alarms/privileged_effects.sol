pragma solidity ^0.8.20;

import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {ERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";

interface IBell {
    function ring(address who) external;
}

contract Coin is ERC20("Coin", "C") {
    IBell private immutable bell = IBell(msg.sender);

    function mint(uint256 amount) external { _mint(msg.sender, amount); } // alert: access_control

    function mintAndRing(address to, uint256 amount) external { // alert: access_control
        bell.ring(msg.sender);
        _mint(to, amount);
    }

    function burnAndRing(address from, uint256 amount) external { // alert: access_control
        _burn(from, amount);
        bell.ring(address(this));
    }

    function buy(uint256 amount) external payable { // quiet: access_control
        require(msg.value == amount);
        _mint(msg.sender, amount);
    }
}

contract Savings {
    using SafeERC20 for IERC20;

    IERC20 private immutable coin = IERC20(msg.sender);
    IBell private immutable bell = IBell(msg.sender);
    mapping(address => uint256) private saved;
    uint256 public rescued;

    function save(uint256 amount) external {
        coin.safeTransferFrom(msg.sender, address(this), amount);
        saved[msg.sender] += amount;
    }

    function rescue(IERC20 token, address to, uint256 amount) external { // alert: access_control
        bell.ring(to);
        rescued += amount;
        token.safeTransfer(to, amount);
    }

    function allow(address spender) external { coin.forceApprove(spender, type(uint256).max); } // alert: access_control

    function closeTo(address saver, address to) external { // alert: access_control
        uint256 amount = saved[saver];
        saved[saver] = 0;
        coin.safeTransfer(to, amount);
    }

    function closeFor(address saver) external { // quiet: access_control
        uint256 amount = saved[saver];
        saved[saver] = 0;
        coin.safeTransfer(saver, amount);
    }
}

contract Terms {
    address private chief = msg.sender;
    address private nominee;
    mapping(address => uint256) public limits;
    mapping(address => uint8) public modes;
    mapping(address => uint256) public claimed;
    bytes32 private root;
    uint256 public ceiling;
    bool public halted;

    modifier onlyChief() {
        require(msg.sender == chief);
        _;
    }

    function nominate(address next) external onlyChief { nominee = next; }
    function setCeiling(uint256 next) external onlyChief { ceiling = next; }
    function setRoot(bytes32 next) external onlyChief { root = next; }
    function setMode(uint8 mode) external { modes[msg.sender] = mode; } // quiet: access_control

    function setModeOf(address who, uint8 mode) external { modes[who] = mode; } // alert: access_control

    function accept() external { chief = nominee; } // alert: access_control
}

contract Limits {
    address private immutable chief = msg.sender;
    mapping(address => uint256) public limits;
    uint256 public ceiling;

    function setCeiling(uint256 next) external {
        require(msg.sender == chief);
        ceiling = next;
    }

    function setLimit(address asset, uint256 limit) external { // alert: access_control
        require(limit <= ceiling);
        limits[asset] = limit;
    }
}

// Nobody is privileged here, so nothing says that a note should be.
contract Board {
    mapping(uint256 => uint256) public notes;

    function pin(uint256 spot, uint256 note) external { notes[spot] = note; } // quiet: access_control
}

contract Idle {
    address private immutable chief = msg.sender;
    bool public halted;

    modifier onlyChief() {
        require(msg.sender == chief);
        _;
    }

    function halt() external { halted = true; } // alert: access_control
}

contract Tally {
    Booth private immutable booth = Booth(msg.sender);
    uint256 public seats;

    function add(uint256 count) external { seats += count; } // alert: access_control
}

contract Booth {
    Tally private immutable tally = new Tally();

    function sell(uint256 count) external payable { // quiet: access_control
        require(msg.value == count * 1 ether);
        tally.add(count);
    }
}
