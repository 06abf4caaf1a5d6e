"""A change is all that alters the compiled program, and what was not judged is not passed."""

import json

import pytest

from sentry.workspace.pins import Pin, Pins
from tests.program.test_imports import Files
from tests.support.project import HOOK, Project

PACKAGE = "@openzeppelin/contracts-upgradeable"
MOVED, OPENED, OPEN = "upgrade_safety/storage_moved", "regression/access_opened", "access_control/missing_check"
STORE = """abstract contract Store {
    uint256 public cap;
    address keeper = msg.sender;
    function setCap(uint256 next) external { require(msg.sender == keeper); cap = next; }
}"""
GROWN = STORE.replace("uint256 public cap;", "uint256 public fee; uint256 public cap;")
UNGUARDED = STORE.replace("require(msg.sender == keeper); ", "")
ACCEPTED = "// sol-sentry: ignore[not_judged] compared by hand\n"


def book(source="store/Store.sol", base="Store", above="", variables="uint256 public total;"):
    return f"""pragma solidity ^0.8.20;
import {{{base}}} from "{source}";
/// @custom:oz-upgrades
{above}contract Book is {base} {{
    {variables}
}}"""


def owned(source=PACKAGE):
    return book(f"{source}/access/OwnableUpgradeable.sol", "OwnableUpgradeable")


def manifest(release, name=PACKAGE):
    return {"package.json": json.dumps({"dependencies": {name: release}})}


def verdict(repo, *args):
    """The status, the rules of the new alerts, and the kinds of what was not judged."""
    args = args or ("--changed-since=HEAD",)
    report = repo.report(*args)
    alerts = [f for f in report["findings"] if f["tier"] == "alert" and f["state"] == "new" and not f["suppression"]]
    kinds = [each["kind"] for each in report.get("not_judged", ())]
    return repo.run("audit", *args).status, *sorted({each["rule"] for each in alerts}), *kinds


@pytest.mark.parametrize(
    ("files", "release"),
    [
        ({"package-lock.json": '{"packages": {"node_modules/@a/b": {"version": "1.4.0"}}}'}, "1.4.0"),
        ({"package-lock.json": '{"dependencies": {"@a/b": {"version": "1.4.0"}}}'}, "1.4.0"),
        ({"yarn.lock": '"@a/b@^2.0.0":\n  version "2.1.0"\n\n"@a/b@1.x", "@a/b@^1.2.0":\n  version "1.4.0"'}, "1.4.0"),
        ({"yarn.lock": '"@a/b@npm:^1.2.0":\r\n  version: 1.4.0\r\n'}, "1.4.0"),
        ({"pnpm-lock.yaml": "      '@a/b':\n        specifier: ^1.2.0\n        version: 1.4.0(c@2.0.0)\n"}, "1.4.0"),
        ({"pnpm-lock.yaml": "packages:\n  /@a/b/1.4.0:\n"}, "1.4.0"),
        ({"bun.lock": '"@a/b": ["@a/b@1.4.0", "", {}],'}, "1.4.0"),
        ({"package-lock.json": '{"dependencies": {"@a/b": {"version": "0.9.0"}}}'}, "^1.2.0"),
        ({"package-lock.json": "["}, "^1.2.0"),
    ],
)
def test_a_lockfile_names_the_release(files, release):
    pins = Pins(Files(manifest("^1.2.0", "@a/b") | files))
    assert pins.holding("node_modules/@a/b/C.sol") == Pin("@a/b", release)


def soldeer(release):
    folder = f"dependencies/@openzeppelin-contracts-upgradeable-{release}"
    return {"src/Book.sol": owned(), "foundry.toml": "", "remappings.txt": f"{PACKAGE}/={folder}/"}


def locked(release):
    lock = {"packages": {f"node_modules/{PACKAGE}": {"version": release}}}
    return {"src/Book.sol": owned(), "package-lock.json": json.dumps(lock), **manifest("*")}


@pytest.mark.parametrize(
    "at",
    [
        lambda release: {"src/Book.sol": owned(), **manifest(release)},
        lambda release: {"src/Book.sol": owned("up"), **manifest(f"npm:{PACKAGE}@{release}", "up")},
        lambda release: {"src/Book.sol": owned(f"{PACKAGE}@{release}")},
        soldeer,
        locked,
    ],
)
def test_openzeppelin_keeps_its_layouts_only_within_a_major_release(repo, at):
    repo.commit(at("4.9.5"))
    assert verdict(repo.write(at("4.9.6"))) == (0,)
    assert verdict(repo.write(at("5.0.2"))) == (1, MOVED)


def test_the_installed_release_does_not_stand_for_the_old_one(repo):
    installed = {f"node_modules/{PACKAGE}/access/OwnableUpgradeable.sol": "abstract contract OwnableUpgradeable {}"}
    repo.commit({".gitignore": "node_modules", "src/Book.sol": owned(), **manifest("4.9.6")})
    repo.stage(manifest("5.0.2") | installed)
    assert verdict(repo) == verdict(repo, *HOOK[1:], "package.json") == (1, MOVED)


def test_a_bump_whose_old_layout_is_unknown_is_not_judged_until_it_is_accepted(repo):
    repo.commit({"src/Book.sol": book(), "src/Plain.sol": "contract Plain {}", **manifest("1.0.0", "store")})
    assert verdict(repo.write({"src/Book.sol": book(variables="uint256 public total; uint256 more;")})) == (0,)
    assert verdict(repo.write(manifest("1.1.0", "store"))) == (2, "dependency")
    for form in ("text", "markdown", "github", "sarif"):
        shown = repo.run("audit", "--changed-since=HEAD", f"--format={form}").out
        assert "Not judged" in shown.splitlines()[0] or form == "sarif"
        assert "store changes from 1.0.0 to 1.1.0" in shown and "To mend" in shown
    assert verdict(repo, "--changed-since=HEAD", "--fail-on=never") == (0,)
    assert verdict(repo.write({"src/Book.sol": book(above=ACCEPTED)})) == (0,)
    repo.commit({})
    assert verdict(repo.write(manifest("1.2.0", "store"))) == (2, "dependency")


def test_a_bump_under_no_proxy_is_harmless(repo):
    repo.commit({"src/Book.sol": book().replace("/// @custom:oz-upgrades", ""), **manifest("1.0.0", "store")})
    assert verdict(repo.write(manifest("2.0.0", "store"))) == (0,)


@pytest.mark.parametrize("folder", ["lib/store", "test/helpers"])
def test_imported_code_is_part_of_the_contract_wherever_it_lies(repo, folder):
    settings = {"foundry.toml": "", "remappings.txt": f"store/={folder}/"}
    repo.commit(
        {"src/Book.sol": book(), f"{folder}/Store.sol": 'import "./Deep.sol";', f"{folder}/Deep.sol": STORE} | settings
    )
    assert verdict(repo.write({f"{folder}/Deep.sol": GROWN})) == (1, MOVED)
    assert OPENED in verdict(repo.write({f"{folder}/Deep.sol": UNGUARDED}))


def test_a_remapping_leads_each_version_to_its_own_code(repo):
    copies = {
        "lib/a/Store.sol": STORE,
        "lib/b/Store.sol": GROWN,
        "lib/c/Store.sol": UNGUARDED,
        "lib/d/Store.sol": STORE,
    }
    repo.commit({"src/Book.sol": book(), "foundry.toml": "", "remappings.txt": "store/=lib/a/", **copies})
    found = [verdict(repo.write({"remappings.txt": f"store/=lib/{name}/"})) for name in "bcd"]
    assert found == [(1, MOVED), (1, OPEN, OPENED), (0,)]


@pytest.fixture
def store(repo, tmp_path_factory):
    origin = Project(tmp_path_factory.mktemp("store"))
    origin.git("init", "--quiet")
    origin.commit({"Store.sol": STORE})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "--quiet", origin.folder, "lib/store")
    repo.commit({"src/Book.sol": book(), "foundry.toml": ""})
    return Project(repo.folder / "lib/store")


def test_a_submodule_is_read_at_each_versions_commit(repo, store):
    store.commit({"Store.sol": f"// a comment\n{STORE}"})
    assert verdict(repo) == (0,)
    store.commit({"Store.sol": GROWN})
    assert verdict(repo) == (1, MOVED)
    repo.stage({})
    store.git("checkout", "--quiet", "HEAD~2")
    assert verdict(repo) == verdict(repo, "--staged") == (1, MOVED)
    repo.git("submodule", "deinit", "--force", "lib/store")
    assert verdict(repo) == (2, "dependency")


def test_a_submodule_that_a_sparse_checkout_leaves_out_has_not_changed(repo, store):
    repo.git("submodule", "deinit", "--force", "lib/store")
    repo.git("sparse-checkout", "set", "--no-cone", "*.sol", "foundry.toml", ".gitmodules")
    assert not store.folder.exists()
    assert verdict(repo.write({"script/Deploy.s.sol": "contract Deploy {}"})) == (0,)


def test_a_dependencys_regression_is_accepted_at_the_contract_that_runs_it(repo, store):
    store.commit({"Store.sol": UNGUARDED})
    assert verdict(repo) == (1, OPEN, OPENED)
    offered = repo.run("audit", "--changed-since=HEAD").out.partition("above Book, with your reason:")[2].split("\n")[1]
    assert verdict(repo.write({"src/Book.sol": book(above=offered.replace("REASON", "open now\n"))})) == (0,)


def test_a_packages_imports_start_from_its_real_folder(repo):
    real = "node_modules/.pnpm/store@1.0.0/node_modules"
    repo.write({f"{real}/store/Store.sol": 'import "deep/Deep.sol";', f"{real}/deep/Deep.sol": STORE})
    (repo.folder / "node_modules/store").symlink_to(repo.folder / real / "store")
    assert "setCap" in repo.write({"src/Book.sol": book()}).run("surface").out


@pytest.mark.parametrize("name", ["Vault", "VaultMock"])
def test_a_move_among_the_mocks_hides_nothing(repo, name):
    vault = STORE.replace("abstract contract Store", "contract Vault")
    repo.commit({"src/Vault.sol": vault, "src/mocks/Other.sol": "contract Other {}"})
    moved = UNGUARDED.replace("abstract contract Store", f"contract {name}")
    assert OPENED in verdict(repo.write({"src/Vault.sol": None, f"src/mocks/{name}.sol": moved}))


def test_a_change_is_judged_by_the_settings_of_its_base(repo):
    repo.commit({"src/Store.sol": STORE})
    repo.write({"src/Store.sol": UNGUARDED, "sol-sentry.toml": 'exclude = ["src"]'})
    run = repo.run("audit", "--changed-since=HEAD")
    assert (run.status, "This change edits sol-sentry.toml" in run.out) == (1, True)


def test_a_comment_accepts_only_the_storage_move_that_it_comes_with(repo):
    comment = "// sol-sentry: ignore[upgrade_safety] migrated\n"
    repo.commit({"src/Book.sol": book()})
    first = "uint256 fee; uint256 public total;"
    assert verdict(
        repo.write({"src/Book.sol": book(above=comment.replace("migrated", "REASON"), variables=first)})
    ) == (1, MOVED)
    assert verdict(repo.write({"src/Book.sol": book(above=comment, variables=first)})) == (0,)
    repo.commit({})
    assert verdict(repo.write({"src/Book.sol": book(above=comment, variables=f"uint256 rate; {first}")})) == (1, MOVED)


def test_another_project_is_tied_neither_by_an_interfaces_name_nor_by_remappings(repo):
    sample = {"samples/I.sol": "interface IBook {}", "samples/Odd.sol": 'import "./I.sol"; contract Odd { uint a = ; }'}
    repo.commit({"core/foundry.toml": "", "core/src/Book.sol": "contract Book {}", **sample})
    assert verdict(repo.write({"core/src/Book.sol": "contract Book { uint256 a; }"})) == (0,)
    assert verdict(repo.write({"core/remappings.txt": "a/=lib/a/"})) == (0,)
    assert verdict(repo.write({"samples/remappings.txt": "a/=lib/a/"})) == (2, "syntax")


def test_a_new_view_opens_nothing_by_what_it_asks_of_unread_code(repo):
    code = """pragma solidity ^0.8.20;
    import {IBoard} from "elsewhere/IBoard.sol";
    contract Node {
        IBoard board; address owner = msg.sender; address seat;
        function sync() external { require(msg.sender == owner); seat = board.seatFor(address(this)); require(fits()); }
        function fits() internal view returns (bool) { return seat == board.delegated(address(this)); }
    }"""
    repo.commit({"Node.sol": code})
    assert verdict(repo.write({"Node.sol": code.replace("internal view", "public view")})) == (0,)


def test_a_syntax_error_stops_only_the_change_that_affects_it(repo):
    repo.commit({"src/Book.sol": book(), "src/Other.sol": "pragma solidity 0.8.x; contract Other {}"})
    broken = book(variables="uint256 fee; uint256 public total; uint256 held = ;")
    assert verdict(repo.write({"src/Book.sol": broken})) == (2, "syntax")
    repo.commit({})
    assert "1 file read only in part" in repo.run("audit").out
    assert verdict(repo.write({"src/Other.sol": "pragma solidity >=0.8.* <0.9.X; contract Other { uint256 a; }"})) == (
        0,
    )


def test_a_base_of_unknown_size_in_front_of_live_variables_is_not_judged(repo):
    repo.commit({"src/Book.sol": book()})
    assert verdict(repo.write({"src/Book.sol": book().replace("is Store", "is Store, Unread")})) == (2, "layout")


def test_too_much_code_is_refused_by_its_limit(project):
    run = project.write({"Big.sol": f"contract Big {{{'function f(uint x) external { x = x + 1; }' * 50_000}}}"}).run(
        "audit"
    )
    assert (run.status, "more than the limit of 500,000 tokens" in run.out) == (2, True)


DOOMED = "contract Doomed { function end() external { selfdestruct(payable(msg.sender)); } }"
PLAIN_STORE = {"src/Book.sol": book(), **manifest("^1.0.0", "store")}
UNNAMED = f"{PACKAGE}/=lib/openzeppelin-contracts-upgradeable-v"
CHANGES = {
    "a committed base is newly inherited": (
        {"src/A.sol": "contract A {}", "lib/d/Doomed.sol": DOOMED, "foundry.toml": ""},
        {"src/A.sol": 'import "d/Doomed.sol"; contract A is Doomed {}'},
        (1, "selfdestruct/unprotected"),
    ),
    "a committed contract that nothing runs": (
        {"src/A.sol": 'import "d/Doomed.sol"; contract A {}', "lib/d/Doomed.sol": "", "foundry.toml": ""},
        {"lib/d/Doomed.sol": DOOMED},
        (0,),
    ),
    "its folder comes to look like a package": (
        {"lib/own/Store.sol": STORE},
        {"lib/own/Store.sol": UNGUARDED, "lib/own/package.json": "{}"},
        (1, OPEN, OPENED),
    ),
    "another missing package": ({"src/Book.sol": book()}, {"src/Book.sol": book("fork/Store.sol")}, (2, "dependency")),
    "a folder named for its release": (
        {"src/Book.sol": owned(), "remappings.txt": f"{UNNAMED}4/"},
        {"remappings.txt": f"{UNNAMED}5/"},
        (1, MOVED),
    ),
    "a catalog": (
        {"src/Book.sol": owned(), **manifest("catalog:"), "pnpm-workspace.yaml": f"catalog:\n  '{PACKAGE}': 4.9.6"},
        {"pnpm-workspace.yaml": f"catalog:\n  '{PACKAGE}': 5.0.2"},
        (1, MOVED),
    ),
    "Soldeer's own remapping": (
        {"src/Book.sol": book(), "foundry.toml": '[dependencies]\nstore = "1.0.0"'},
        {"foundry.toml": '[dependencies]\nstore = { version = "1.1.0" }'},
        (2, "dependency"),
    ),
    "a syntax error in a committed base": (
        {"src/Book.sol": book(), "lib/store/Store.sol": STORE, "foundry.toml": ""},
        {"lib/store/Store.sol": STORE.replace("cap = next;", "cap = next")},
        (2, "syntax"),
    ),
    "an earlier version that cannot be read": ({"src/Store.sol": b"\0\1\0\0"}, {"src/Store.sol": STORE}, (2, "base")),
    "a patch": (PLAIN_STORE, {"patches/store+1.0.0.patch": "+ uint256 fee;"}, (2, "dependency")),
    "a first lockfile": (PLAIN_STORE, {"yarn.lock": 'store@^1.0.0:\n  version "1.0.3"'}, (0,)),
    "a major release with no namespaces": (
        {"src/Book.sol": owned(), **manifest("3.4.0")},
        manifest("4.9.0"),
        (2, "dependency"),
    ),
}


@pytest.mark.parametrize("name", CHANGES)
def test_what_alters_the_compiled_program_is_judged(repo, name):
    before, after, expected = CHANGES[name]
    repo.commit(before)
    assert verdict(repo.write(after)) == expected


def test_a_link_to_a_folder_leads_to_the_projects_own_code(repo):
    repo.write({"app/src/Book.sol": book(), "app/foundry.toml": "", "app/lib/.keep": "", "store/Store.sol": STORE})
    (repo.folder / "app/lib/store").symlink_to("../../store")
    repo.commit({})
    assert verdict(repo.write({"store/Store.sol": GROWN})) == (1, MOVED)
