pragma solidity ^0.8.24;
import "@openzeppelin/contracts/token/ERC20/ERC20.sol";
import "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import "@openzeppelin/contracts/access/AccessControl.sol";
import "@openzeppelin/contracts/utils/ReentrancyGuard.sol";
import "@openzeppelin/contracts/utils/cryptography/ECDSA.sol";
import "@openzeppelin/contracts/utils/cryptography/MerkleProof.sol";
interface IFeed {
    function latestRoundData() external view returns (uint80, int256, uint256, uint256, uint80);
}
interface IBorrower {
    function onFlashLoan(address, uint256, bytes calldata) external returns (bytes32);
}
interface IMessenger {
    function xDomainMessageSender() external view returns (address);
}
interface IRouter {
    function swap(address, uint256, uint256, uint256) external returns (uint256);
}
contract Bank is ERC20, AccessControl, ReentrancyGuard {
    using SafeERC20 for IERC20;
    bytes32 constant GOV = keccak256("gov");
    bytes32 constant BOT = keccak256("bot");
    IERC20 asset;
    IFeed feed;
    IMessenger messenger;
    IRouter router;
    address peer;
    address pending;
    address admin;
    address signer;
    bytes32 root;
    address pool;
    uint256 totalDebt;
    uint256 index;
    uint256 last;
    uint256 rate;
    uint256 delay;
    struct Req {
        address owner;
        uint128 amount;
        uint64 at;
        bool done;
    }
    mapping(uint256 => Req) reqs;
    uint256 next;
    mapping(address => uint256) debt;
    mapping(address => uint256) nonces;
    mapping(address => bool) claimed;
    mapping(bytes32 => bool) seen;
    mapping(bytes32 => uint256) eta;
    mapping(address => mapping(address => bool)) operator;
    mapping(address => bool) blocked;
    mapping(address => mapping(address => uint256)) credit;
    constructor() ERC20("a", "b") {
        _grantRole(GOV, msg.sender);
    }
    modifier onlyPeer() {
        require(msg.sender == address(messenger) && messenger.xDomainMessageSender() == peer);
        _;
    }
    function accrue() public {
        index += rate * (block.timestamp - last);
        last = block.timestamp;
    }
    function price() public view returns (uint256) {
        (, int256 p, , uint256 t, ) = feed.latestRoundData();
        require(p > 0);
        require(block.timestamp - t < 1 hours);
        return uint256(p);
    }
    function healthy(address a) public view returns (bool) {
        return balanceOf(a) * price() >= debt[a] * index;
    }
    function deposit(uint256 n, address to, uint256 minOut) external nonReentrant {
        accrue();
        uint256 s = (n * totalSupply()) / asset.balanceOf(address(this));
        require(s >= minOut);
        asset.safeTransferFrom(msg.sender, address(this), n);
        _mint(to, s);
    }
    function redeem(uint256 s, address to, address from) external nonReentrant {
        accrue();
        if (msg.sender != from) _spendAllowance(from, msg.sender, s);
        uint256 n = (s * asset.balanceOf(address(this))) / totalSupply();
        _burn(from, s);
        require(healthy(from));
        asset.safeTransfer(to, n);
    }
    function borrow(uint256 n, address who) external nonReentrant {
        require(msg.sender == who || operator[who][msg.sender]);
        accrue();
        debt[who] += n;
        totalDebt += n;
        require(healthy(who), "hf");
        asset.safeTransfer(msg.sender, n);
    }
    function draw(uint256 n, address who) external {
        credit[who][msg.sender] -= n;
        debt[who] += n;
        totalDebt += n;
        asset.safeTransfer(msg.sender, n);
    }
    function lend(address to, uint256 n) external {
        credit[msg.sender][to] = n;
    }
    function repay(uint256 n) external {
        accrue();
        debt[msg.sender] -= n;
        totalDebt -= n;
        asset.safeTransferFrom(msg.sender, address(this), n);
    }
    function liquidate(address a) external nonReentrant {
        accrue();
        require(!healthy(a));
        uint256 d = debt[a];
        debt[a] = 0;
        totalDebt -= d;
        asset.safeTransferFrom(msg.sender, address(this), d);
        _transfer(a, msg.sender, balanceOf(a));
    }
    function request(uint128 n) external {
        _burn(msg.sender, n);
        reqs[next++] = Req(msg.sender, n, uint64(block.timestamp), false);
    }
    function finish(uint256 id) external {
        Req storage r = reqs[id];
        require(r.owner == msg.sender);
        require(!r.done);
        require(block.timestamp >= r.at + delay);
        r.done = true;
        asset.safeTransfer(msg.sender, r.amount);
    }
    function claim(uint256 n, bytes32[] calldata proof) external {
        require(!claimed[msg.sender]);
        require(MerkleProof.verify(proof, root, keccak256(abi.encode(msg.sender, n))));
        claimed[msg.sender] = true;
        _mint(msg.sender, n);
    }
    function mintSigned(address to, uint256 n, uint256 deadline, bytes calldata sig) external {
        require(block.timestamp <= deadline);
        bytes32 h = keccak256(abi.encode(block.chainid, address(this), to, n, nonces[to]++, deadline));
        require(ECDSA.recover(h, sig) == signer);
        _mint(to, n);
    }
    function bridged(bytes32 id, address to, uint256 n) external onlyPeer {
        require(!seen[id]);
        seen[id] = true;
        _mint(to, n);
    }
    function flash(IBorrower b, uint256 n, bytes calldata d) external nonReentrant {
        uint256 had = asset.balanceOf(address(this));
        asset.safeTransfer(address(b), n);
        b.onFlashLoan(msg.sender, n, d);
        require(asset.balanceOf(address(this)) >= had);
    }
    function swapCallback(int256 a, int256, bytes calldata) external {
        require(msg.sender == pool);
        asset.safeTransfer(msg.sender, uint256(a));
    }
    function sell(uint256 n, uint256 minOut, uint256 by) external onlyRole(BOT) {
        router.swap(address(asset), n, minOut, by);
    }
    function setRate(uint256 r) external onlyRole(GOV) {
        require(r <= 1e18);
        accrue();
        rate = r;
    }
    function setOperator(address o, bool ok) external {
        operator[msg.sender][o] = ok;
    }
    function propose(address a) external {
        require(msg.sender == admin);
        pending = a;
    }
    function accept() external {
        require(msg.sender == pending);
        admin = pending;
    }
    function queue(bytes32 h) external onlyRole(GOV) {
        eta[h] = block.timestamp + delay;
    }
    function execute(address t, bytes calldata d) external onlyRole(GOV) {
        bytes32 h = keccak256(abi.encode(t, d));
        require(eta[h] != 0 && block.timestamp >= eta[h]);
        delete eta[h];
        (bool ok, ) = t.call(d);
        require(ok);
    }
    function sweep(IERC20 t) external onlyRole(GOV) {
        require(t != asset);
        t.safeTransfer(msg.sender, t.balanceOf(address(this)));
    }
    function setBlocked(address a) external onlyRole(GOV) {
        blocked[a] = true;
    }
    function _update(address f, address t, uint256 n) internal override {
        require(!blocked[f]);
        super._update(f, t, n);
    }
}
