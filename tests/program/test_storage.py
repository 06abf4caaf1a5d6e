"""Our storage layouts against solc's. Needs `npm ci`."""

import random

import pytest

from benchmarks.compare_layouts import compiled, ours, theirs
from sentry.solidity.storage.constants import erc7201
from sentry.solidity.storage.layout import storage_of
from sentry.solidity.storage.namespaces import namespaces_of
from sentry.support.keccak import keccak256
from tests.engine import contract

VALUES = ["bool", "address", "address payable", "uint8", "uint24", "uint96", "uint128", "int136", "uint", "bytes1"]
VALUES += ["bytes20", "bytes32", "Side", "Price", "L.Tick", "Peer"]
FUNCTIONS = ["function (uint) external returns (bool)", "function (function () external) internal"]
LENGTHS = [
    "1",
    "2",
    "3",
    "33",
    "N",
    "N * 2 + 1",
    "50 - N",
    "2 ** 3",
    "(10 / 4) * 2",
    "N / 2",
    "1 << N",
    "M % 4",
    "0x05",
]
PRELUDE = """
enum Side { Buy, Sell } type Price is uint64; interface Peer {} library L { type Tick is int24; }
uint constant N = 3; uint constant M = N ** 2 + 1;
struct Tree { uint8 leaf; Tree[] children; mapping(uint => Tree) named; }
"""


def any_type(chance, structs, depth=2):
    form = chance.choice("vvvvvsbfadm" if depth else "vvvsb")
    if form in "adm":
        inner = any_type(chance, structs, depth - 1)
        inner = "uint8" if inner in FUNCTIONS else inner
        forms = {"a": f"{inner}[{chance.choice(LENGTHS)}]", "d": f"{inner}[]", "m": f"mapping(address => {inner})"}
        return forms[form]
    return chance.choice({"v": VALUES, "s": structs, "b": ["string", "bytes"], "f": FUNCTIONS}[form])


def any_program(chance):
    structs, parts = ["Tree"], [PRELUDE]
    for number in range(3):
        fields = "".join(f"{any_type(chance, structs)} f{at}; " for at in range(chance.randint(1, 4)))
        parts.append(f"struct S{number} {{ {fields}}}")
        structs.append(f"S{number}")
    for number in range(5):
        bases = [f"C{base}" for base in range(number) if chance.random() < 0.5]
        header = f" is {', '.join(bases)}" if bases else ""
        if number == 4 and chance.random() < 0.4:
            header += " layout at " + chance.choice(["7", "2 ** 200 + N", 'erc7201("a.b")'])
        members = []
        for at in range(chance.randint(0, 6)):
            name = f"v{number}_{at}"
            outside = [f"uint8 constant {name} = 1;", f"uint8 immutable {name} = 1;"]
            outside.append(f"{chance.choice(VALUES)} transient {name};")
            members.append(chance.choice([f"{any_type(chance, structs)} {name};"] * 12 + outside))
        parts.append(f"contract C{number}{header} {{ {' '.join(members)} }}")
    return "\n".join(parts)


def test_generated_contracts_have_the_compilers_layout():
    chance = random.Random(1)
    sources = {f"{number}.sol": any_program(chance) for number in range(60)}
    layouts = compiled(sources)
    assert len(layouts) == 7 * len(sources)
    for (path, name), layout in layouts.items():
        assert ours(contract(sources[path], name)) == theirs(layout), sources[path]


def test_a_missing_base_has_an_unknown_size_and_an_interface_has_none():
    code = 'import "gone/Base.sol"; contract A { uint8 a; } contract C is A, IGone, Base { IThing c; bool d; }'
    found = [
        (f.name, f.position.slot, f.position.offset, len(f.position.after)) for f in storage_of(contract(code, "C"))
    ]
    assert found == [("a", 0, 0, 0), ("Base", 1, 0, 0), ("c", 1, 0, 1), ("d", 1, 20, 1)]


@pytest.mark.parametrize("length", ["X", "2 ** 2 ** 2 ** 99", "1 / 0", "1 << 2 ** 99", "gone()"])
def test_a_length_that_cannot_be_worked_out_is_unknown(length):
    code = f"contract C {{ uint constant X = X + X; uint[{length}] a; uint b; }}"
    assert storage_of(contract(code, "C"))[1].position.after


def test_hashes_are_ethereums():
    assert keccak256(b"").hex() == "c5d2460186f7233c927e7db2dcc703c0e500b653ca82273b7bfad8045d85a470"
    assert erc7201(b"example.main") == 0x183A6125C38840424C4A85FA12BAB2AB606C4B6D0E7CC73C0C06BA5300EAB500
    long = "x" * 300  # more than one block
    layout = compiled({"a.sol": f'contract C layout at erc7201("{long}") {{ uint a; }}'})["a.sol", "C"]
    assert int(layout["storageLayout"]["storage"][0]["slot"]) == erc7201(long.encode())


@pytest.mark.parametrize(
    "slot",
    [
        "0x183a6125c38840424c4a85fa12bab2ab606c4b6d0e7cc73c0c06ba5300eab500",
        'keccak256(abi.encode(uint256(keccak256("example.main")) - 1)) & ~bytes32(uint256(0xff))',
        'bytes32(erc7201("example.main"))',
    ],
)
def test_a_struct_is_found_at_the_slot_that_a_library_gives_it(slot):
    code = f"""
    library Lib {{
        bytes32 constant AT = {slot};
        struct Data {{ uint a; }}
        function data() internal pure returns (Data storage d) {{ bytes32 at = AT; assembly {{ d.slot := at }} }}
        function any(bytes32 at) internal pure returns (Data storage d) {{ assembly {{ d.slot := at }} }}
    }}
    contract C {{
        /// @custom:storage-location erc7201:other
        struct Other {{ uint b; }}
        function f() external {{ Lib.data().a = 1; }}
    }}
    contract D {{}}"""
    found = {each.name: each.slot for each in namespaces_of(contract(code, "C"))}
    assert found == {"Data": erc7201(b"example.main"), "Other": erc7201(b"other")}
    assert namespaces_of(contract(code, "D")) == []
