"""A throwaway Foundry project that holds one test and what it imports."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from sentry.proof.calls import Call, read_calls
from sentry.proof.compiler import Artifact
from sentry.proof.errors import CompileError, UnprovenError
from sentry.proof.revision import Build, Profile, inside
from sentry.proof.toolchain import Compiler, Toolchain

_OUT = ".sol-sentry/out"
_COMPILER_ERROR = re.compile(r"(?m)^(?:\w*Error(?: \(\d+\))?): (?!Compil)(.+)(?:\n.*?--> (\S+?:\d+))?")


class Outcome(NamedTuple):
    passed: bool
    reason: str
    gas: int
    calls: Call | None  # None when the test never started
    set_up: Call | None
    labels: dict[str, str]


class Forge:
    """Revisions take turns in one folder, so that a test that imports nothing is compiled once."""

    def __init__(self, tools: Toolchain, folder: str, compiler: Compiler, profile: Profile) -> None:
        self._tools, self._folder, self._compiler, self._profile = tools, os.path.realpath(folder), compiler, profile

    def test(self, build: Build, path: str, artifacts: Mapping[str, Artifact]) -> dict[str, Outcome]:
        """By the function's name. `artifacts` are what `vm.getCode` finds, by `file:Contract`."""
        for name, text in build.texts.items():
            # A comment of this form would override our settings.
            self._write(name, text.replace("forge-config:", "forge-config "))
        self._write("foundry.toml", self._settings(build, path))
        for name, artifact in artifacts.items():
            file, _, contract = name.rpartition(":")
            document = {"abi": artifact.abi, "bytecode": {"object": f"0x{artifact.code}"}}
            self._write(f"{_OUT}/{inside(file)}/{contract}.json", json.dumps(document))
        done = self._tools.sandbox.run([self._tools.forge, "test", "--json", "-vvvv", "--threads=1"], self._folder)
        try:
            suites = read_suites(done.out)
        except ValueError:
            if error := compiler_error(done.err + done.out):
                raise CompileError(error) from None
            said = " ".join((done.err or done.out).split())[:300] or f"exit status {done.status}"
            raise UnprovenError(f"forge ran no test: {said}") from None
        own = [suite["test_results"] for name, suite in suites.items() if name.startswith(f"{inside(path)}:")]
        if len(own) != 1:
            raise UnprovenError("the test file must hold exactly one test contract")
        return {name.partition("(")[0]: _outcome(result) for name, result in own[0].items()}

    def _write(self, name: str, text: str) -> None:
        path = Path(self._folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def _settings(self, build: Build, path: str) -> str:
        imports = len(build.texts) > 1  # otherwise only the test is compiled, and the quickest settings do
        settings = {
            "src": ".sol-sentry/none",
            "script": ".sol-sentry/none",
            "test": os.path.dirname(inside(path)),
            "out": _OUT,
            "cache_path": ".sol-sentry/cache",
            "libs": [],
            "remappings": build.remappings,
            "auto_detect_remappings": False,
            "solc": self._compiler.launcher(self._folder),
            "offline": True,
            "optimizer": imports and self._profile.optimizer,
            "via_ir": imports and self._profile.via_ir,
            "ffi": False,
            "unchecked_cheatcode_artifacts": True,
            "gas_limit": 100_000_000,
        }
        lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in settings.items()]
        return "\n".join(["[profile.default]", *lines, f'fs_permissions = [{{ access = "read", path = "{_OUT}" }}]\n'])


def read_suites(out: str) -> dict[str, Any]:
    """Raises `ValueError` when forge printed no results."""
    suites: dict[str, Any] = json.loads(next((line for line in out.splitlines() if line.startswith("{")), ""))
    return suites


def compiler_error(said: str) -> str | None:
    found = _COMPILER_ERROR.search(said) if re.search("Compil|resolve|solc", said) else None
    return found and (f"{found[2]}: {found[1]}" if found[2] else found[1])


def _outcome(result: Mapping[str, Any]) -> Outcome:
    traces = {kind: read_calls(trace["arena"]) for kind, trace in result["traces"] if trace["arena"]}
    return Outcome(
        result["status"] == "Success",
        result["reason"] or "",
        result["kind"].get("Unit", {}).get("gas", 0),
        traces.get("Execution"),
        traces.get("Setup"),
        {address.lower(): label for address, label in result["labeled_addresses"].items()},
    )
