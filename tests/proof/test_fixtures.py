"""Proofs inside a project's own tests. The project is in lending/."""

import json
import re
from pathlib import Path

import pytest

from sentry.findings import Finding, Severity, Site, Tier
from sentry.flow.trace.deployment import Flow
from sentry.proof.case import cases_of
from sentry.proof.desk import Desk
from sentry.proof.download import wanted_versions
from sentry.proof.errors import UnprovenError
from sentry.proof.fixtures.copy import Copy
from sentry.proof.fixtures.gate import gate_for
from sentry.proof.fixtures.search import Finder
from sentry.proof.gate import Demands
from sentry.proof.prover import Prover
from sentry.proof.revision import Build, Profile, Revision, build_of
from sentry.rules.engine.locate import subject
from sentry.solidity.program.project import Program
from sentry.support.git import Git
from sentry.workspace.disk import Disk
from tests.review.model_server import ModelServer, field, says
from tests.review.test_reading import auditor, claim
from tests.support.schemas import check_report

_FOLDER = Path(__file__).with_name("lending")
LENDING = {path.relative_to(_FOLDER).as_posix(): path.read_text() for path in _FOLDER.rglob("*.*")}
OWN = [path for path in LENDING if path.startswith("src/")]
BANK, FIXTURE = "src/Bank.sol", "test/Bank.t.sol:BankTest"
SOUND, MOVABLE = "market.settledPrice()", "market.price()"
FAULTY = {BANK: LENDING[BANK].replace(SOUND, MOVABLE)}

OVERDRAW = """vm.prank(USER); try bank.borrow(30 ether) {} catch {}
    emit log_named_uint("debt", bank.debt(USER));
    require(bank.debt(USER) <= 20 ether, "HARM: a moved price lets a user overdraw");"""
HARM = f"market.buy{{value: 1 ether}}(); {OVERDRAW}"
CONTROL = "vm.prank(USER); bank.borrow(1 ether);"


def heir(**tests):
    functions = "\n".join(f"function test_{name}() public {{ {body} }}" for name, body in tests.items())
    return f'pragma solidity ^0.8.20;\nimport "../Bank.t.sol";\ncontract MovedTest is BankTest {{\n{functions}\n}}'


def claim_about(disk, name="borrow"):
    [function] = [each for each in Program(disk, OWN).file(BANK).all_functions if each.name == name]
    held = subject(function, function.contract)
    sites = (Site(held.location, "0" * 16),)
    return Finding("logic/fault", Severity.HIGH, Tier.ALERT, 60, "overdraws", "", sites, (), "", held, origin="model")


def found(project, changed=(), named=()):
    disk = Disk(str(project.write(LENDING | dict(changed)).folder))
    flow = Flow(Program(disk, OWN))
    choices = Finder(flow.program, named).choices(cases_of(flow, claim_about(disk)))
    return [(each.fixture.contract.name, each.fixture.helper and each.fixture.helper.name) for each in choices]


def test_a_set_up_and_a_helper_are_fixtures_and_a_fork_is_not(project):
    assert found(project) == [("BankTest", None), ("Base", "deploy")]


def test_a_setting_names_the_fixture(project):
    assert found(project, named=["test/Base.sol"]) == [("Base", "deploy")]
    with pytest.raises(UnprovenError, match=":Gone, and there is no such contract"):
        found(project, named=["test/Base.sol:Gone"])


@pytest.mark.parametrize(
    ("members", "is_fixture"),
    [
        ("Bank bank = new Bank();", True),
        ("function setUp() public { Deploy.all(); }", True),
        ("function setUp() public { new Factory().make(); }", True),
        ("function setUp() public { new Factory(); }", False),
        ("function setUp() public { new Harness(); }", True),
        ('function setUp() public { deployCode("Bank.sol:Bank"); }', True),
        ('function setUp() public { if (live) vm.createFork("a"); new Bank(); }', True),
        ('function setUp() public { vm.createFork("a"); new Bank(); }', False),
        ("function setUp() public { new Market(); }", False),
    ],
)
def test_deployments_are_followed(project, members, is_fixture):
    source = f"""import "./Base.sol";
        library Deploy {{ function all() internal {{ new Bank(); }} }}
        contract Factory {{ function make() external {{ new Bank(); }} }}
        contract Harness is Bank {{}}
        contract Other is Test {{ {members} function test_it() public {{}} }}"""
    assert (("Other", None) in found(project, {"test/Other.t.sol": source})) == is_fixture


def test_a_removed_guard_is_proven_in_the_first_fixture_that_works_and_applied(project):
    broken = """import "./Base.sol"; contract Broken is Base {
        function setUp() public { deploy(); revert("stale"); }
        function test_a() public { bank.pledge(USER, 1); }
    }"""
    project.git("init", "--quiet")
    project.commit(LENDING | {"test/Broken.t.sol": broken})
    project.write({BANK: LENDING[BANK].replace("        require(msg.sender == governor);\n", "")})
    run = project.run("prove", "--changed-since=HEAD", "--class=regression", "--format=json", "--apply", "--yes")
    check_report(report := json.loads(run.out))
    [proof] = [each["proof"] for each in report["findings"] if each["proof"]]
    assert (proof["status"], proof["fixture"]) == ("proven", FIXTURE), proof["reason"]
    assert proof["notes"] == ["test/Broken.t.sol:Broken is of no use: fails already: stale"]
    assert (project.folder / BANK).read_text() == LENDING[BANK]
    assert "Test is BankTest {" in (project.folder / proof["test"]["path"]).read_text()
    assert (run.status, "The project's tests pass: 4 tests." in run.err) == (0, True), run.err
    assert "without the change too: 2" in run.err


def test_a_removed_guard_is_proven_in_the_state_that_one_of_the_fixtures_tests_leaves(project):
    guard = "        require(msg.sender == governor, 'no');\n"
    forgive = f"function forgive(address who) external {{\n{guard}        debt[who] -= 1 ether;\n    }}\n\n    "
    bank = LENDING[BANK].replace("function borrow", f"{forgive}function borrow")
    stores = "function test_a() public { vm.store(address(market), bytes32(uint256(9)), 0); bank.borrow(0); }"
    tests = LENDING["test/Bank.t.sol"].replace("function test_the", f"{stores}\nfunction test_the")
    project.git("init", "--quiet")
    project.commit(LENDING | {BANK: bank, "test/Bank.t.sol": tests})
    project.write({BANK: bank.replace(guard, "")})
    run = project.run("prove", "--changed-since=HEAD", "--class=regression", "--format=json")
    [proof] = [each["proof"] for each in json.loads(run.out)["findings"] if each["proof"]]
    assert (proof["status"], proof["fixture"]) == ("proven", FIXTURE), proof["reason"]
    assert "test_theWholeLimitCanBeBorrowed();" in str(proof["test"])


def test_the_gate_refuses_what_does_not_confirm_the_claim(project, tools, monkeypatch):
    tests = {
        "harm": HARM,
        "control": CONTROL,
        "stored": f"vm.store(address(market), 0, bytes32(uint256(9))); {OVERDRAW}",
        "mocked": f'vm.mockCall(address(market), abi.encodeWithSignature("price()"), abi.encode(9)); {OVERDRAW}',
        "proxy": f"vm.store(address(bank), bytes32(uint256(99)), 0); {HARM}",
        "posing": f"vm.prank(governor); bank.pledge(USER, 0); vm.prank(address(market)); market.buy(); {HARM}",
        "elsewhere": 'market.buy(); revert("HARM: take my word");',
        "idle": "",
        "aside": "market.buy();",
        "failing": "bank.borrow(1);",
    }
    disk = Disk(str(project.write(LENDING | FAULTY).folder))
    with Prover(tools, disk, OWN) as prover, prover.fixture(prover.cases(claim_about(disk)), []) as bench:
        runs = {}

        def run(pair, files):
            """One build serves every pair of tests."""
            if (key := str(files)) not in runs:
                runs[key] = bench.site.run(bench.test_path, heir(**tests), files, "^test_")
            return {
                name: runs[key][f"test_{own}"] for name, own in zip(("test_harm", "test_honest_use"), pair, strict=True)
            }

        def judge(harm="harm", control="control", price=SOUND):
            patched = {BANK: FAULTY[BANK].replace(MOVABLE, price).encode()}
            return gate_for(bench, Demands()).judge((harm, control), patched)

        monkeypatch.setattr(bench, "run", run)
        verdict = judge()
        assert (verdict.proven, verdict.printed, verdict.poses) == (True, (f"debt: {30 * 10**18}",), ())
        assert judge("posing").poses == (
            "governor, a privileged account, to call pledge()",
            "market, a contract, to call buy()",
        )
        assert judge("stored").reason == "the test rewrites Market with vm.store"
        assert judge("mocked").reason == "the test rewrites Market with vm.mockCall"
        assert re.match("the test rewrites (Proxy|Bank) with vm.store", judge("proxy").reason)
        assert "never calls an entry point that reaches the faulty function" in judge("elsewhere").reason
        assert "the control calls none of the project's contracts" in judge(control="idle").reason
        assert "never gets through the patched function" in judge(control="aside").reason
        assert "the control fails on the original" in judge(control="failing").reason
        assert "breaks the fixture's own tests: test_theWholeLimitCanBeBorrowed" in judge(price="1").reason


def test_a_test_may_read_and_import_what_the_fixture_does_not(project, tools):
    """A new import must not change the hash by which each contract's code is known."""
    files = {
        "lib/forge-std/src/More.sol": "contract More {}",
        "src/mocks/Feed.sol": "contract Feed {}",
        "test/Feed.t.sol": 'import "../src/mocks/Feed.sol";',
    }
    disk = Disk(str(project.write(LENDING | FAULTY | files).folder))
    stored = f"vm.store(address(market), 0, bytes32(uint256(9))); {OVERDRAW}"
    test = heir(harm=stored, honest_use=CONTROL) + '\nimport "forge-std/More.sol";'
    with Prover(tools, disk, OWN) as prover, prover.fixture(prover.cases(claim_about(disk)), []) as bench:
        gate = gate_for(bench, Demands())
        assert gate.judge(test, None).reason == "the test rewrites Market with vm.store"
        assert "contract Feed {}" in Desk(gate, OWN).read("src/mocks/Feed.sol")


@pytest.fixture
def model():
    """It claims that the price can be moved, and then does what `writes` is set to."""

    def behave(handler, request):
        is_proving = "[[ ## task ## ]]" in request.text
        reviews = auditor(lambda each: claim(each, MOVABLE, fault="a moved price lets a user overdraw"))
        (says(field(server.writes, "actions")) if is_proving else reviews)(handler, request)

    with ModelServer() as server:
        server.play(behave)
        yield server


def test_a_models_alert_blocks_a_pull_request_once_it_is_confirmed(workflow, model):
    patch = [{"path": BANK, "old": MOVABLE, "new": SOUND}]
    model.writes = [{"action": "write", "test": heir(harm=HARM, honest_use=CONTROL), "patch": patch}, {"action": "run"}]
    job = workflow.merged(LENDING).pull_request(FAULTY)
    inputs = {"model": "small", "base_url": model.url, "mode": "review"}
    assert job.run(**inputs).status == 0
    outcome = job.run(**inputs, prove="true")
    assert (outcome.status, "1 proven" in outcome.verdict) == (1, True), outcome.summary
    for part in (f"debt: {30 * 10**18}", "contract MovedTest is BankTest", f"* {SOUND});"):
        assert part in str(workflow.github.comments)
    assert any("fixes" in each for each in outcome.sarif()["results"])
    [asked] = [each.text for each in model.requests if "[[ ## task ## ]]" in each.text]
    for part in ("a moved price lets a user overdraw", "Market market;", "function deploy()", "bank.borrow(20 ether);"):
        assert part in asked


def test_a_models_alert_that_is_not_confirmed_does_not_block(project, model, monkeypatch):
    for name, value in {"MODEL": "openai/small", "BASE_URL": model.url, "API_KEY": "none"}.items():
        monkeypatch.setenv(f"SOL_SENTRY_{name}", value)
    model.writes = [{"action": "final", "text": "nobody can move it"}]
    command = "audit", BANK, "--mode=review", "--class=logic", "--prove"
    run = project.write(LENDING | FAULTY).run(*command)
    assert (run.status, "unproven: the model holds the claim false: nobody can move it" in run.out) == (0, True)
    spent = len(model.requests) - 1
    run = project.run(*command, f"--budget-calls={spent}")
    assert (run.status, "no test was written: the call budget ran out" in run.out) == (0, True)
    run = project.run(*command, "--solc=nowhere")
    assert (run.status, "not a solc program" in run.err) == (2, True)


def test_a_test_is_given_only_the_projects_own_data(project, tools, tmp_path):
    (tmp_path / "elsewhere.json").write_text("{}")
    project.git("init", "--quiet")
    project.write({"data/own.json": "{}", "data/ignored.json": "{}", ".gitignore": "ignored.json"})
    (project.folder / "data/link.json").symlink_to(tmp_path / "elsewhere.json")
    sources = Revision(Disk(str(project.folder), Git(str(project.folder))))
    named = Build({"T.sol": '"./data/own.json" "data/ignored.json" "data/link.json" "../elsewhere.json"'}, [])
    Copy(tools, Profile(readable=(".",)), str(tmp_path / "copy")).build(sources, named, "test")
    assert [path.name for path in (tmp_path / "copy").rglob("*.json") if ".sol-sentry" not in path.parts] == [
        "own.json"
    ]


def test_imports_lead_where_forge_would_take_them(project, tools, tmp_path):
    remappings = '["std/=../std/", "a/=../a/", "lib/old/:math/=lib/math-1/", "math/=lib/math-2/"]'
    files = {
        "app/foundry.toml": f"[profile.default]\nremappings = {remappings}",
        "app/test/T.sol": 'import "a/A.sol"; import "math/M.sol"; import "../lib/old/O.sol"; contract T is Two {}',
        "app/lib/old/O.sol": 'import {One} from "math/M.sol"; contract O is One {}',
        "app/lib/math-1/M.sol": "contract One {}",
        "app/lib/math-2/M.sol": "contract Two {}",
        "a/A.sol": 'import "std/inner/S.sol"; import "math/M.sol"; contract A is S {}',
        "std/inner/S.sol": "contract S {}",
    }
    sources, copy = Revision(Disk(str(project.write(files).folder))), Copy(tools, Profile(), str(tmp_path / "copy"))
    copy.build(sources, build_of(sources, ["app/test/T.sol"]), "app/test")
    assert {name for _, name in copy.forge.artifacts()} == {"T", "A", "O", "One", "Two", "S"}


def test_a_full_stack_does_not_always_need_the_slow_build(project, tools, tmp_path):
    variables = " ".join(f"uint256 v{at};" for at in range(16))
    build = Build({"test/T.sol": f"contract T {{ function f() public {{ {variables} v0 * 2; }} }}"}, [])
    copy = Copy(tools, Profile(optimizer=True), str(tmp_path / "copy"))
    copy.build(Revision(Disk(str(project.folder))), build, "test")
    [artifact] = copy.forge.artifacts().values()
    assert not artifact["metadata"]["settings"]["optimizer"].get("enabled")


def test_compilers_are_asked_for_by_version_only(project):
    files = {
        "a/foundry.toml": '[profile.default]\nsolc = "0.8.23"',
        "b/foundry.toml": '[profile.default]\nsolc = "./x"',
    }
    files |= {"a/A.sol": "pragma solidity ^0.8.0;", "b/B.sol": "pragma solidity ^0.6.2;"}
    disk = Disk(str(project.write(files).folder))
    assert wanted_versions(disk, ["a/A.sol", "b/B.sol"]) == ["0.8.23", "^0.6.2", "^0.8.0"]
