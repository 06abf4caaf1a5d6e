from sentry.flow.trace.deployment import Flow
from tests.engine import alerts, program

FAMILY = """pragma solidity ^0.8.0;
abstract contract Base {
    address owner = msg.sender;
    function guard() internal virtual {}
    function close() external { guard(); selfdestruct(payable(msg.sender)); }
}
contract Open is Base {}
contract AlsoOpen is Base {}
contract Guarded is Base { function guard() internal override { require(msg.sender == owner); } }
"""


def test_heirs_share_a_trace_until_one_overrides_what_it_calls():
    file = program(FAMILY).file("A.sol")
    flow = Flow(file.program)
    first, second, guarded = (flow.deployment(heir).entries[0] for heir in file.contracts[1:])
    assert first.events is second.events
    assert (first.deployment.contract.name, second.deployment.contract.name) == ("Open", "AlsoOpen")
    assert (len(first.checks), len(guarded.checks)) == (0, 1)


def test_a_shared_trace_still_rests_on_the_bodies_in_it():
    file = program(FAMILY).file("A.sol")
    flow = Flow(file.program)
    first, second = (flow.deployment(heir) for heir in file.contracts[1:3])
    assert first.entries and second.entries
    assert {function.name for function in second.read} == {"close", "guard"}


def test_a_guarded_heir_that_comes_first_does_not_hide_an_open_one():
    base, first, _, guarded = FAMILY.split("\ncontract ")
    assert alerts("\ncontract ".join((base, guarded))) == []
    assert ("selfdestruct/unprotected", "close") in alerts("\ncontract ".join((base, guarded, first)))
