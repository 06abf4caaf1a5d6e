"""Compile the contract under test apart from the test, since the two may need different compilers."""

import json
import os
import re
from typing import Any, NamedTuple

from sentry.proof.errors import CompileError
from sentry.proof.revision import Build, Profile, inside
from sentry.proof.sandbox import scratch
from sentry.proof.toolchain import Compiler, Toolchain

_WRONG_VERSION = "requires different compiler version"
_MISSING_IMPORT = re.compile(r'Source (".*?") not found')


class Artifact(NamedTuple):
    abi: list[dict[str, Any]]
    code: str  # creation code, in hexadecimal
    selectors: dict[str, str]  # by signature

    @property
    def needs_linking(self) -> bool:
        return "_" in self.code


class Compiled(NamedTuple):
    compiler: Compiler
    contracts: dict[str, Artifact]


def compile_file(tools: Toolchain, profile: Profile, build: Build, path: str, language: tuple[int, int]) -> Compiled:
    """With the project's own version where it is installed, else the first that the pragmas accept."""
    refusal = ""
    for compiler in sorted(tools.compilers, key=lambda c: (c.version != profile.solc, c.version[:2] != language)):
        output = _run(tools, compiler, _request(compiler, profile, build, inside(path)))
        if (error := first_error(output, build)) is None:
            contracts = output.get("contracts", {}).get(inside(path), {})
            return Compiled(compiler, {name: _artifact(contract) for name, contract in contracts.items()})
        if _WRONG_VERSION not in error:
            raise CompileError(error)
        refusal = refusal or error
    found = ", ".join(dict.fromkeys(map(str, tools.compilers)))
    raise CompileError(f"{refusal} than {found}; install one and name it with --solc")


def first_error(output: dict[str, Any], build: Build) -> str | None:
    for error in output.get("errors", ()):
        if error.get("severity") == "error":
            place = error.get("sourceLocation") or {}
            where, code = "", "the file"
            if (path := place.get("file")) in build.texts:
                text, start = build.texts[path].encode(), max(0, place["start"])
                line = text[:start].count(b"\n") + 1
                where, code = f"{path}:{line}: ", f"`{text[start : place['end']].decode(errors='replace')}`"
            if _WRONG_VERSION in error["message"]:
                return f"{where}{code} {_WRONG_VERSION}"
            if missing := _MISSING_IMPORT.match(error["message"]):
                return f"{where}{missing[1]} is not on disk; install the project's dependencies"
            return f"{where}{error['type']}: {' '.join(error['message'].split())}"
    return None


def _request(compiler: Compiler, profile: Profile, build: Build, path: str) -> dict[str, object]:
    settings: dict[str, object] = {
        "optimizer": {"enabled": profile.optimizer, "runs": profile.runs},
        "outputSelection": {path: {"*": ["abi", "evm.bytecode.object", "evm.methodIdentifiers"]}},
    }
    if compiler.version >= (0, 8):
        settings["viaIR"] = profile.via_ir
        if profile.evm_version:
            settings["evmVersion"] = profile.evm_version
    sources = {name: {"content": text} for name, text in build.texts.items()}
    return {"language": "Solidity", "sources": sources, "settings": settings}


def _run(tools: Toolchain, compiler: Compiler, request: dict[str, object]) -> dict[str, Any]:
    with scratch() as folder:
        done = tools.sandbox.run(compiler.command, os.path.realpath(folder), json.dumps(request))
    try:
        output: dict[str, Any] = json.loads(done.out[done.out.index("{") :])
    except ValueError:
        cause = " ".join(done.err.split())[:300] or f"exit status {done.status}"
        raise CompileError(f"solc {compiler} gave no answer: {cause}") from None
    return output


def _artifact(contract: dict[str, Any]) -> Artifact:
    return Artifact(contract["abi"], contract["evm"]["bytecode"]["object"], contract["evm"]["methodIdentifiers"])
