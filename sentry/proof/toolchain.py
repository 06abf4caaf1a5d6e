"""Find forge and the compilers. Nothing is downloaded, and nothing is taken from the checkout's own settings."""

import json
import os
import re
import shlex
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from sentry.proof import process
from sentry.proof.sandbox import Sandbox, find_sandbox
from sentry.support.errors import UsageError

Version = tuple[int, ...]

_SHIM = str(Path(__file__).with_name("solc.js"))
_FORGE_HINT = "install Foundry (https://getfoundry.sh), or run `npm install --global @foundry-rs/forge`"
_SOLC_HINT = "run `forge build` once, or `npm install --global solc`, or name one with --solc PATH"
_VERSION_SECONDS = 30
SECONDS = 300  # for one build or one run of tests


class Compiler(NamedTuple):
    version: Version
    command: tuple[str, ...]  # reads standard JSON
    needs: tuple[str, ...]  # files and folders

    def __str__(self) -> str:
        return ".".join(map(str, self.version))

    def launcher(self, folder: str) -> str:
        """A program that forge can use as solc. It knows its version, which spares a start of the compiler."""
        path = Path(folder, f"solc-{self}")
        path.write_text(
            f'#!/bin/sh\nif [ "$1" = --version ]; then echo "Version: {self}+commit.00000000.Linux.g++"; exit; fi\n'
            f"exec {shlex.join(self.command)}\n"
        )
        path.chmod(0o755)
        return str(path)


@dataclass(frozen=True)
class Toolchain:
    forge: str
    compilers: tuple[Compiler, ...]  # those that were named, then the newest first
    sandbox: Sandbox

    def for_forge(self, pinned: Version | None) -> Compiler | None:
        """For a project's own tests. None where forge has downloaded compilers, and can choose for itself."""
        usable = [each for each in self.compilers if each.version >= (0, 8) and pinned in (None, each.version)]
        return next((each for each in usable[:1] if each not in _downloaded()), None)


def find_toolchain(named: Sequence[str] = (), seconds: float = SECONDS, *, no_sandbox: bool = False) -> Toolchain:
    """`named` are solc programs, or folders of the npm package. Raises `UsageError`."""
    if os.name != "posix":
        raise UsageError("`prove` needs Linux or macOS; on Windows, run it in WSL")
    forge = find_forge()
    compilers = [_named(path) for path in named]
    compilers += sorted(_installed(), reverse=True)
    if not any(compiler.version >= (0, 8) for compiler in compilers):
        raise UsageError(f"the tests need solc 0.8 or later, and none was found: {_SOLC_HINT}")
    tools = dict.fromkeys((forge, *(path for compiler in compilers for path in compiler.needs)))
    sandbox = find_sandbox([forge, "--version"], list(tools), seconds)
    if not (sandbox.isolates or no_sandbox):
        raise UsageError(
            "tests run only in a sandbox, and neither bubblewrap nor Docker works here: install bubblewrap, "
            "or pass --no-sandbox if you trust the code"
        )
    if sandbox.kind == "docker":  # the image has its own Node.js, and the libraries to go with it
        compilers = [
            c._replace(command=("/usr/local/bin/node", *c.command[1:])) if _SHIM in c.command else c for c in compilers
        ]
        sandbox = replace(sandbox, tools=tuple(path for path in tools if os.path.basename(path) != "node"))
    return Toolchain(forge, tuple(dict.fromkeys(compilers)), sandbox)


def find_forge() -> str:
    if not (found := shutil.which("forge") or shutil.which("forge", path=os.path.expanduser("~/.foundry/bin"))):
        raise UsageError(f"forge is not on PATH: {_FORGE_HINT}")
    path = Path(found).resolve()
    if path.suffix in (".mjs", ".js"):  # npm's wrapper needs an environment, and loses the exit status
        nearby = ("../forge-*/bin/forge", "node_modules/@foundry-rs/forge-*/bin/forge", "dist/forge")
        binary = next((each for pattern in nearby for each in sorted(path.parent.glob(pattern))), None)
        if binary is None:
            raise UsageError(f"{found} has no program for this platform: {_FORGE_HINT}")
        path = binary.resolve()
    return str(path)


def _named(path: str) -> Compiler:
    if compiler := _compiler(Path(path if os.path.exists(path) else shutil.which(path) or path)):
        return compiler
    raise UsageError(f"--solc {path}: not a solc program, nor the folder of the npm package solc with Node.js on PATH")


def _installed() -> Iterator[Compiler]:
    for name in ("solc", "solcjs"):
        if (found := shutil.which(name)) and (compiler := _compiler(Path(found))):
            yield compiler
    yield from _downloaded()


def _downloaded() -> Iterator[Compiler]:
    home = Path(os.path.expanduser("~"))
    for store in (".svm", ".local/share/svm", "Library/Application Support/svm"):  # where forge keeps its downloads
        for path in home.glob(f"{store}/*/solc-*"):
            if version := version_in(path.name):
                yield Compiler(version, (str(path), "--standard-json"), (str(path),))


def _compiler(path: Path) -> Compiler | None:
    path = path.resolve()
    package = path if path.is_dir() else path.parent
    try:
        if (package / "soljson.js").is_file():
            return _from_npm(package)
        if (version := _version_of(path, {"HOME": os.devnull})) is not None:
            return Compiler(version, (str(path), "--standard-json"), _needs(path))
        # A script that finds npm's solc through the environment would not find it in the sandbox.
        version = _version_of(path, {name: os.environ.get(name, "") for name in ("PATH", "NODE_PATH")})
        return next((each for each in _npm_near(path) if each.version == version), None)
    except (OSError, ValueError, LookupError, process.LimitError):
        return None


def _version_of(path: Path, environment: Mapping[str, str]) -> Version | None:
    answer = process.run([str(path), "--version"], os.sep, environment, _VERSION_SECONDS)
    return version_in(answer.out) if "solidity" in answer.out else None


def _needs(program: Path) -> tuple[str, ...]:
    with program.open("rb") as stream:
        is_script = stream.read(2) == b"#!"
    return (str(program), *(path for each in _npm_near(program) if is_script for path in each.needs))


def _npm_near(script: Path) -> Iterator[Compiler]:
    """Where Node.js would look."""
    listed = [Path(entry) for entry in os.environ.get("NODE_PATH", "").split(os.pathsep) if entry]
    for modules in (*(folder / "node_modules" for folder in script.parents), *listed):
        if (modules / "solc/soljson.js").is_file() and (compiler := _from_npm((modules / "solc").resolve())):
            yield compiler


def _from_npm(package: Path) -> Compiler | None:
    node, version = shutil.which("node"), version_in(json.loads((package / "package.json").read_bytes())["version"])
    if not node or not version:
        return None
    node = os.path.realpath(node)
    modules = [folder for folder in package.parents if folder.name == "node_modules"]  # its own dependencies
    return Compiler(version, (node, _SHIM, str(package)), (node, _SHIM, str(modules[-1] if modules else package)))


def version_in(text: str) -> Version | None:
    found = re.search(r"(\d+)\.(\d+)\.(\d+)", text)
    return tuple(map(int, found.groups())) if found else None
