pragma solidity ^0.8.24;
import "@openzeppelin/contracts-upgradeable/proxy/utils/UUPSUpgradeable.sol";
import "@openzeppelin/contracts-upgradeable/access/Ownable2StepUpgradeable.sol";
import "@openzeppelin/contracts-upgradeable/utils/PausableUpgradeable.sol";
import "@openzeppelin/contracts-upgradeable/utils/ReentrancyGuardUpgradeable.sol";
import "@openzeppelin/contracts/utils/structs/EnumerableSet.sol";
import "@openzeppelin/contracts/utils/math/SafeCast.sol";
import "@openzeppelin/contracts/token/ERC20/IERC20.sol";
interface IRegistry {
    function isKeeper(address) external view returns (bool);
    function check(address, bytes4) external view;
    function isListed(address) external view returns (bool);
}
interface IStrategy {
    function harvest() external returns (uint256);
    function withdraw(uint256) external;
}
contract Registry is IRegistry {
    address gov = msg.sender;
    mapping(address => bool) keepers;
    mapping(address => mapping(bytes4 => bool)) can;
    mapping(address => bool) listed;
    function isKeeper(address a) external view returns (bool) {
        return keepers[a];
    }
    function check(address a, bytes4 s) external view {
        require(can[a][s]);
    }
    function isListed(address a) external view returns (bool) {
        return listed[a];
    }
    function set(address a, bytes4 s) external {
        require(msg.sender == gov);
        keepers[a] = true;
        can[a][s] = true;
        listed[a] = true;
    }
}
library Ledger {
    struct D {
        uint128 total;
        uint128 cap;
        mapping(address => uint256) held;
    }
    function add(D storage d, address a, uint256 n) internal {
        d.total += SafeCast.toUint128(n);
        require(d.total <= d.cap);
        d.held[a] += n;
    }
    function sub(D storage d, address a, uint256 n) internal {
        d.held[a] -= n;
        d.total -= uint128(n);
    }
}
contract Farm is UUPSUpgradeable, Ownable2StepUpgradeable, PausableUpgradeable, ReentrancyGuardUpgradeable {
    using EnumerableSet for EnumerableSet.AddressSet;
    using Ledger for Ledger.D;
    enum Phase {
        Open,
        Locked,
        Done
    }
    IRegistry registry;
    IERC20 token;
    Ledger.D book;
    EnumerableSet.AddressSet strategies;
    Phase phase;
    address[] signers;
    uint256 threshold;
    uint256 nonce;
    uint256 acc;
    mapping(address => uint256) paid;
    uint256 fee;
    address treasury;
    uint256 price;
    mapping(address => uint256) until;
    mapping(address => bool) isSigner;
    constructor() {
        _disableInitializers();
    }
    function initialize(IRegistry r) external initializer {
        __Ownable_init(msg.sender);
        __Pausable_init();
        registry = r;
    }
    function initV2(uint256 f) external reinitializer(2) onlyOwner {
        fee = f;
    }
    function _authorizeUpgrade(address) internal override onlyOwner {}
    modifier keeper() {
        require(registry.isKeeper(msg.sender));
        _;
    }
    modifier gated() {
        registry.check(msg.sender, msg.sig);
        _;
    }
    modifier at(Phase p) {
        require(phase == p);
        _;
    }
    modifier settled(address a) {
        uint256 due = book.held[a] * acc - paid[a];
        if (due > 0) token.transfer(a, due);
        _;
        paid[a] = book.held[a] * acc;
    }
    function stake(uint256 n) external whenNotPaused nonReentrant at(Phase.Open) settled(msg.sender) {
        require(token.transferFrom(msg.sender, address(this), n));
        book.add(msg.sender, n);
        until[msg.sender] = block.timestamp + 7 days;
    }
    function exit(uint256 n) external nonReentrant settled(msg.sender) {
        require(block.timestamp > until[msg.sender]);
        book.sub(msg.sender, n);
        require(token.transfer(msg.sender, n));
    }
    function buy(uint256 n) external payable {
        require(msg.value == n * price);
        book.add(msg.sender, n);
    }
    function refund() external {
        uint256 n = book.held[msg.sender];
        book.sub(msg.sender, n);
        (bool ok, ) = msg.sender.call{value: n}("");
        require(ok);
    }
    function harvest(address s) external keeper {
        require(strategies.contains(s));
        acc += IStrategy(s).harvest() / book.total;
    }
    function addStrategy(address s) external gated {
        require(registry.isListed(s));
        strategies.add(s);
    }
    function setFee(uint256 f) external onlyOwner {
        require(f <= 1000);
        fee = f;
    }
    function lock() external onlyOwner at(Phase.Open) {
        phase = Phase.Locked;
    }
    function pause() external keeper {
        _pause();
    }
    function unpause() external onlyOwner {
        _unpause();
    }
    function collect() external {
        token.transfer(treasury, fee);
    }
    function self(address t) external {
        require(msg.sender == address(this));
        treasury = t;
    }
    function batch(address[] calldata a) external onlyOwner {
        for (uint i; i < a.length; ++i) {
            require(a[i] != address(0));
            isSigner[a[i]] = true;
        }
    }
    function renounceOwnership() public override {
        revert();
    }
}
