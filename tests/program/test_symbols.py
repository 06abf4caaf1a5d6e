import pytest

from sentry.solidity.program.index import ProjectIndex
from tests.engine import Memory, contract, program, trace

DIAMOND = """
contract A { function f() public virtual { } }
contract B is A { function f() public virtual override { super.f(); } }
contract C is A { function f() public virtual override { super.f(); } }
contract D is B, C { function f() public override(B, C) { super.f(); } }
"""


def called(code, name, function):
    return [
        f"{frame.function.contract.name}.{frame.function.signature}" for frame in trace(code, name, function).frames
    ]


def test_bases_are_in_the_compilers_order():
    assert [base.name for base in contract(DIAMOND, "D").order] == ["D", "C", "B", "A"]


def test_super_follows_the_deployed_contract():
    assert called(DIAMOND, "D", "f") == ["D.f()", "C.f()", "B.f()", "A.f()"]
    assert called(DIAMOND, "C", "f") == ["C.f()", "A.f()"]


def test_cyclic_inheritance_ends():
    assert {base.name for base in contract("contract A is B {} contract B is A {}", "A").order} == {"A", "B"}


def test_a_function_may_share_its_parameters_type_name():
    code = "contract Log {} contract A { function Log(Log log) public {} }"
    assert contract(code, "A").member("Log")[0].parameter_types[0].contract.name == "Log"


def test_a_virtual_modifier_runs_its_override():
    code = """
    contract A { modifier m() virtual { _; } function f() public m {} }
    contract B is A { modifier m() override { _; } }
    """
    assert called(code, "B", "f") == ["A.f()", "B.m"]


def test_overloads_are_told_apart_by_type():
    code = """contract A {
        function g(uint a) internal {} function g(address a) internal {} function g(uint a, uint b) internal {}
        function f() public { g(msg.sender); g(1); g({b: 1, a: 2}); }
    }"""
    assert called(code, "A", "f")[1:] == ["A.g(address)", "A.g(uint256)", "A.g(uint256,uint256)"]


def test_using_for_and_aliases_resolve_across_cyclic_imports():
    files = {
        "a/A.sol": (
            'import {L as M} from "../L.sol"; contract A { using M for uint; uint x; function f() public { x.g(); } }'
        ),
        "L.sol": (
            'import "./a/A.sol"; library L { function g(uint a) internal view {} function g(bool a) internal view {} }'
        ),
    }
    assert called(files, "A", "f") == ["A.f()", "L.g(uint256)"]


@pytest.mark.parametrize(
    ("pragma", "minor"), [("^0.4.24", 4), (">=0.6.0 <0.8.0", 7), (">=0.6.2", 8), ("0.8.20", 8), ("^0.6.0 || ^0.7.0", 7)]
)
def test_the_version_is_the_newest_that_the_pragma_allows(pragma, minor):
    assert program(f"pragma solidity {pragma};").file("A.sol").version == (0, minor)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("interface IX { function f() external; } contract One is IX { function f() external {} }", "One"),
        ("interface IX { function f() external; } contract X { function f() external {} }", "X"),
        ("interface IX {} contract One is IX {} contract Two is IX {}", None),
    ],
)
def test_a_type_is_followed_only_to_its_one_implementation(code, expected):
    interface = contract(code, "IX")
    found = interface.file.program.implementation(interface)
    assert (found and found.name) == expected


def test_a_standard_interface_is_not_taken_for_the_projects_token():
    interface = contract("interface IERC20 {} contract Ours is IERC20 {}", "IERC20")
    assert interface.file.program.implementation(interface) is None


def test_a_change_affects_heirs_bases_and_callers_but_not_strangers():
    files = {
        "Base.sol": "contract Base {}",
        "IVault.sol": "interface IVault {}",
        "Vault.sol": 'import "./Base.sol"; import "./IVault.sol"; contract Vault is Base, IVault {}',
        "Heir.sol": 'import {Vault as V} from "./Vault.sol"; contract Heir /* a */ is V {}',
        "Caller.sol": 'import "./IVault.sol"; contract Caller {}',
        "Stranger.sol": "contract Stranger {}",
    }
    affected = ProjectIndex(Memory(files), files).affected_by(["Vault.sol"])
    assert affected == {"Base.sol", "Vault.sol", "Heir.sol", "Caller.sol"}
