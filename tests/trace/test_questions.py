import pytest

from sentry.facts.guards import Access, access
from sentry.facts.origins import Writer, who_writes
from sentry.flow.trace import values
from tests.engine import alerts, findings, trace

STATE = "address owner; uint x; uint y; mapping(address => bool) admins; mapping(uint => address) holders;"


def traced(body, extra="", header=""):
    return trace(f"contract A {{ {STATE} {extra} function f(uint n) public {header} {{ {body} }} }}", "A", "f")


@pytest.mark.parametrize(
    ("body", "ordered"),
    [
        ("x = 1; y = 1;", True),
        ("if (n > 0) x = 1; else y = 1;", False),
        ("if (n > 0) { x = 1; return; } y = 1;", False),
        ("if (n > 0) x = 1; y = 1;", True),
        ("while (n > 0) { x = 1; break; } y = 1;", True),
        ("assembly { switch n case 0 { sstore(x.slot, 1) } default { sstore(y.slot, 1) } }", False),
    ],
)
def test_effects_are_ordered_along_paths(body, ordered):
    writes = {write.place.name: write for write in traced(body).writes}
    assert writes["x"].precedes(writes["y"]) == ordered


def test_order_holds_within_one_round_of_a_loop():
    first, second = traced("for (uint i; i < n; ++i) { x = 1; y = 1; }").writes
    assert first.precedes(second)
    assert not second.precedes(first)
    assert first.loop is second.loop is not None


def test_what_always_reverts_has_no_effect():
    assert [write.place.name for write in traced("if (n > 0) { x = 1; revert(); } y = 1;").writes] == ["y"]


def test_a_modifier_wraps_the_body():
    order = traced("y = 1;", "modifier m() { x = 1; _; owner = address(0); }", "m").writes
    assert [write.place.name for write in order] == ["x", "y", "owner"]


def test_a_constant_argument_prunes_the_callee():
    assert not traced("g(false);", "function g(bool b) internal { if (b) x = 1; }").writes


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("", Access.ANYONE),
        ("require(msg.sender == owner);", Access.PRIVILEGED),
        ("if (msg.sender != owner && !admins[msg.sender]) revert();", Access.PRIVILEGED),
        ("if (msg.sender != owner) require(admins[msg.sender]);", Access.PRIVILEGED),
        ("require(allowed(msg.sender));", Access.PRIVILEGED),
        ("assembly { if iszero(eq(caller(), sload(owner.slot))) { revert(0, 0) } }", Access.PRIVILEGED),
        ("require(msg.sender == owner || n > 0);", Access.ANYONE),
        ("if (n > 0) require(msg.sender == owner);", Access.ANYONE),
        ("require(!admins[msg.sender]);", Access.ANYONE),
        ("require(msg.sender == tx.origin);", Access.ANYONE),
        ("require(msg.sender == holders[n]);", Access.HOLDER),
        ("require(ecrecover(bytes32(n), 27, 0, 0) == owner);", Access.SIGNED),
        ("notOnDisk();", Access.UNSURE),
    ],
)
def test_a_guard_is_what_every_path_demands_of_the_caller(body, expected):
    helper = (
        "function allowed(address a) internal view returns (bool) { if (a == owner) return true; return admins[a]; }"
    )
    found = traced(body + " x = 1;", helper)
    assert access(found, found.writes[-1]) is expected


def test_a_later_guard_counts():
    found = traced("x = 1; require(msg.sender == owner);")
    assert access(found, found.writes[0]) is Access.PRIVILEGED


@pytest.mark.parametrize(
    ("expression", "origins"),
    [
        ("n + 1", values.ARGUMENT),
        ("g(block.timestamp)", values.TIME),
        ("uint160(msg.sender)", values.SENDER),
        ("n > 0 ? y : 5", values.STORAGE),
        ("7 * 6", 0),
    ],
)
def test_values_keep_their_origin(expression, origins):
    found = traced(f"x = {expression};", "function g(uint a) internal pure returns (uint) { return a * 2; }")
    assert found.writes[0].value.origins == origins


def test_a_pointer_resolves_to_a_field_of_the_callers_own_account():
    extra = "struct S { uint a; } mapping(address => S) all; function g(S storage s) internal { s.a = 1; }"
    place = traced("g(all[msg.sender]);", extra).writes[0].place
    assert (place.name, place.is_callers) == ("all.a", True)


def test_who_writes_each_variable():
    code = """contract A {
        uint a; uint b = 1; uint c; uint d; address owner = msg.sender;
        function setC() public { require(msg.sender == owner); c = 1; }
        function setD() public { d = 1; }
        function f() public view returns (uint) { return a + b + c + d; }
    }"""
    found = trace(code, "A", "f")
    assert [who_writes(found.deployment, read.place) for read in found.reads] == list(Writer)


def test_an_unknown_modifier_gives_a_near_miss_and_no_alert():
    code = (
        'import "gone/Gate.sol"; contract A is Gate {'
        " function f() public gated { selfdestruct(payable(msg.sender)); } }"
    )
    assert alerts(code) == []
    assert [f.rejected for f in findings(code) if f.rejected] == ["gated could not be read and may check the caller"]


def test_an_inherited_fault_is_one_finding_in_the_base():
    files = {
        "Base.sol": "abstract contract Base { function _pay() internal { msg.sender.call{value: 1}(''); } }",
        "Heirs.sol": """import "./Base.sol";
            contract One is Base { function f() public { _pay(); } } contract Two is Base {
            function g() public { _pay(); } }""",
    }
    found = [f.location.path for f in findings(files) if f.rule == "unchecked_external_call/low_level_call"]
    assert found == ["Base.sol"]


def test_a_files_findings_do_not_depend_on_the_other_targets():
    files = {
        "Base.sol": "abstract contract Base { address to; function set(address a) public { to = a; } }",
        "Heir.sol": (
            'import "./Base.sol"; contract Heir is Base {'
            " function pay() public payable { payable(to).transfer(msg.value); } }"
        ),
    }
    assert alerts(files, ["Base.sol"]) == [("access_control/missing_check", "set")]
    assert findings(files, ["Base.sol"]) == [f for f in findings(files) if f.location.path == "Base.sol"]
