pragma solidity ^0.8.24;

contract Wards {
    mapping(address => uint256) wards;
    mapping(address => uint256) due;
    mapping(address => bool) listed;
    constructor() { wards[msg.sender] = 1; }
    modifier auth() { require(wards[msg.sender] == 1); _; }
    function plan(address who) external auth { due[who] = block.timestamp + 2 days; }
    function list(address who) external auth { listed[who] = true; }
    function enact(address who) external { // quiet: access_control
        require(due[who] != 0);
        require(due[who] <= block.timestamp);
        wards[who] = 1;
        due[who] = 0;
    }
    function enactFor(address who, address other) external { // alert: access_control
        require(due[who] != 0);
        require(due[who] <= block.timestamp);
        wards[other] = 1;
        due[who] = 0;
    }
    function promote(address who) external { // alert: access_control
        require(listed[who]);
        wards[who] = 1;
        listed[who] = false;
    }
}

contract Staged {
    enum Stage { None, Linked, Ready }
    Stage stage = Stage.None;
    address keeper;
    function close() external { require(msg.sender == keeper); payable(keeper).transfer(address(this).balance); }
}

contract Shell is Staged {
    function initialise(address who) external { // quiet: access_control
        require(stage == Stage.None);
        stage = Stage.Linked;
        keeper = who;
    }
}

contract Logic is Staged {
    function initialise(address who) external { // quiet: access_control
        require(stage == Stage.Linked);
        keeper = who;
        stage = Stage.Ready;
    }
}

contract Relinked is Staged {
    function link() external { stage = Stage.Linked; }
    function initialise(address who) external { // alert: access_control
        require(stage == Stage.Linked);
        keeper = who;
        stage = Stage.Ready;
    }
}

interface IRoots { function rootOf(uint256 batch) external view returns (bytes32); }

library Trie {
    function holds(bytes32 root, bytes32 leaf, bytes32[] memory path) internal pure returns (bool) {
        for (uint256 i; i < path.length; i++) leaf = keccak256(abi.encode(leaf, path[i]));
        return leaf == root;
    }
}

contract Relay {
    IRoots immutable roots = IRoots(msg.sender);
    mapping(address => uint256) paid;
    function pay() external payable { paid[msg.sender] += msg.value; }
    function relay(address to, bytes memory data, uint256 batch, bytes32[] memory path) external { // quiet: access_control
        require(Trie.holds(roots.rootOf(batch), keccak256(abi.encode(to, data)), path));
        (bool ok,) = to.call(data);
        require(ok);
    }
    function relayBy(IRoots own, address to, bytes memory data, bytes32[] memory path) external { // alert: access_control
        require(Trie.holds(own.rootOf(0), keccak256(abi.encode(to, data)), path));
        (bool ok,) = to.call(data);
        require(ok);
    }
}

contract Registry {
    address guardian = msg.sender;
    bool launched;
    bool strict;
    uint256 value;
    function launch() external { require(msg.sender == guardian); launched = true; }
    function setStrict(bool on) external { require(msg.sender == guardian); strict = on; }
    function set(uint256 next) external { // quiet: tx_origin
        if (launched == true) require(msg.sender == guardian);
        else require(tx.origin == guardian);
        value = next;
    }
    function put(uint256 next) external { // alert: tx_origin
        if (strict) require(msg.sender == guardian);
        else require(tx.origin == guardian);
        value = next;
    }
}

contract Debts {
    struct Debt { uint128 count; uint128 cost; }
    mapping(bytes32 => Debt) debts;
    function owe(bytes32 id) external payable { debts[id].count++; debts[id].cost = uint128(msg.value); }
    function repay(bytes32 id) external { // quiet: reentrancy
        require(debts[id].count > 0);
        debts[id].count--;
        (bool ok,) = msg.sender.call{value: debts[id].cost}("");
        require(ok);
        if (debts[id].count == 0) delete debts[id];
    }
    function repayLate(bytes32 id) external { // alert: reentrancy
        require(debts[id].count > 0);
        (bool ok,) = msg.sender.call{value: debts[id].cost}("");
        require(ok);
        if (debts[id].count == 1) delete debts[id];
    }
}
