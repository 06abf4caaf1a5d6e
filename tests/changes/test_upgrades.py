"""Whether an upgrade is safe to ship: slots that code picks, unused room, other evidence of a proxy, initializers."""

import json

import pytest

from tests.support.marked import both, marked_lines

HEADER = """pragma solidity ^0.8.29;
import "@openzeppelin/contracts-upgradeable/proxy/utils/Initializable.sol";
import "@openzeppelin/contracts-upgradeable/access/OwnableUpgradeable.sol";
import "@openzeppelin/contracts/utils/StorageSlot.sol";
"""


def proxied(members, before="", bases="Initializable"):
    closed = "constructor() { _disableInitializers(); }" * ("constructor" not in members)
    return f"{before}\ncontract A is {bases} {{ {closed}\n{members}\n}}"


def alerts(repo, template, **others):
    before, after = both(HEADER + template)
    repo.commit({"src/A.sol": before, **others})
    repo.write({"src/A.sol": after})
    report = repo.report("--class=upgrade_safety", "--changed-since=HEAD")
    assert report["problems"] == []
    new = [f for f in report["findings"] if f["state"] == "new" and f["tier"] == "alert"]
    return [(f["rule"].partition("/")[2], f["severity"], f["location"]["line"]) for f in new], marked_lines(after)


def at(slot, struct="S", modifiers="pure"):
    return (
        f"function _s() internal {modifiers} returns ({struct} storage s) {{ bytes32 p = {slot}; "
        f"assembly {{ s.slot := p }} }}"
    )


def keyed(encoded):
    return f"""mapping(bytes32 => bool) used; function f(address a, uint n) external {{
    bytes32 key = keccak256({encoded}); // here
    require(!used[key]); used[key] = true; }}"""


STRUCT = "struct S { uint a; uint b; }"
GROWN = "struct S {\n«→uint z;» // here\nuint a; uint b; }"
AT = "function _at(bytes32 p) private pure returns (S storage s) { assembly { s.slot := p } }"
X, X_TO_Y = 'keccak256("x")', 'keccak256("«x→y»")'
GETTER = f"function _slot() internal pure virtual returns (bytes32) {{ return {X}; }}"
DERIVED = 'import "@openzeppelin/contracts/utils/SlotDerivation.sol";'
INIT = "function initialize() external initializer"
SET_UP = "address admin; uint fee; function setFee(uint f) external { require(msg.sender == admin); fee = f; }"
FIRST = f"{SET_UP} function initialize(address a) external initializer {{ admin = a; }}"
SECOND = f"{FIRST} function initializeV2() external reinitializer(2) {{ fee = 2; }}"
CAP = "«→uint cap; function fits(uint n) external view returns (bool) { return n <= cap; }»"
USES_A = "function f() external view returns (uint) { return a; }"

UNSAFE = {
    "namespace deleted": (
        f"contract A is Initializable {{ // here\n«{STRUCT} {at(X)}→» }}",
        "storage_removed",
        "medium",
    ),
    "namespace made plain": (proxied(f"«{STRUCT} {at(X)}→uint a; uint b;» // here"), "storage_moved", "high"),
    "member made plain": (
        proxied(f"struct S {{ uint a; «uint b;→» }} {at(X)}\n«→uint b;» // here"),
        "storage_moved",
        "high",
    ),
    "namespace renamed, moved and grown": (
        proxied(f"struct «S→T» {{ uint a; uint b; «→uint c;» }}\n{at(X_TO_Y, '«S→T»')} // here"),
        "namespace_changed",
        "high",
    ),
    "member at a parameter's slot": (
        proxied(f"{GROWN} {AT} function f() external view returns (uint) {{ return _at({X}).a; }}"),
        "storage_moved",
        "high",
    ),
    "parameter's slot": (
        proxied(f"{STRUCT} {AT}\nfunction f() external view returns (uint) {{ return _at({X_TO_Y}).a; }} // here"),
        "namespace_changed",
        "high",
    ),
    "member at an immutable's slot": (
        proxied(f"{GROWN} bytes32 immutable P; constructor(bytes32 p) {{ P = p; }} {at('P', modifiers='view')}"),
        "storage_moved",
        "high",
    ),
    "immutable's slot": (
        proxied(
            f"{STRUCT}\nbytes32 immutable P; // here\nconstructor() {{ P = {X_TO_Y}; }} {at('P', modifiers='view')}"
        ),
        "namespace_changed",
        "high",
    ),
    "slot handed to a base": (
        f"abstract contract B is Initializable {{ {STRUCT}\nbytes32 immutable P; // here\n"
        f"constructor(bytes32 p) {{ P = p; }} {at('P', modifiers='view')} }} contract A is B({X_TO_Y}) {{}}",
        "namespace_changed",
        "high",
    ),
    "derived slot": (
        proxied(
            f'using SlotDerivation for *; {STRUCT}\nstring constant N = "«x→y»";\n{at("N.erc7201Slot()")} // here',
            DERIVED,
        ),
        "namespace_changed",
        "high",
    ),
    "overridden getter": (
        f"abstract contract B is Initializable {{ {STRUCT} {GETTER} {at('_slot()')} }} contract A is B {{\n"
        '«→function _slot() internal pure override returns (bytes32) { return keccak256("y"); }» // here\n}',
        "namespace_changed",
        "high",
    ),
    "a struct for each id": (
        proxied(
            f"{STRUCT} function _s(uint id) internal pure returns (S storage s) {{\n"
            'bytes32 p = keccak256(abi.encode("«x→y»", id)); // here\nassembly { s.slot := p } }'
        ),
        "namespace_changed",
        "high",
    ),
    "slot of sstore": (
        proxied(
            f"bytes32 constant P = {X_TO_Y}; // here\nfunction f() external {{ bytes32 p = P; "
            f"assembly {{ sstore(p, 1) }} }}"
        ),
        "namespace_changed",
        "high",
    ),
    "slot of StorageSlot": (
        proxied(
            f"bytes32 constant P = {X_TO_Y}; // here\nfunction f() external {{ "
            f"StorageSlot.getUint256Slot(P).value = 1; }}"
        ),
        "namespace_changed",
        "high",
    ),
    "layout at a namespace": (
        proxied(
            f"""uint n; «→{STRUCT}\n{at('bytes32(erc7201("m"))')}» // here""",
            bases='Initializable layout at erc7201("m")',
        ),
        "namespace_reused",
        "high",
    ),
    "layout at an unknown slot": (
        'import "gone/Slots.sol";\ncontract A is Initializable «→layout at Slots.START» { // here\nuint a; }',
        "storage_moved",
        "high",
    ),
    "a type that several variables have": (
        proxied("P a; P b; P c;", "type P is «uint64→uint128»; // here"),
        "storage_moved",
        "high",
    ),
    "a length that several variables have": (
        proxied("uint[N] public a; uint[N] public b; uint c;", "uint constant N = «2→3»; // here"),
        "storage_moved",
        "high",
    ),
    "raised, and resets what is in use": (
        proxied(
            "uint n; function f() external { n += 1; }\n"
            "function initialize() external «initializer→reinitializer(2)» { n = 1; } // here"
        ),
        "open_reinitializer",
        "medium",
    ),
    "nobody may upgrade again": (
        proxied(
            f"address a; «→address b;»\n{INIT} {{ a = msg.sender; «→b = msg.sender;» }} // here\n"
            "function upgradeTo(address) external { require(msg.sender == «a→b»); }"
        ),
        "unset_variable",
        "high",
    ),
    "keys are packed": (proxied(keyed("abi.«encode→encodePacked»(a, n)")), "key_changed", "medium"),
    "keys take in more": (proxied(keyed("abi.encode(a, n«→, block.chainid»)")), "key_changed", "medium"),
    "stored function": (
        proxied("uint a;\n«→function(uint) internal returns (uint) curve;» // here"),
        "stored_function",
        "medium",
    ),
    "used, though called unused": (
        proxied(
            "mapping(«address→uint» => uint) unusedRewards; "
            "// here\nfunction f() external { unusedRewards[«msg.sender→1»] = 1; }"
        ),
        "storage_retyped",
        "high",
    ),
    "used by an heir, though called a gap": (
        "contract B is Initializable {\n«→uint x;» // here\nuint[50] __gap; } "
        "contract A is B { function f() external { __gap[3] = 1; } }",
        "storage_moved",
        "high",
    ),
    "an unused variable is inserted": (proxied(f"«→uint x;» // here\nuint a; {USES_A}"), "storage_moved", "high"),
    "a retired slot is used again": (
        proxied("uint «__deprecated_fee→cap»; // here\n«→function f() external view returns (uint) { return cap; }»"),
        "storage_removed",
        "medium",
    ),
    "replaced, not renamed": (
        proxied(
            "uint «fee→cap»; // here\nfunction f(uint n) external { «fee = n;→» } "
            "function g(uint n) external { «→require(n < cap);» }"
        ),
        "storage_removed",
        "medium",
    ),
    "next version beside it": (
        proxied("uint a;") + "«→\ncontract AV2 is Initializable {\nuint x; // here\nuint a; }»",
        "storage_moved",
        "medium",
    ),
    "set only by the initializer": (
        proxied(f"uint a; {CAP}\n{INIT} {{ a = 1; «→cap = 9;» }} // here"),
        "unset_variable",
        "medium",
    ),
    "member set only by the initializer": (
        proxied(
            f"struct S {{ uint a; «→uint b;» }} {at(X)}\n{INIT} {{ _s().a = 1; «→_s().b = 9;» }} // here\n"
            "function f() external view returns (uint) { return _s().«a→b»; }"
        ),
        "unset_variable",
        "medium",
    ),
    "new owner who is never set": (
        proxied(
            f"uint a;\n{INIT} {{ a = 1; «→__Ownable_init(msg.sender);» }} "
            f"// here\n«→function f() external onlyOwner {{ a = 2; }}»",
            bases="Initializable«→, OwnableUpgradeable»",
        ),
        "unset_variable",
        "medium",
    ),
    "set by a reinitializer that has run": (
        proxied(f"{FIRST} {CAP}\nfunction initializeV2() external reinitializer(2) {{ fee = 2; «→cap = 9;» }} // here"),
        "unset_variable",
        "medium",
    ),
    "raised reinitializer": (
        proxied(
            f"{SET_UP}\nfunction initialize(address a) external «initializer→reinitializer(2)» {{ admin = a; }} // here"
        ),
        "open_reinitializer",
        "medium",
    ),
    "reinitializer that is never used up": (
        proxied(
            f"{SET_UP}\nfunction initialize(address a) external "
            f"«initializer→reinitializer(_getInitializedVersion() + 1)» // here\n"
            "{ admin = a; }"
        ),
        "open_reinitializer",
        "high",
    ),
    "version used again": (
        proxied(f"{SECOND} {CAP}\n«→function initializeV3() external reinitializer(2) {{ cap = 9; }}» // here"),
        "reinitializer_version",
        "medium",
    ),
    "two new reinitializers": (
        proxied(
            f"{FIRST} {CAP} «→function initializeV2() external reinitializer(2) {{ cap = 9; }}\n"
            "function initializeV3() external reinitializer(3) { fee = 1; }» // here"
        ),
        "reinitializer_version",
        "medium",
    ),
}
SAFE = {
    "keys of whole words are packed": proxied(keyed("abi.«encode→encodePacked»(n, n)")),
    "keys come from a renamed argument": proxied(keyed("abi.encode(«a→b», n)").replace("address a", "address «a→b»")),
    "slot moves into a helper": proxied(f"{STRUCT} {GETTER} {at(f'«{X}→_slot()»')}"),
    "slot becomes a parameter": proxied(
        f"{STRUCT} «{at(X)}→{AT} function _s() internal pure returns (S storage) {{ return _at({X}); }}»"
    ),
    "derived, and written out": proxied(
        f"""{STRUCT} {at('«bytes32(erc7201("x"))→SlotDerivation.erc7201Slot("x")»')}""", DERIVED
    ),
    "library no longer named": f"library L {{ {STRUCT} {at(X)} }}"
    + proxied("function f() external { «L._s().a = 1;→» }"),
    "constant of a slot renamed": proxied(
        f"bytes32 constant «P→Q» = {X}; function f() external {{ bytes32 p = «P→Q»; assembly {{ sstore(p, 1) }} }}"
    ),
    "the same unknown start": 'import "gone/Slots.sol"; '
    "contract A is Initializable layout at Slots.START { uint a; «→uint b;» }",
    "external function stored": proxied("uint a; «→function(uint) external hook;»"),
    "gap with a getter": proxied("«uint32 public __gap;→uint[1] __gap;» uint a;"),
    "gap of any name": proxied(f"«→uint x;» uint[«9→8»] room; uint a; {USES_A}"),
    "padding shrinks": proxied(
        "struct P { uint64 a; «bytes24→uint64 b; bytes16» __free; } P p; "
        "function f() external view returns (uint) { return p.a; }"
    ),
    "padding is used up": proxied(f"uint64 a; «uint192 spare;→uint64 b; uint128 c;» uint d; {USES_A}"),
    "placeholder of any name": proxied(
        f"«address b→uint160 hole»; uint a; {USES_A} «function g() external {{ b = msg.sender; }}→»"
    ),
    "renamed with its setter": proxied(
        "uint «fee→rate»; function «setFee→setRate»(uint n) external { «fee→rate» = n; }"
    ),
    "next version appends": proxied("uint a;") + "«→contract AV2 is Initializable { uint a; uint x; }»",
    "next version of a plain contract": "contract A { uint a; } «→contract AV2 { uint x; uint a; }»",
    "set by a new reinitializer too": proxied(
        f"{CAP} {INIT} {{ «→cap = 9;» }} «→function initializeV2(uint c) external reinitializer(2) {{ cap = c; }}»"
    ),
    "has a setter": proxied(
        f"{SET_UP} {CAP} {INIT} {{ admin = msg.sender; «→cap = 9;» }} "
        f"«→function set(uint c) external {{ require(msg.sender == admin); cap = c; }}»"
    ),
    "renamed, and set as before": proxied(
        f"uint «b→a»; {INIT} {{ «b→a» = 1; }} function f() external view returns (uint) {{ return «b→a»; }}"
    ),
    "guarded reinitializer": proxied(
        f"{FIRST} «→function initializeV2(address a) external reinitializer(2) {{ require(msg.sender == "
        f"admin); admin = a; }}»"
    ),
    "reinitializer renamed": proxied(
        f"{FIRST} function «initializeV2→migrate»() external reinitializer(2) {{ fee = 2; }}"
    ),
    "initializer retired": proxied(
        f"uint a; {USES_A} {CAP} function initialize() external «initializer {{ a = 5; }}→pure {{ revert(); }}»"
        "«→function initializeV3() external reinitializer(3) { a = 5; cap = 2; }»"
    ),
}


@pytest.mark.parametrize("name", UNSAFE)
def test_an_unsafe_upgrade_is_one_alert_on_its_line(repo, name):
    template, kind, severity = UNSAFE[name]
    found, (line,) = alerts(repo, template)
    assert found == [(kind, severity, line)]


@pytest.mark.parametrize("name", SAFE)
def test_a_safe_upgrade_is_quiet(repo, name):
    assert alerts(repo, SAFE[name])[0] == []


def manifest(name):
    storage = [{"label": "b", "contract": "Base"}, {"label": "a", "contract": name}]
    return json.dumps({"manifestVersion": "3.2", "impls": {"ab": {"layout": {"storage": storage, "types": {}}}}})


FACTORY = 'const F = await ethers.getContractFactory("A");\nconst G = await ethers.getContractFactory("Other");\n'
MODULE = 'const impl = m.contract("A");\nconst other = m.contract("Other");\n'
MODULE += 'm.contract("TransparentUpgradeableProxy", [%s, o, "0x"]);'


@pytest.mark.parametrize(
    ("path", "text", "proxied"),
    [
        ("scripts/deploy.js", f'{FACTORY}await upgrades.deployProxy(F, [me], {{ initializer: "setup" }});', True),
        ("scripts/deploy.js", f"{FACTORY}await F.deploy(); await upgrades.deployProxy(G, [me]);", False),
        (
            "scripts/deploy.js",
            f"{FACTORY}F = await ethers.getContractFactory('Other')\nupgrades.deployProxy(F)".replace(";", "\n"),
            False,
        ),
        ("scripts/deploy.js", f"G = other\n{FACTORY}upgrades.deployProxy(G)".replace(";", "\n"), False),
        ("scripts/deploy.js", f"{FACTORY}upgrades.deployProxy(F)".replace("(", "(\r\n").replace(";", "\r\n"), True),
        ("scripts/deploy.js", f"{FACTORY}// await upgrades.deployProxy(F);", False),
        ("scripts/deploy.js", FACTORY.replace(";", "") + "await upgrades.deployProxy(F)", True),
        (
            "scripts/up.ts",
            'await upgrades.upgradeProxy(at("x", 1), await ethers.getContractFactory("src/A.sol:A"));',
            True,
        ),
        ("tasks/beacon.ts", "await upgrades.deployBeacon(new A__factory(signer));", True),
        ("deploy/01.ts", 'await deploy("Book", { contract: "A", from, proxy: { owner } });', True),
        ("deploy/01.ts", 'await deploy("A", { from, proxy: false });', False),
        ("ignition/modules/A.ts", MODULE % "impl", True),
        ("ignition/modules/A.ts", MODULE % "other", False),
        (
            "scripts/deploy.js",
            f'{FACTORY}const a = await F.deploy(); const P = await ethers.getContractFactory("ERC1967Proxy");\n'
            'await P.deploy(await a.getAddress(), "0x");',
            True,
        ),
        (".openzeppelin/mainnet.json", manifest("A"), True),
        (".openzeppelin/mainnet.json", "\ufeff" + manifest("A"), True),
        (".openzeppelin/mainnet.json", manifest("Another"), False),
    ],
)
def test_hardhat_shows_what_is_behind_a_proxy(repo, path, text, proxied):
    found, (line,) = alerts(repo, "contract A {\n«→uint x;» // here\nuint a; }", **{path: text})
    assert found == [("storage_moved", "high", line)] * proxied
