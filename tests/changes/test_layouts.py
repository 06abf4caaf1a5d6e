"""What a change to a contract behind a proxy gives, from the command line."""

import json
import re
from pathlib import Path

import pytest

from tests.support.schemas import checked_sarif

CASES = sorted((Path(__file__).parent / "layouts").glob("*.change"))
HEADER = """pragma solidity ^0.8.24;
import "@openzeppelin/contracts-upgradeable/proxy/utils/Initializable.sol";
import "@openzeppelin/contracts-upgradeable/proxy/utils/UUPSUpgradeable.sol";
"""
ONLY = ("--class=upgrade_safety", "--changed-since=HEAD")


def versions(template):
    """`«old→new»` marks an edit."""
    return [HEADER + re.sub("«(.*?)→(.*?)»", rf"\{side}", template, flags=re.S) for side in (1, 2)]


def edit(repo, template, **others):
    before, after = versions(template)
    repo.commit({"src/A.sol": before, **others})
    repo.write({"src/A.sol": after})


def found(repo, *args):
    report = repo.report("--leads", *(args or ONLY))
    assert {problem["kind"] for problem in report["problems"]} <= {"layout"}
    return [f for f in report["findings"] if not f["suppression"] and f["state"] != "existing"]


def kinds(repo, *args):
    return [f["rule"].partition("/")[2] + "?" * (f["tier"] == "lead") for f in found(repo, *args)]


def proxied(members, before=""):
    return f"{before}\ncontract A is Initializable {{\n{members}\n}}"


def namespace(members, identifier="a"):
    return f"""
    /// @custom:storage-location erc7201:{identifier}
    struct Data {{ {members} }}
    bytes32 constant AT = keccak256(abi.encode(uint256(keccak256("{identifier}")) - 1)) & ~bytes32(uint256(0xff));
    function data() internal pure returns (Data storage d) {{ assembly {{ d.slot := AT }} }}"""


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_cases(repo, case):
    lines = case.read_text().splitlines()
    repo.commit({"src/A.sol": "\n".join(line for line in lines if not line.endswith("// after"))})
    repo.write({"src/A.sol": "\n".join(line for line in lines if not line.endswith("// before"))})
    expected = {"blocked": (1, ["storage_moved"]), "quiet": (0, [])}[lines[0].removeprefix("// expect: ")]
    assert (repo.run("audit", "--changed-since=HEAD").status, kinds(repo)) == expected


HEIR = "contract A is B { uint last; }"
TWO = "contract B { uint b; } contract C { uint c; }"
OWNABLE = 'import "@openzeppelin/contracts-upgradeable/access/OwnableUpgradeable.sol";'
GAINS = "contract A is Initializable«→, OwnableUpgradeable» { uint a; }"
EDITS = {
    "inserted": (proxied("uint a; «→uint x;» uint b;"), "storage_moved", "x is inserted, which moves b"),
    "removed": (proxied("uint a; «uint x;→» uint b;"), "storage_moved", "x is removed, which moves b"),
    "made immutable": (proxied("uint «→immutable» a; uint b;"), "storage_moved", "a is removed"),
    "swapped": (proxied("«uint a; uint b;→uint b; uint a;»"), "storage_moved", "changes places"),
    "offset": (proxied("uint8 a; «→bool x;» uint8 b;"), "storage_moved", "x is inserted"),
    "widened": (proxied("«uint128→uint256» a; uint128 b;"), "storage_moved", "uint128 to uint256, which moves b"),
    "retyped": (proxied("«uint→int» a;"), "storage_retyped", "from uint256 to int256"),
    "replaced": (proxied("«uint a→address b»;"), "storage_retyped", "takes the place of a"),
    "key": (proxied("mapping(«uint→address» => uint) a;"), "storage_retyped", "mapping(address => uint256)"),
    "length": (proxied("uint[N] a; uint b;", "uint constant N = «2→3»;"), "storage_moved", "uint256[3]"),
    "last removed": (proxied("uint a; «uint b;→»"), "storage_removed", "b is removed"),
    "two removed": (proxied("uint a; «uint b; uint c;→»"), "storage_removed", "b is removed with 1 more"),
    "named old": (
        proxied("«→address oldOwner;» address owner; function f() public { oldOwner = owner; }"),
        "storage_moved",
        "moves owner",
    ),
    "member": (proxied("struct S { «→uint x;» uint y; } mapping(uint => S) a; S b; uint c;"), "storage_moved", "in S"),
    "struct grows": (proxied("struct S { uint y; «→uint z;» } S a; uint b;"), "storage_moved", "moves b"),
    "element grows": (proxied("struct S { uint y; «→uint z;» } S[] a;"), "storage_moved", "every element of a"),
    "enum": (proxied("enum E { X, «→New,» Y } E a; E b;"), "storage_retyped", "E.Y was stored as 1 and is now 2"),
    "value type": (proxied("P a;", "type P is «uint64→int64»;"), "storage_retyped", "from uint64 to int64"),
    "base appends": (f"contract B is Initializable {{ uint a; «→uint x;» }} {HEIR}", "storage_moved", "moves last"),
    "gap kept": (f"contract B is Initializable {{ «→uint x;» uint[50] __gap; }} {HEIR}", "storage_moved", "needs 49"),
    "gap cut": (f"contract B is Initializable {{ uint[«50→40»] __gap; }} {HEIR}", "storage_moved", "moves last"),
    "gap of a library": ("abstract contract B { «→uint x;» uint[50] __gap; }", "gap_size", "any heir"),
    "gap of a leaf": (proxied("«→uint x;» uint[50] __gap;"), "gap_size?", "any heir"),
    "bases": (f"{TWO} contract A is Initializable, «B, C→C, B» {{}}", "storage_moved", "bases of A are reordered"),
    "new base": (f"{TWO} contract A is Initializable, B«→, C» {{ uint a; }}", "storage_moved", "gains the base C"),
    "start": ("contract A is Initializable «→layout at 9» { uint a; }", "storage_moved", "starts elsewhere"),
    "after a missing base": ("contract A is GoneUpgradeable { «→uint x;» uint a; }", "storage_moved", "moves a"),
    "new missing base": ("contract A is Initializable«→, Gone» { uint a; }", "storage_moved?", "may move a"),
    "base of version 4": (f"{OWNABLE} {GAINS} function f() {{ __Ownable_init(); }}", "storage_moved", "gains"),
    "in a namespace": (proxied(namespace("«→uint x;» uint y;")), "storage_moved", "x is inserted in Data"),
    "namespace": (proxied(namespace("uint y;", "«a→b»")), "namespace_changed", "Data moves to another slot"),
    "annotation": (proxied(namespace("uint y;").replace(":a", ":«a→b»")), "namespace_annotation", "annotated as b"),
    "into a namespace": (proxied(f"«uint y;→{namespace('uint y;')}»"), "storage_moved", "moves into a namespace"),
    "upgrade": ("contract A is «UUPSUpgradeable→Initializable» {}", "lost_upgrade", "A has no upgrade function"),
}
SAFE = {
    "appended": proxied("uint a; «→uint b;»"),
    "renamed": proxied("uint «a→x»; uint «b→y»;"),
    "contract renamed": "contract «A→B» is Initializable { uint a; «→uint b;» }",
    "fills a slot": proxied("uint128 a; «→uint128 x;» uint b;"),
    "no slot": proxied("«→uint constant X = 1; uint immutable y; uint transient z;» uint a;"),
    "interface": proxied("«address→IERC20» a; «IOld→INew» b; uint c;"),
    "grows in a mapping": proxied("struct S { uint y; «→uint z;» } mapping(uint => S) a; uint b;"),
    "recursive": proxied("struct S { S[] kids; uint «y→z»; } S a; uint b;"),
    "enum appended": proxied("enum E { X, Y«→, Z» } E a;"),
    "gap shrinks": f"contract B is Initializable {{ «→uint x; bool y; bool z;» uint[«50→48»] __gap; }} {HEIR}",
    "after the gap": f"contract B is Initializable {{ uint[«50→49»] __gap; «→uint x;» }} {HEIR}",
    "gap used up": f"contract B is Initializable {{ «uint[1] __gap→uint x»; }} {HEIR}",
    "moved to a base": "contract B is Initializable { «→uint a;» } contract A is B { «uint a;→» uint b; }",
    "retired": proxied("«uint a; address b;→uint[2] __deprecated;» uint c; «→uint d;»"),
    "retired in a struct": proxied("«uint8 a; uint b;→struct Old { uint[2] x; } Old legacy;» uint c;"),
    "retired and declared again": proxied("uint «a→a_deprecated»; uint b; «→uint a;»"),
    "renamed from": proxied("«uint a; uint b;→/// @custom:oz-renamed-from a\nuint x; uint b; uint a;»"),
    "retyped from": proxied("«bool→/// @custom:oz-retyped-from bool\nuint8» a;"),
    "base of version 5": f"{OWNABLE} {GAINS} function f() {{ __Ownable_init(msg.sender); }}",
    "stateless base": "contract B {} contract A is Initializable«→, B, IGone» { uint a; }",
    "namespace appended": proxied(namespace("uint y; «→uint z;»")),
    "slot written out": proxied(
        namespace("uint y;", "example.main").replace(
            "AT = ", "AT = «→0x183a6125c38840424c4a85fa12bab2ab606c4b6d0e7cc73c0c06ba5300eab500; bytes32 constant X = »"
        )
    ),
    "no proxy": "contract A { «→uint x;» uint a; }",
    "becomes upgradeable": "contract A «→is Initializable» { «→uint x;» uint a; }",
}


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_that_breaks_the_layout_is_one_finding(repo, name):
    template, kind, words = EDITS[name]
    edit(repo, template)
    assert kinds(repo) == [kind]
    assert words in found(repo)[0]["message"]


@pytest.mark.parametrize("name", SAFE)
def test_a_safe_edit_is_quiet(repo, name):
    edit(repo, SAFE[name])
    assert found(repo) == []


INSERTED = "{ «→uint x;» uint a; function initialize() external {} }"
PROXY = "contract P { fallback() external { assembly { pop(delegatecall(gas(), sload(9), 0, 0, 0, 0)) } } }"
BY_HELPER = """contract P {
    address TARGET; fallback() external { _pass(); } function _pass() private { _on(); }
    function _on() private { t.delegatecall(msg.data); }
}"""
DIAMOND = "contract D { mapping(bytes4 => address) f; fallback() external { f[msg.sig].delegatecall(msg.data); } }"
LIBRARY = (
    f"library L {{ {namespace('«→uint x;» uint y;')} }} contract A {{ function f() external {{ L.data().y = 1; }} }}"
)
CLOSED = "bool ready; uint a; function initialize() external { if (ready) revert(); ready = true; a = 2; }"
CLONES = "contract F { address t; function f() external { address c = Clones.clone(t); A(c).initialize(); } }"


@pytest.mark.parametrize(
    ("template", "script", "upgradeable"),
    [
        (f"contract A is Initializable {INSERTED} {CLONES}", "", False),
        (f"contract A is UUPSUpgradeable {INSERTED} {CLONES}", "", True),
        (f"contract A is Initializable {INSERTED} {CLONES}", "new UpgradeableBeacon(address(new A()));", True),
        (f"contract A is Initializable {INSERTED} contract F {{ A a = new A(); }}", "", False),
        (f"contract A {INSERTED}", "", False),
        (f"contract A {INSERTED}", "A impl = new A(); new ERC1967Proxy(address(impl), data);", True),
        (f"contract A {INSERTED}", 'Upgrades.deployTransparentProxy("A.sol", admin, data);', True),
        (f"/// @custom:oz-upgrades\ncontract A {INSERTED}", "", True),
        (f"contract A {INSERTED} {PROXY}", "", True),
        (f"contract A {INSERTED} {BY_HELPER.replace('TARGET', 't')}", "", True),
        (f"contract A {INSERTED} {BY_HELPER.replace('TARGET', 'immutable t')}", "", False),
        (f"contract A {INSERTED} {BY_HELPER.replace('TARGET', 't').replace('{ _on(); }', '{}')}", "", False),
        (f"contract A {{ «→uint x;» uint a; }} {PROXY}", "", False),
        (f"contract S {{ «→uint x;» uint a; }} contract A is S {{}} {PROXY.replace('P {', 'P is S {')}", "", True),
        (f"contract A {{ «→uint x;» {CLOSED} constructor() {{ ready = true; }} }}", "", True),
        (f"contract A {{ «→uint x;» {CLOSED} constructor() {{ a = 1; }} }}", "", False),
        ("contract A { «→uint x;» uint a; uint[9] __gap; }", "", True),
        ("contract A { «→uint x;» uint a; uint[9] __gap; constructor() { a = 1; } }", "", False),
        (LIBRARY, "", False),
        (f"{LIBRARY} {DIAMOND}", "", True),
        (f"struct App {{ «→uint x;» uint y; }} contract A {{ App s; }} {DIAMOND}", "", True),
    ],
)
def test_only_evidence_of_a_proxy_freezes_a_layout(repo, template, script, upgradeable):
    edit(repo, template, **{"script/Deploy.s.sol": f"contract Deploy {{ function run() external {{ {script} }} }}"})
    assert kinds(repo) == ["storage_moved"] * upgradeable


def test_one_edit_is_one_alert_however_many_heirs_it_shifts(repo):
    heirs = {f"src/H{n}.sol": f'import "./A.sol"; contract H{n} is B, Initializable {{ uint h{n}; }}' for n in range(5)}
    edit(repo, "contract B {\nuint a;\n«→uint x;»\n}", **heirs)
    (finding,) = found(repo)
    assert (finding["location"]["path"], finding["location"]["line"]) == ("src/A.sol", 6)
    assert "the same goes for H1, H2, H3 and 1 more" in finding["message"]


def test_two_edits_are_two_alerts_and_a_comment_accepts_one(repo):
    edit(repo, proxied("«→// sol-sentry: ignore[upgrade_safety] migrated\nuint x;»\nuint a;\n«→uint y;»\nuint b;"))
    assert [finding["message"][:13] for finding in found(repo)] == ["y is inserted"]


def test_without_a_base_such_a_comment_is_not_called_unused(project):
    project.write({"A.sol": proxied("// sol-sentry: ignore[upgrade_safety] migrated\nuint x;")})
    assert project.report()["unused_ignores"] == []


def test_a_merge_is_not_blocked_for_what_the_other_parent_did(repo):
    before, after = versions(EDITS["inserted"][0])
    repo.commit({"src/A.sol": before})
    repo.git("switch", "--quiet", "--create", "other")
    repo.commit({"src/A.sol": after})
    repo.git("switch", "--quiet", "main")
    repo.commit({"src/B.sol": "contract B {}"})
    repo.git("merge", "--no-commit", "other")
    assert repo.run("audit", "--staged").status == 0


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("code.delegatecall(data);", ["open_implementation"]),
        ("selfdestruct(payable(code));", ["open_implementation"]),
        ("address(this).delegatecall(data);", []),
        ("if (address(this) == SELF || code == SELF) revert(); code.delegatecall(data);", []),
        ("code.call(data);", []),
    ],
)
def test_an_open_implementation_is_reported_only_if_its_owner_can_destroy_it(project, body, expected):
    members = f"""address immutable SELF = address(this);
        function initialize() external initializer {{ __Ownable_init(msg.sender); }}
        function run(address code, bytes calldata data) external onlyOwner {{ {body} }}"""
    project.write({"A.sol": f"{HEADER}{OWNABLE} contract A is OwnableUpgradeable {{ {members} }}"})
    assert kinds(project, "--class=upgrade_safety") == expected


def test_an_annotation_allows_an_initial_value(project):
    codes = versions(
        proxied("""«→/// @custom:oz-upgrades-unsafe-allow state-variable-assignment»
    uint rate = 5;
    uint total;
    function initialize() external initializer { total = 1; }
    function grow() external { total *= rate; }""")
    )
    rule = "--class=uninitialized_storage/constructor_in_proxy"
    assert [kinds(project.write({"A.sol": code}), rule) for code in codes] == [["constructor_in_proxy"], []]


def test_a_contract_is_followed_to_another_file_and_name(repo):
    before, after = versions("contract «A→B» is Initializable { «→uint x;» uint a; uint b; }")
    repo.commit({"src/A.sol": before})
    repo.write({"src/A.sol": None, "src/core/B.sol": after})
    assert kinds(repo) == ["storage_moved"]


def test_the_hook_blocks_it(repo):
    edit(repo, EDITS["inserted"][0])
    repo.stage({})
    assert repo.run("audit", "--staged").status == 1


def test_every_format_has_the_table(repo):
    edit(repo, "contract B is Initializable { uint8 a; «→bool x;» uint8 b; }")
    text = repo.run("audit", *ONLY).out
    assert re.search(r"\n  b +slot n\+0, byte 1: uint8 +slot n\+0, byte 2: uint8\n", text)
    assert "`deployed = false`" in text
    assert (
        "\n| variable | before | after |\n|---|---|---|\n| x | - |" in repo.run("audit", *ONLY, "--format=markdown").out
    )
    (result,) = checked_sarif(repo.run("audit", *ONLY, "--format=sarif").out)["results"]
    assert "byte 2: uint8" in result["message"]["text"]
    assert result["level"] == "error"
    assert json.dumps(found(repo)[0]["table"][0]) == '["variable", "before", "after"]'


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (
            f"contract B {{ {namespace('uint y;')} }} contract A is B {{ {namespace('address z;')} }}",
            ["namespace_reused"],
        ),
        (f"contract B {{ {namespace('uint y;')} }} contract A is B {{ {namespace('uint y; uint z;')} }}", []),
        (f"contract B {{ {namespace('uint y;')} }} contract A {{ {namespace('address z;')} }}", []),
        (
            f"contract B {{ {namespace('uint y;')} }} contract A {{ {namespace('bool z;')} }} {DIAMOND}",
            ["namespace_reused"],
        ),
        ("contract A { uint a; }\n/// @custom:oz-upgrades-from A\ncontract B { uint x; uint a; }", ["storage_moved"]),
        ("contract A { uint a; }\n/// @custom:oz-upgrades-from src/A.sol:A\ncontract B { uint a; uint x; }", []),
        ("contract A is UUPSUpgradeable {} contract AV2 is Initializable {}", ["lost_upgrade"]),
        ("contract A is UUPSUpgradeable {} contract AV2 is A {}", []),
        (
            "contract A is UUPSUpgradeable {}\n/// @custom:oz-upgrades-unsafe-allow missing-public-upgradeto\n"
            "contract AV2 is Initializable {}",
            [],
        ),
    ],
)
def test_what_shows_without_a_base_is_not_new_later(repo, code, expected):
    repo.commit({"src/A.sol": HEADER + code})
    assert kinds(repo, "--class=upgrade_safety") == expected
    repo.write({"src/A.sol": f"{HEADER}{code}\ncontract Later {{}}"})
    assert found(repo) == []
    repo.write({f"src/Other{n}.sol": f"{HEADER}contract Other{n} {{}}" for n in range(14)})  # enough for workers
    assert kinds(repo, "--class=upgrade_safety") == expected


@pytest.mark.parametrize(
    ("calls", "kind", "allowance"),
    [
        ("cap = 1;", "skipped_initializer", "missing-initializer-call"),
        ("__B_init(1); __B_init(2);", "repeated_initializer", "duplicate-initializer-call"),
    ],
)
def test_an_annotation_allows_a_fault_of_an_initializer(project, calls, kind, allowance):
    versions_ = versions(f"""
    contract B is Initializable {{
        uint public fee;
        function __B_init(uint f) internal onlyInitializing {{ fee = f; }}
    }}
    contract A is B {{
        uint cap;
        constructor() {{ _disableInitializers(); }}
        «→/// @custom:oz-upgrades-unsafe-allow constructor {allowance}»
        function initialize() external initializer {{ {calls} }}
    }}""")
    assert [kinds(project.write({"A.sol": code}), "--class=upgrade_safety") for code in versions_] == [[kind], []]


@pytest.fixture
def released(repo):
    """`a` is live, and `b` is not."""
    repo.commit({"src/A.sol": HEADER + proxied("uint a;")})
    repo.git("tag", "Live-1")
    repo.commit({"src/A.sol": HEADER + proxied("uint a; uint b;"), "sol-sentry.toml": 'deployed = "Live-1"'})
    return repo


def test_a_variable_that_is_not_deployed_can_move(released):
    released.write({"src/A.sol": HEADER + proxied("uint a; uint x; uint b;")})
    assert kinds(released) == []


def test_a_deployed_variable_cannot_move_with_or_without_a_base(released):
    released.write({"src/A.sol": HEADER + proxied("uint b; uint a;")})
    assert kinds(released) == kinds(released, "--class=upgrade_safety") == ["storage_moved"]
    released.commit({})
    released.write({"src/A.sol": HEADER + proxied("uint b; uint a; uint c;")})
    assert released.alerts(*ONLY) == [("src/A.sol", "upgrade_safety", "existing")]


def test_before_a_launch_nothing_is_compared(released):
    released.commit({"sol-sentry.toml": "deployed = false"})
    released.write({"src/A.sol": HEADER + proxied("uint b; uint a;")})
    assert kinds(released) == []


@pytest.mark.parametrize("args", [ONLY, ()])
def test_a_ref_that_cannot_be_had_never_passes(released, args):
    released.write({"src/A.sol": HEADER + proxied("uint a; uint b; uint c;")}).git("tag", "--delete", "Live-1")
    run = released.run("audit", *args)
    assert run.status == 2
    assert "not compared with deployed = 'Live-1'" in run.err


@pytest.mark.parametrize("value", ["true", '""', '"--upload-pack=x"', '"a:b"', "3", '["v1"]'])
def test_a_value_that_is_no_ref_is_refused(project, value):
    run = project.write({"sol-sentry.toml": f"deployed = {value}"}).run("audit")
    assert (run.status, "should be a tag, a branch or a commit" in run.err) == (2, True)


def test_each_contract_or_folder_can_have_its_own_live_version(repo):
    def all_with(members):
        homes = {"A": "core", "B": "core", "C": "core/new", "D": "other"}
        return {
            f"{home}/{n}.sol": f"{HEADER}contract {n} is Initializable {{ {members} }}" for n, home in homes.items()
        }

    repo.commit(all_with("uint a;"))
    repo.git("tag", "v1")
    repo.commit(all_with("uint a; uint b;"))
    repo.git("tag", "v2")
    repo.commit({"sol-sentry.toml": '[deployed]\ncore = "v2"\n"core/new/" = false\nB = "v1"\nGone = false'})
    repo.write(all_with("uint a; uint x; uint b;"))
    assert [each["location"]["path"] for each in found(repo)] == ["core/A.sol", "other/D.sol"]
    assert "deployed names 'Gone'" in repo.run("audit", *ONLY).err


@pytest.mark.parametrize(("second", "expected"), [("uint y", []), ("int y", ["storage_retyped"])])
def test_an_array_may_become_a_struct_of_the_same_words(repo, second, expected):
    edit(repo, proxied("«uint[2]→Pair» a; uint b;", f"struct Pair {{ uint x; {second}; }}"))
    assert kinds(repo) == expected
