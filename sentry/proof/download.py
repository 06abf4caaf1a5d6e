"""Have forge download the compilers that a project needs, without letting it read the project's settings."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from sentry.proof import process
from sentry.proof.revision import profile_for
from sentry.proof.sandbox import scratch
from sentry.proof.toolchain import SECONDS, find_forge
from sentry.solidity.program.project import Program
from sentry.support.sources import Sources
from sentry.support.terminal import Warn

_FOR_TESTS = "^0.8.0"
_RANGE = re.compile(r"[\d.^~<>=| -]{1,60}")
_MOST_COMPILERS = 5


def wanted_versions(sources: Sources, paths: Iterable[str]) -> list[str]:
    """As ranges: the version that foundry.toml pins, else each contract's pragma; and one for the tests."""
    program, ranges = Program(sources, ()), []
    for file in filter(None, map(program.file, paths)):
        pinned = profile_for(sources, file.path).solc
        wanted = ".".join(map(str, pinned)) if pinned else file.unit.version.strip()
        ranges += [wanted] if _RANGE.fullmatch(wanted) else []
        ranges += [_FOR_TESTS] * (file.version < (0, 8) or not ranges)
    return list(dict.fromkeys(ranges))[:_MOST_COMPILERS]


def download_compilers(ranges: Iterable[str], warn: Warn) -> None:
    """forge fetches what an empty contract with each pragma needs. Raises `UsageError` without forge."""
    forge = find_forge()
    with scratch() as folder:
        Path(folder, "foundry.toml").write_text('[profile.default]\nsrc = "src"\n')
        Path(folder, "src").mkdir()
        for at, wanted in enumerate(ranges):
            Path(folder, f"src/Empty{at}.sol").write_text(f"pragma solidity {wanted};\ncontract Empty{at} {{}}\n")
        try:
            done = process.run([forge, "build"], folder, os.environ, SECONDS)
        except process.LimitError as error:
            warn(f"forge could not download a compiler: {error}")
        else:
            if done.status:
                warn(f"forge could not download a compiler: {' '.join(done.err.split())[:300]}")
