"""A throwaway Foundry project with our own settings, which holds some tests and what they import."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from sentry.proof.calls import Call, CallReader
from sentry.proof.compiler import Artifact
from sentry.proof.errors import CompileError, UnprovenError
from sentry.proof.revision import Build, inside
from sentry.proof.toolchain import Compiler, Toolchain

_OUT, _NOWHERE = ".sol-sentry/out", ".sol-sentry/none"
_COMPILER_ERROR = re.compile(r"(?m)^(?:\w*Error(?: \(\d+\))?): (?!Compil)(.+)(?:\n.*?--> (\S+?:\d+))?")
_MOST_ERRORS = 4
# Few, and the same each time: these tests are compared between two revisions.
_SAMPLING = '[fuzz]\nruns = 16\nseed = "0x1"\n[invariant]\nruns = 2\ndepth = 16\n'


class Outcome(NamedTuple):
    passed: bool
    reason: str
    gas: int
    calls: Call | None  # None when the test never started
    set_up: tuple[Call, ...]  # the test contract's construction, then its setUp()
    labels: dict[str, str]
    printed: tuple[str, ...]


class Forge:
    """forge keeps its cache in the folder, so only what has changed is compiled again."""

    def __init__(self, tools: Toolchain, folder: str) -> None:
        self._tools, self.folder = tools, os.path.realpath(folder)

    def lay_out(self, build: Build, tests: str, compiler: Compiler, chosen: Mapping[str, object]) -> None:
        """What is in the folder `tests` is compiled. `chosen` are settings that cannot loosen ours."""
        for stale in Path(self.folder, inside(tests)).rglob("*.sol"):
            if stale.is_file() and stale.relative_to(self.folder).as_posix() not in build.texts:
                stale.unlink()
        for name, text in build.texts.items():
            # A comment of this form would override our settings.
            self.write(name, text.replace("forge-config:", "forge-config "))
        settings = {
            "fs_permissions": [{"access": "read", "path": _OUT}],
            **chosen,
            "src": _NOWHERE,
            "script": _NOWHERE,
            "test": inside(tests),
            "out": _OUT,
            "cache_path": ".sol-sentry/cache",
            "libs": [],
            "auto_detect_remappings": False,
            "solc": compiler.launcher(self.folder),
            "offline": True,
            "ffi": False,
        }
        lines = [f"{key} = {_toml(value)}" for key, value in settings.items()]
        self.write("foundry.toml", "\n".join(["[profile.default]", *lines, "[lint]\nlint_on_build = false", _SAMPLING]))

    def provide(self, name: str, artifact: Artifact) -> None:
        """For `vm.getCode("file:Contract")`."""
        file, _, contract = name.rpartition(":")
        document = {"abi": artifact.abi, "bytecode": {"object": f"0x{artifact.code}"}}
        self.write(f"{_OUT}/{inside(file)}/{contract}.json", json.dumps(document))

    def write(self, name: str, text: str) -> None:
        path = Path(self.folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def build(self) -> None:
        """Without it, a test with a filter would first compile everything for its ABI. Raises `CompileError`."""
        done = self._tools.sandbox.run([self._tools.forge, "build"], self.folder)
        if done.status:
            raise CompileError(compiler_error(done.err + done.out) or _said(done.err or done.out, done.status))

    def artifacts(self) -> dict[tuple[str, str], dict[str, Any]]:
        """Of the last build, by file and contract."""
        documents = (json.loads(path.read_bytes()) for path in Path(self.folder, _OUT).rglob("*.sol/*.json"))
        return {
            target: document
            for document in documents
            for target in document.get("metadata", {}).get("settings", {}).get("compilationTarget", {}).items()
        }

    def test(self, *options: str) -> dict[str, dict[str, Outcome]]:
        """By `file:Contract`, then by the function's name. Raises `UnprovenError`."""
        done = self._tools.sandbox.run([self._tools.forge, "test", "--json", "--threads=1", *options], self.folder)
        try:
            suites = read_suites(done.out)
        except ValueError:
            if error := compiler_error(done.err + done.out):
                raise CompileError(error) from None
            raise UnprovenError(f"forge ran no test: {_said(done.err or done.out, done.status)}") from None
        return {
            name: {test.partition("(")[0]: _outcome(result) for test, result in suite["test_results"].items()}
            for name, suite in suites.items()
        }

    def traced(self, path: str, *options: str) -> dict[str, Outcome]:
        """The tests of one file, with their calls."""
        own = [tests for name, tests in self.test("-vvvv", *options).items() if name.startswith(f"{inside(path)}:")]
        if len(own) != 1:
            raise UnprovenError("the test file must hold exactly one test contract")
        return own[0]


def read_suites(out: str) -> dict[str, Any]:
    """Raises `ValueError` when forge printed no results."""
    suites: dict[str, Any] = json.loads(next((line for line in out.splitlines() if line.startswith("{")), ""))
    return suites


def compiler_error(said: str) -> str:
    found = _COMPILER_ERROR.findall(said) if re.search("Compil|resolve|solc", said) else []
    return " | ".join(f"{place}: {error}" if place else error for error, place in found[:_MOST_ERRORS])


def _said(text: str, status: int) -> str:
    return " ".join(text.split())[:300] or f"exit status {status}"


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_toml(each)}" for key, each in value.items()) + " }"
    return f"[{', '.join(map(_toml, value))}]" if isinstance(value, list) else json.dumps(value, ensure_ascii=False)


def _outcome(result: Mapping[str, Any]) -> Outcome:
    reader = CallReader()
    traces = [(kind, reader.read(trace["arena"])) for kind, trace in result["traces"] if trace["arena"]]
    return Outcome(
        result["status"] == "Success",
        result["reason"] or "",
        result["kind"].get("Unit", {}).get("gas", 0),
        next((root for kind, root in traces if kind == "Execution"), None),
        tuple(root for kind, root in traces if kind != "Execution"),
        {address.lower(): label for address, label in result["labeled_addresses"].items()},
        tuple(result["decoded_logs"]),
    )
