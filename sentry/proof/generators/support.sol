// Parts of generated tests. Each starts at a `//:` line, and goes into a test that uses its name.
// An indented part is a member of the test contract.
//: Vm
interface Vm {
    function accesses(address) external returns (bytes32[] memory reads, bytes32[] memory writes);
    function deal(address, uint256) external;
    function etch(address, bytes calldata) external;
    function getCode(string calldata) external view returns (bytes memory);
    function label(address, string calldata) external;
    function load(address, bytes32) external view returns (bytes32);
    function prank(address sender, address origin) external;
    function record() external;
    function revertToState(uint256) external returns (bool);
    function roll(uint256) external;
    function snapshotState() external returns (uint256);
    function stopPrank() external;
    function toString(bytes32) external pure returns (string memory);
    function warp(uint256) external;
}
//: Token
contract Token {
    uint8 public constant decimals = 18;
    uint256 public totalSupply;
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;
    bool refusing;
    address hooked;

    function refuse() external {
        refusing = true;
    }

    /// As with ERC-777, this account is called when it sends or receives.
    function hook(address account) external {
        hooked = account;
    }

    function mint(address to, uint256 amount) external {
        totalSupply += amount;
        balanceOf[to] += amount;
    }

    function approve(address spender, uint256 amount) external returns (bool) {
        allowance[msg.sender][spender] = amount;
        return !refusing;
    }

    function transfer(address to, uint256 amount) external returns (bool) {
        return !refusing && move(msg.sender, to, amount);
    }

    function transferFrom(address from, address to, uint256 amount) external returns (bool) {
        if (refusing) return false;
        if (from != msg.sender) allowance[from][msg.sender] -= amount;
        return move(from, to, amount);
    }

    function move(address from, address to, uint256 amount) private returns (bool called) {
        if (from == hooked) (called,) = from.call(abi.encodeWithSignature("tokensToSend()"));
        balanceOf[from] -= amount;
        balanceOf[to] += amount;
        if (to == hooked) (called,) = to.call(abi.encodeWithSignature("tokensReceived()"));
        return true;
    }
}
//: Stub
/// Stands in for a contract that the target calls, and accepts everything.
contract Stub {
    fallback(bytes calldata) external payable returns (bytes memory) {
        return abi.encode(1, 0, 0, 0, 0);
    }
}
//: Authority
/// Stands in for a contract that is asked who may act. It refuses any question about one account.
contract Authority {
    address immutable answer;
    address immutable refused;

    constructor(address answer_, address refused_) {
        (answer, refused) = (answer_, refused_);
    }

    fallback(bytes calldata data) external payable returns (bytes memory) {
        for (uint256 at = 4; at + 32 <= data.length; at += 32) {
            require(abi.decode(data[at:at + 32], (uint256)) != uint160(refused));
        }
        return abi.encode(answer, 0, 0, 0, 0);
    }
}
//: UpgradeableProxy
/// Keeps its code's address where ERC-1967 says.
contract UpgradeableProxy {
    uint256 constant SLOT = uint256(keccak256("eip1967.proxy.implementation")) - 1;

    constructor(address code) {
        uint256 slot = SLOT;
        assembly {
            sstore(slot, code)
        }
    }

    fallback(bytes calldata data) external payable returns (bytes memory) {
        (uint256 slot, address code) = (SLOT, address(0));
        assembly {
            code := sload(slot)
        }
        (bool ok, bytes memory answer) = code.delegatecall(data);
        require(ok);
        return answer;
    }
}
//: Successor
/// Code that passes for a next version.
contract Successor {
    bytes32 public constant proxiableUUID = bytes32(uint256(keccak256("eip1967.proxy.implementation")) - 1);
    bytes32 public constant isSuccessor = keccak256("successor");

    fallback() external payable {}
}
//: Reenterer
/// Once armed, it calls back the next time that it is given control.
contract Reenterer {
    address target;
    bytes data;

    function arm(address target_, bytes calldata data_) external {
        (target, data) = (target_, data_);
    }

    fallback(bytes calldata) external payable returns (bytes memory) {
        address to = target;
        if (to != address(0)) {
            target = address(0);
            (bool ok,) = to.call(data);
            ok;
        }
        return abi.encode(msg.sig); // what a token's receiver must answer
    }
}
//: Lure
/// Any contract that the victim can be led to call.
contract Lure {
    function open(address target, bytes calldata data) external payable {
        (bool ok,) = target.call{value: msg.value}(data);
        require(ok);
    }
}
//: Implant
contract Implant {
    fallback() external payable {
        bytes32 slot = keccak256("implant");
        assembly {
            sstore(slot, 1)
        }
    }
}
//: vm
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
//: OWNER
    address constant OWNER = address(0x1000000001);
//: USER
    address constant USER = address(0x1000000002);
//: STRANGER
    address constant STRANGER = address(0x1000000003);
//: target
    address target;
//: token
    Token token;
//: attacker
    address attacker;
//: implant
    address implant;
//: _account
    function _account(address account, string memory name) internal {
        vm.label(account, name);
        vm.deal(account, 1e27);
    }
//: _deploy
    function _deploy(bytes memory code, uint256 value) internal returns (address deployed) {
        vm.prank(OWNER, OWNER);
        assembly {
            deployed := create(value, add(code, 32), mload(code))
        }
        require(deployed != address(0), "the constructor reverts");
    }
//: _proxy
    /// EIP-1167.
    function _proxy(address code) internal returns (address) {
        bytes memory head = hex"3d602d80600a3d3981f3363d3d373d3d3d363d73";
        return _deploy(abi.encodePacked(head, code, hex"5af43d82803e903d91602b57fd5bf3"), 0);
    }
//: _approve
    function _approve(address account) internal {
        token.mint(account, 1e27);
        vm.prank(account, account);
        token.approve(target, type(uint256).max);
    }
//: _call
    function _call(address from, address to, uint256 value, bytes memory data) internal returns (bool ok) {
        vm.prank(from, from.code.length == 0 ? from : STRANGER); // a contract cannot sign a transaction
        (ok,) = to.call{value: value}(data);
    }
//: _worth
    function _worth(address account) internal view returns (uint256) {
        return account.balance + token.balanceOf(account); // with a token
        return account.balance; // without a token
    }
//: _read
    function _read(bytes memory data) internal view returns (uint256) {
        (bool ok, bytes memory answer) = target.staticcall(data);
        require(ok, "a getter reverts");
        return abi.decode(answer, (uint256));
    }
//: _takesEffect
    /// Whether the call changes the target's storage or funds. The call is undone.
    function _takesEffect(address from, address to, uint256 value, bytes memory data) internal returns (bool) {
        uint256 snapshot = vm.snapshotState();
        vm.record();
        bool ok = _call(from, to, value, data);
        (, bytes32[] memory slots) = vm.accesses(target);
        bytes32 afterwards = _digest(slots);
        vm.revertToState(snapshot);
        return ok && afterwards != _digest(slots);
    }
//: _digest
    function _digest(bytes32[] memory slots) internal view returns (bytes32 digest) {
        digest = bytes32(_worth(target));
        for (uint256 i; i < slots.length; i++) {
            digest = keccak256(abi.encode(digest, vm.load(target, slots[i])));
        }
    }
//: accounts
    address[] accounts;
//: _succeeds
    /// The call is undone.
    function _succeeds(address from, address to, uint256 value, bytes memory data) internal returns (bool ok) {
        uint256 snapshot = vm.snapshotState();
        vm.deal(from, from.balance + value);
        ok = _call(from, to, value, data);
        vm.revertToState(snapshot);
    }
//: _able
    /// The first account that can make the call.
    function _able(address to, uint256 value, bytes memory data) internal returns (address) {
        for (uint256 i; i < accounts.length; i++) {
            if (_succeeds(accounts[i], to, value, data)) return accounts[i];
        }
        return accounts[0];
    }
//: _fund
    /// From whoever can mint, else from whoever has enough.
    function _fund(address account, uint256 amount) internal {
        bytes memory data = abi.encodeWithSignature("mint(address,uint256)", account, amount);
        _call(_able(address(token), 0, data), address(token), 0, data);
        data = abi.encodeWithSignature("transfer(address,uint256)", account, amount);
        if (token.balanceOf(account) < amount) _call(_able(address(token), 0, data), address(token), 0, data);
        _call(account, address(token), 0, abi.encodeWithSignature("approve(address,uint256)", target, ~uint256(0)));
    }
//: _outcome
    /// A digest of what the call returns, pays and leaves in the target's storage. The call is undone.
    function _outcome(address from, uint256 value, bytes memory data) internal returns (bytes32 digest) {
        uint256 snapshot = vm.snapshotState();
        vm.record();
        vm.prank(from, from);
        (bool ok, bytes memory answer) = target.call{value: value}(data);
        digest = keccak256(abi.encode(ok, ok ? answer : bytes(""), _worth(from), _worth(target)));
        (, bytes32[] memory slots) = vm.accesses(target);
        bytes32[] memory left = new bytes32[](slots.length);
        for (uint256 i; i < slots.length; i++) {
            left[i] = vm.load(target, slots[i]);
        }
        vm.revertToState(snapshot);
        for (uint256 i; i < slots.length; i++) {
            uint256 first;
            while (slots[first] != slots[i]) first++;
            if (first == i && left[i] != vm.load(target, slots[i])) digest ^= keccak256(abi.encode(slots[i], left[i]));
        }
    }
