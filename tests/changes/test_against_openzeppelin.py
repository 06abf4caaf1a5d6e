"""Our verdicts on seeded upgrades against those of @openzeppelin/upgrades-core. Needs `npm ci`."""

import copy
import random
import re
from itertools import count

from benchmarks.compare_upgrades import they_accept, we_accept
from tests.engine import contract

TYPES = ["bool", "address", "uint8", "uint96", "uint128", "uint256", "int256", "bytes32", "string", "uint64[]"]
TYPES += ["uint256[3]", "mapping(address => uint256)"]
TEMPLATE = """
struct Entry {{ {Entry} }}
contract First {{ {First} uint256[{gap}] __gap; }}
contract Second {{ {Second} }}
contract Vault is {bases} {{
    /// @custom:storage-location erc7201:{identifier}
    struct Main {{ {Main} }}
    mapping(uint256 => Entry) entries;
    {Vault}
}}"""
LISTS = ["Entry", "First", "Second", "Main", "Vault"]


def source(version):
    lists = {name: " ".join(f"{kind} {variable};" for kind, variable in version[name]) for name in LISTS}
    return TEMPLATE.format(**version | lists)


def upgrade(chance, names):
    """Two versions, one edit apart."""
    old = {name: [(chance.choice(TYPES), next(names)) for _ in range(chance.randint(2, 4))] for name in LISTS}
    old |= {"gap": 50, "bases": "First, Second", "identifier": "main"}
    new = copy.deepcopy(old)
    fields = new[chance.choice(LISTS)]
    at = chance.randrange(len(fields))
    match chance.choice(["insert", "append", "append", "remove", "swap", "retype", "rename", "gap", "gap", "other"]):
        case "insert":
            fields.insert(at, (chance.choice(TYPES), next(names)))
        case "append":
            fields.append((chance.choice(TYPES), next(names)))
        case "remove":
            del fields[at]
        case "swap":
            fields[at - 1], fields[at] = fields[at], fields[at - 1]
        case "retype":
            fields[at] = chance.choice(TYPES), fields[at][1]
        case "rename":
            fields[at] = fields[at][0], next(names)
        case "gap":
            new["First"].append((chance.choice(TYPES), next(names)))
            new["gap"] -= chance.choice([0, 1, 1, 1, 2])
        case "other":
            new |= chance.choice([{"bases": "Second, First"}, {"identifier": "moved"}])
    return source(old), source(new)


def test_seeded_upgrades_get_openzeppelins_verdict():
    chance, names = random.Random(1), (f"v{number}" for number in count())
    upgrades = [upgrade(chance, names) for _ in range(150)]
    sources = {f"{number}_{side}.sol": pair[side] for number, pair in enumerate(upgrades) for side in (0, 1)}
    # Where it may take renames for granted, it takes a swap of two variables of one type for two of them.
    renames = [{*re.findall(r"v\d+", old)} != {*re.findall(r"v\d+", new)} for old, new in upgrades]
    theirs = they_accept(sources, [(f"{n}_0.sol:Vault", f"{n}_1.sol:Vault", each) for n, each in enumerate(renames)])
    ours = [we_accept(contract(old, "Vault"), contract(new, "Vault")) for old, new in upgrades]
    assert min(theirs.count(True), theirs.count(False)) > 30
    assert [
        (pair, verdict) for pair, verdict, other in zip(upgrades, ours, theirs, strict=True) if verdict != other
    ] == []
