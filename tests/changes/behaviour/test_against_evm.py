"""Generated functions and their mutants, in the executor and in a real EVM. Needs `npm ci`.

SEEDS=from:to in the environment tries others.
"""

import json
import os
import re
import subprocess
from pathlib import Path
from random import Random
from typing import NamedTuple

import pytest

from sentry.changes.behaviour.budget import Budget
from sentry.changes.behaviour.executor.entry import run_entry
from sentry.changes.behaviour.executor.machine import Aim
from sentry.changes.behaviour.executor.outcome import Event, Write
from sentry.changes.behaviour.executor.subject import Subject
from sentry.changes.behaviour.reach import Declarations, Reach
from sentry.changes.behaviour.terms.sample import Sample
from sentry.changes.behaviour.terms.term import number, record
from sentry.support.keccak import keccak256
from tests.engine import program
from tests.support.changed import verdicts
from tests.support.generated import PARAMETERS, Generator, contract

ROOT = Path(__file__).parents[3]
SEEDS = range(*map(int, os.environ.get("SEEDS", "0:30").split(":")))
INPUTS = 8
# The slot, the lowest bit and the type of each variable, and of each member within its struct.
PLACES = {"a": (0, 0, "uint256"), "b": (1, 0, "uint128"), "c": (1, 128, "int64"), "d": (1, 192, "uint8")}
PLACES |= {"flag": (1, 200, "uint1"), "list.length": (3, 0, "uint256")}
MEMBERS = {"": (0, "uint256"), ".x": (0, "uint64"), ".y": (64, "int32")}
RUNNER = """
interface Vm {
    struct Log { bytes32[] topics; bytes data; address emitter; }
    function readLine(string calldata) external returns (string memory);
    function parseBytes(string calldata) external returns (bytes memory);
    function toString(bytes calldata) external returns (string memory);
    function writeLine(string calldata, string calldata) external;
    function store(address, bytes32, bytes32) external;
    function load(address, bytes32) external returns (bytes32);
    function etch(address, bytes calldata) external;
    function record() external;
    function accesses(address) external returns (bytes32[] memory, bytes32[] memory);
    function recordLogs() external;
    function getRecordedLogs() external returns (Log[] memory);
}
contract Runner {
    Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));
    function test() external {
        address code = address(new Case());
        for (uint160 at = 1 << 100; ; at++) {
            bytes memory data = vm.parseBytes(vm.readLine("in.txt"));
            if (data.length == 0) return;
            vm.etch(address(at), abi.encodePacked(
                hex"363d3d373d3d3d363d73", code, hex"5af43d82803e903d91602b57fd5bf3"));
            this.run(address(at), data, vm.parseBytes(vm.readLine("in.txt")));
        }
    }
    function run(address at, bytes calldata data, bytes calldata state) external {
        for (uint256 i; i < state.length; i += 64) vm.store(at, bytes32(state[i:]), bytes32(state[i + 32:]));
        vm.record();
        vm.recordLogs();
        (bool ok, bytes memory result) = at.call{gas: 5_000_000}(data);
        (, bytes32[] memory slots) = vm.accesses(at);
        bytes memory writes;
        for (uint256 i; i < slots.length; i++) writes = abi.encodePacked(writes, slots[i], vm.load(at, slots[i]));
        bytes memory logs;
        Vm.Log[] memory seen = vm.getRecordedLogs();
        for (uint256 i; i < seen.length; i++) logs = abi.encodePacked(logs, seen[i].topics, seen[i].data);
        vm.writeLine("out.txt", string.concat(
            ok ? "1 " : "0 ", vm.toString(result), " ", vm.toString(writes), " ", vm.toString(logs)));
    }
}
"""


class Ending(NamedTuple):
    result: bytes
    storage: dict
    logs: bytes


def word(value):
    return (value % 2**256).to_bytes(32)


def place_of(name):
    if name in PLACES:
        return PLACES[name]
    variable, key, member = re.fullmatch(r"(\w+)\[(.+)\](.*)", name).groups()
    key = number_in(key)
    start = keccak256(word(3) if variable == "list" else word(key) + word({"m": 2, "pairs": 4}[variable]))
    return (int.from_bytes(start) + key * (variable == "list"), *MEMBERS[member])


def number_in(text):
    """As the reports spell one."""
    if text.startswith("-"):
        return -number_in(text[1:])
    if power := re.fullmatch(r"2\*\*(\d+)(?: ([+-]) (\d+))?", text):
        return 2 ** int(power[1]) + int(f"{power[2] or ''}{power[3] or 0}")
    if scaled := re.fullmatch(r"(\d+)e(\d+)", text):
        return int(scaled[1]) * 10 ** int(scaled[2])
    return {"true": 1, "false": 0}[text] if text.isalpha() else int(text, 0)


def stored(values, before=()):
    slots = dict(before)
    for name, value in values.items():
        if name not in PARAMETERS and name != "msg.value":
            slot, low, kind = place_of(name)
            mask = 2 ** int(kind.lstrip("uint")) - 1
            slots[slot] = slots.get(slot, 0) & ~(mask << low) | (value & mask) << low
    return {slot: value for slot, value in slots.items() if value}


def random_input(random):
    def some(kind):
        bits = 32 if kind == "bytes4" else int(kind.lstrip("uint"))
        low, high = (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) if kind[0] == "i" else (0, 2**bits - 1)
        small = (min(max(random.randint(-9, 40), low), high) for _ in range(6))
        return random.choice([*small, low, high, random.randint(low, high)])

    count = random.randrange(3)
    names = ["a", "b", "c", "d", "flag", *(f"m[{key}]" for key in range(3)), *(f"list[{at}]" for at in range(count))]
    names += [f"pairs[{key}].{member}" for key in range(2) for member in "xy"]
    state = {name: some(place_of(name)[2]) for name in names}
    return {name: some(kind) for name, kind in PARAMETERS.items()} | state | {"list.length": count}


def in_the_evm(folder, functions, runs):
    """Each run is a function's position and an input. None stands for a revert."""
    named = (code.replace("function f(", f"function f{at}(") for at, code in enumerate(functions))
    (folder / "test").mkdir()
    (folder / "test/Case.sol").write_text(contract(*named) + RUNNER)
    solc = folder / "solc"
    solc.write_text(
        '#!/bin/sh\nif [ "$1" = --version ]; then echo "Version: 0.8.30+commit.00000000.Linux.g++"; exit; fi\n'
        f"exec node {ROOT}/sentry/proof/solc.js {ROOT}/node_modules/solc\n"
    )
    solc.chmod(0o755)
    (folder / "foundry.toml").write_text(
        f"[profile.default]\nsolc = {json.dumps(str(solc))}\noffline = true\ngas_limit = 9000000000000\n"
        'fs_permissions = [{ access = "read-write", path = "." }]\n'
    )
    lines = []
    for at, values in runs:
        selector = keccak256(f"f{at}({','.join(PARAMETERS.values())})".encode())[:4]
        arguments = (word(values.get(name, 0) << 224 * (name == "w")) for name in PARAMETERS)
        state = (word(slot) + word(value) for slot, value in stored(values).items())
        lines += [f"0x{b''.join([selector, *arguments]).hex()}", f"0x{b''.join(state).hex()}"]
    (folder / "in.txt").write_text("\n".join([*lines, "0x\n"]))
    forge = next(ROOT.glob("node_modules/@foundry-rs/forge-*/bin/forge"))
    done = subprocess.run([forge, "test", "--threads=1"], cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    for (_, values), line in zip(runs, (folder / "out.txt").read_text().splitlines(), strict=True):
        ok, *parts = line.split()
        result, writes, logs = (bytes.fromhex(part[2:]) for part in parts)
        words = [int.from_bytes(writes[at : at + 32]) for at in range(0, len(writes), 32)]
        storage = stored(values) | dict(zip(words[::2], words[1::2], strict=True))
        yield Ending(result, {slot: value for slot, value in storage.items() if value}, logs) if ok == "1" else None


class Given(Sample):
    def __init__(self, values):
        super().__init__()
        self.values = values

    def _plain(self, symbol, unknown):
        label = symbol.label
        return self.values.get(label.text.format(*unknown[len(unknown) - label.keys :]), 0)


def in_the_executor(outcome, values):
    sample = Given(values)
    if not sample.value(outcome.succeeds):
        return None
    acts = [each for each in outcome.effects if all(map(sample.value, each.guard))]
    final = {}
    for path, keys in ((each.place.path, each.place.keys) for each in acts if isinstance(each, Write)):
        # A copy of a whole array is recorded at one index, which stands for all.
        for own in [(number(at),) for at in range(6)] if path.text == "list[{0}]" else [keys]:
            final[path.text.format(*map(sample.value, own))] = sample.value(outcome.final.term(path, own))
    parts = (sample.value(part) for each in acts if isinstance(each, Event) for part in each.identity.args)
    logs = b"".join(part if isinstance(part, bytes) else word(part) for part in parts)
    return Ending(sample.value(outcome.result), stored(final, stored(values)), logs)


class Trial(NamedTuple):
    functions: tuple
    verdict: object
    inputs: list  # random ones, and then that of each difference
    endings: list  # for each version, on each input


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    found, runs = [], []
    for seed in SEEDS:
        generator, random = Generator(seed), Random(seed)
        functions = (old := generator.function()), generator.mutant(old)
        verdict = next((each for each in verdicts(*map(contract, functions)) if each.name == "f"), None)
        inputs = [random_input(random) for _ in range(INPUTS)]
        inputs += (
            [{name: number_in(value) for name, value in each.input} for each in verdict.differences] if verdict else []
        )
        runs += [(2 * len(found) + side, values) for side in (0, 1) for values in inputs]
        found.append(Trial(functions, verdict, inputs, []))
    endings = in_the_evm(tmp_path_factory.mktemp("evm"), [each for trial in found for each in trial.functions], runs)
    for trial in found:
        trial.endings.extend([next(endings) for _ in trial.inputs] for _ in trial.functions)
    return found


def test_the_executor_agrees_and_so_do_its_verdicts(trials):
    """One test, so that the contracts are compiled once however the tests are spread over processes."""
    compared = []
    for trial in trials:
        for code, endings in zip(trial.functions, trial.endings, strict=True):
            case = program({"A.sol": contract(code)}).file("A.sol").contracts[0]
            subject = Subject(Reach(Declarations(), case, case.file), str)
            outcome = run_entry(subject, case.entries[0], Aim.EXAMPLE, (), Budget(10**9), record(code))
            for values, ending in zip(trial.inputs[:INPUTS], endings, strict=False):
                if not any(all(map(Given(values).value, gap.guard)) for gap in outcome.gaps):
                    assert in_the_executor(outcome, values) == ending, (code, values)
                    compared.append(ending)
        is_apart = [old != new for old, new in zip(*trial.endings, strict=True)]
        answer = trial.verdict.answer if trial.verdict else "same"
        assert not (answer == "same" and any(is_apart)), trial.functions
        assert all(is_apart[INPUTS:]), (trial.functions, trial.verdict.differences)
    answers = [trial.verdict.answer for trial in trials if trial.verdict]
    assert min(answers.count("same"), answers.count("differs")) >= len(trials) // 5
    assert answers.count("unknown") <= len(trials) // 4
    assert sum(ending is not None for ending in compared) >= len(trials) * INPUTS // 2
