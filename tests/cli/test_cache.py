"""The cache may change how long a run takes, and nothing else."""

import os
import pickle
import random
import subprocess
import sys
from pathlib import Path

import pytest

from sentry.rules.engine import detect, workers
from sentry.rules.engine.cache import Shelf
from sentry.support import cache_folder
from tests.support import edits
from tests.support.contracts import OWNED, OWNED_WITHOUT_GUARD, REENTRANT, SAFE, TREASURY
from tests.support.project import CHECKOUT, HOOK

FILES = {"Owned.sol": OWNED, "Treasury.sol": TREASURY, "Vault.sol": REENTRANT}
OPEN = """\
contract Pool {
    address owner;
    modifier initializer() { require(owner == address(0)); _; }
    function initialize(address first) external initializer { owner = first; }
    function end() external { require(msg.sender == owner); selfdestruct(payable(owner)); }
}
"""
PRESET = """\
abstract contract Initializable {}
contract Pool is Initializable {
    /// %s
    uint fee = 3;
    bool ready;
    function initialize() external { require(!ready); ready = true; }
    function _authorizeUpgrade(address) internal {}
    function price() external view returns (uint) { return fee; }
}
"""
MAKER = "contract Maker { bool proxy; function make() external { %s } }"


def stored():
    return sorted(path for path in Path(os.environ["XDG_CACHE_HOME"]).rglob("*") if path.is_file())


def both_ways(project, *options):
    """The report, which must be the same without the cache."""
    report = project.report("--leads", *options)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Shelf, "get", lambda *_: None)
        patch.setenv("XDG_CACHE_HOME", str(project.folder))
        assert project.report("--leads", *options) == report
    return report


@pytest.fixture
def judged(monkeypatch):
    """The functions that the rules are asked about."""
    names, ask = set(), detect._Detector._ask

    def counted(self, trace, verdicts):
        names.add(trace.function.name)
        ask(self, trace, verdicts)

    monkeypatch.setattr(detect._Detector, "_ask", counted)
    return names


@pytest.mark.parametrize("seed", range(3))
def test_any_run_of_edits_gives_the_same_reports_with_and_without_it(repo, monkeypatch, seed):
    pick = random.Random(seed)
    monkeypatch.setattr(workers, "SECONDS_FOR_A_WORKER", 0 if seed == 2 else 3600)
    repo.commit(files := {name: code.encode() for name, code in FILES.items()} | edits.fixtures(pick))
    reports = []
    for _ in range(8):
        name = pick.choice(sorted(files))
        files[name] = pick.choice((*edits.ALL, edits.drop_statement))(files[name], pick)
        repo.stage(files)
        reports.append(repr(both_ways(repo, *pick.choice(((), ("--staged",), (name,))))))
        if pick.random() < 0.3:
            repo.commit({})
    assert len(set(reports)) > 4


def test_only_what_an_edit_reaches_is_judged_again(project, judged):
    project.write(FILES).run("audit")
    judged.clear()
    assert project.run("audit").status == 1
    assert judged == set()
    assert project.write({"Vault.sol": SAFE}).run("audit").status == 0
    assert judged == {"deposit", "withdraw"}


@pytest.mark.parametrize(
    ("before", "edit"),
    [
        (
            {"Pool.sol": OPEN, "Maker.sol": MAKER % "new Pool();"},
            {"Maker.sol": MAKER % "new ERC1967Proxy(address(new Pool()));"},
        ),
        (
            {"Pool.sol": PRESET % "A fee."},
            {"Pool.sol": PRESET % "@custom:oz-upgrades-unsafe-allow state-variable-assignment"},
        ),
        (
            {"Treasury.sol": TREASURY.replace("./Owned", "auth/Owned"), "remappings.txt": "auth/=lib/a/"}
            | {"lib/a/Owned.sol": OWNED, "lib/b/Owned.sol": OWNED_WITHOUT_GUARD},
            {"remappings.txt": "auth/=lib/b/"},
        ),
        (
            {"Treasury.sol": TREASURY.replace("./Owned", "./lib/a/Owned"), "lib/a/Owned.sol": OWNED},
            {"lib/a/Owned.sol": OWNED_WITHOUT_GUARD},
        ),
    ],
    ids=["a deployment elsewhere", "an annotation", "a remapping", "a dependency"],
)
def test_what_lies_outside_the_functions_counts(project, before, edit):
    first = both_ways(project.write(before | {"foundry.toml": ""}))
    assert both_ways(project.write(edit))["findings"] != first["findings"]


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], lambda data: data])
def test_a_damaged_one_is_replaced(project, judged, damage):
    first = project.write(FILES).report()
    [file] = stored()
    file.write_bytes(damaged := damage(file.read_bytes().replace(b"withdraw()", b"withdrew()")))
    judged.clear()
    assert project.report() == first
    assert judged and file.read_bytes() != damaged


def test_another_build_of_the_product_starts_afresh(project, judged, monkeypatch):
    project.write(FILES).run("audit")
    judged.clear()
    monkeypatch.setattr(cache_folder, "__version__", "99")
    monkeypatch.setattr(cache_folder, "_build", cache_folder._build.__wrapped__)
    project.run("audit")
    assert "withdraw" in judged


def test_it_cannot_run_code(project, tmp_path):
    class Folder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    project.write(FILES).run("audit")
    cache_folder.write_sealed(str(stored()[0]), pickle.dumps(Folder()))
    assert project.run("audit").status == 1
    assert not (tmp_path / "ran").exists()


def test_it_never_lies_in_the_checkout_or_behind_a_link_there(project, monkeypatch, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (project.folder / "link").symlink_to(outside)
    for name in ("cache", "link"):
        monkeypatch.setenv("XDG_CACHE_HOME", str(project.folder / name))
        assert project.write(FILES).run("audit").status == 1
        assert stored() == []


def test_a_folder_that_cannot_be_written_is_no_error(project, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    run = project.write(FILES).run("audit")
    assert (run.status, run.err) == (1, "")


def test_it_holds_no_secret(project):
    key = random.Random(1).randbytes(32).hex()
    quoting = f"contract A {{ uint n; function f(uint a) external {{ require(a > {int(key, 16)} && a < 1); n = a; }} }}"
    piece = str(int(key, 16))[:12].encode()
    project.write({"A.sol": quoting, "Vault.sol": REENTRANT})
    project.run("audit", "--leads")
    assert piece in stored()[0].read_bytes()  # so far it is only a number
    project.write({".env": f"PRIVATE_KEY=0x{key}\n"}).run("audit", "--leads")
    data = stored()[0].read_bytes()
    assert b"withdraw" in data and piece not in data


def test_the_oldest_files_make_room(monkeypatch, tmp_path):
    monkeypatch.setattr(cache_folder, "MOST_BYTES", 1000)
    paths = [cache_folder.cache_file(str(tmp_path / str(number))) for number in range(5)]
    for age, path in enumerate(paths):
        cache_folder.write_sealed(path, bytes(400))
        os.utime(path, (age, age))
    assert [cache_folder.read_sealed(path) is not None for path in paths] == [False, False, False, True, True]


def test_runs_that_overlap_agree_and_leave_one_file(repo, judged):
    repo.commit(FILES)
    repo.stage({"Owned.sol": OWNED_WITHOUT_GUARD})
    command, env = [sys.executable, "-m", "sentry", *HOOK], os.environ | {"PYTHONPATH": str(CHECKOUT)}
    runs = [subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    assert {run.communicate()[0] for run in runs} == {repo.run(*HOOK).out}
    assert len(stored()) == 1 and not judged


@pytest.mark.parametrize("seed", range(3))
def test_the_hooks_short_cut_finds_the_new_alerts_of_a_whole_comparison(repo, seed):
    pick = random.Random(seed)
    heirs = {f"Heir{at}.sol": TREASURY.replace("Treasury", f"Heir{at}") for at in range(2)}
    repo.commit(files := {name: code.encode() for name, code in (FILES | heirs).items()} | edits.fixtures(pick))
    for name in pick.sample(sorted(files), 6):
        repo.stage(files | {name: pick.choice(edits.ALL)(files[name], pick)})
        short, whole = repo.run(*HOOK), repo.run(*HOOK, "--leads")
        titles = [
            [line for line in run.out.split("\n") if line.startswith(("high", "medium", "low"))]
            for run in (short, whole)
        ]
        assert (short.status, titles[0]) == (whole.status, titles[1])


def test_the_hook_leaves_the_other_heirs_of_a_base_alone(repo, judged):
    base = "abstract contract Base { uint n; function count() internal { n += 1; } }"
    heir = 'import "./Base.sol"; contract %s is Base { function %s(uint a) external { require(a > %d); count(); } }'
    repo.commit({"Base.sol": base, "A.sol": heir % ("A", "first", 1), "B.sol": heir % ("B", "second", 1)})
    repo.stage({"A.sol": heir % ("A", "first", 2)})
    assert repo.run(*HOOK).status == 0
    assert judged == {"first"}


def test_the_hook_sees_an_alert_that_an_heir_brings_into_its_base(repo):
    base = """abstract contract Owned {
        address owner = msg.sender;
        function hand(address next) external { authorize(); owner = next; }
        function authorize() internal view virtual;
    }"""
    heir = """import "./Owned.sol";
    contract A is Owned {
        function authorize() internal view override { %s }
        function end() external { require(msg.sender == owner); selfdestruct(payable(owner)); }
    }"""
    repo.commit({"Owned.sol": base, "A.sol": heir % "require(msg.sender == owner);"})
    repo.stage({"A.sol": heir % "require(msg.sender == owner || true);"})
    run = repo.run(*HOOK, "--ignore", "regression")
    assert run.status == 1 and "--> Owned.sol" in run.out
