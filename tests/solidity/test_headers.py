"""The short cut must give the tree that the tokens give."""

from pathlib import Path

import pytest

from sentry.solidity.syntax import declarations, nodes
from sentry.solidity.syntax.headers import plain_function
from sentry.solidity.syntax.parse import parse
from sentry.support.text import Text

OPENZEPPELIN = Path(__file__).parents[2] / "node_modules/@openzeppelin/contracts"


def shape(node):
    if isinstance(node, list):
        return [shape(each) for each in node]
    if not isinstance(node, nodes.Node):
        return callable(node) or node
    slots = [slot for kind in type(node).__mro__ for slot in getattr(kind, "__slots__", ())]
    return type(node), {slot: shape(getattr(node, slot)) for slot in slots}


def functions(code):
    unit = parse(Text.decode(code))
    return shape([function for owner in (unit, *unit.contracts) for function in owner.functions])


@pytest.mark.parametrize(
    ("header", "plain"),
    [
        ("function f() public", True),
        ("function\nf ( uint a , IERC20\tb, bytes memory ) external payable virtual returns(S storage s)", True),
        ("function f(uint) constant internal override returns (bool, byte)", True),
        ("function C() public", True),
        ("function f( ) public", False),
        ("function f(uint a)", False),
        ("function f(uint a /* (b) */) public", False),
        ("function f(uint a) public // returns (uint)\n", False),
        ("function f(address payable a) public", False),
        ("function f(address payable) public", False),
        ("function f(uint[] memory a, L.S memory b) public", False),
        ("function f(mapping(uint => uint) storage m) internal", False),
        ("function f(function (uint) external g) public", False),
        ("function f(uint a) public onlyOwner", False),
        ("function f(uint a) public returnsNothing(a)", False),
        ("function f() public override(A, B) returns (uint)", False),
        ("function f() public returns (uint) onlyOwner", False),
        ("function $f(uint $) public", False),
        ("function () public", False),
    ],
)
@pytest.mark.parametrize("ending", [" {}", ";"])
def test_a_header_reads_the_same_either_way(header, plain, ending, monkeypatch):
    assert (plain_function(header, 0, len(header), len(header)) is not None) == plain
    code = f"contract C {{ {header}{ending} }}".encode()
    quick = functions(code)
    monkeypatch.setattr(declarations, "plain_function", lambda *_: None)
    assert quick == functions(code)


def test_openzeppelins_headers_read_the_same_either_way(monkeypatch):
    sources = [path.read_bytes() for path in OPENZEPPELIN.rglob("*.sol")]
    quick = list(map(functions, sources))
    monkeypatch.setattr(declarations, "plain_function", lambda *_: None)
    assert quick == list(map(functions, sources))
    assert sum(map(len, quick)) > 1000
