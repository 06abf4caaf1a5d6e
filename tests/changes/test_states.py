"""A check that is rewritten as a comparison with a computed state."""

import pytest

QUEUE = """pragma solidity ^0.8.24;
contract Queue {
    enum State { Unset, Waiting, Ready }
    address admin = msg.sender;
    mapping(bytes32 => uint256) due;
    uint256 runs;
    receive() external payable {}
    function add(bytes32 id) external { require(msg.sender == admin); due[id] = block.timestamp + 1 days; }
    function stateOf(bytes32 id) public view returns (State) {
        if (due[id] == 0) return State.Unset;
        if (due[id] > block.timestamp) return State.Waiting;
        return State.Ready;
    }
    function run(address to, uint256 amount) external {
        bytes32 id = keccak256(abi.encode(to, amount));
        %s
        delete due[id];
        payable(to).transfer(amount);
    }
}"""


@pytest.mark.parametrize(("test", "is_opened"), [("== State.Ready", False), ("!= State.Waiting", True)])
def test_a_state_guards_as_the_conditions_that_lead_to_it_do(repo, test, is_opened):
    repo.commit({"Queue.sol": QUEUE % "require(due[id] > 0 && due[id] <= block.timestamp);"})
    repo.write({"Queue.sol": QUEUE % f"require(stateOf(id) {test}); runs++;"})
    rules = {each["rule"] for each in repo.report("--changed-since=HEAD")["findings"]}
    assert ("regression/access_opened" in rules) == is_opened
