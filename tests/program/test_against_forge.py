"""forge is the oracle for where an import leads."""

import subprocess

import pytest

from sentry.solidity.program.imports import ImportResolver
from sentry.workspace.disk import Disk
from tests.support.project import CHECKOUT

FOLDERS = (
    "lib/a/src lib/a/lib/b/src lib/a/lib/b/lib/c/src lib/a/lib/b/lib/c/lib/d/contracts "
    "lib/a/lib/b/lib/e/src lib/z/lib/e/src vendor/v/src one two"
)
BASE = '[profile.default]\nlibs = ["vendor"]\nremappings = ["x/=one/", "y/=one/"]'
OWN = 'libs = ["lib"]\nremappings = ["x/=two/"]'


@pytest.mark.parametrize(
    "profile",
    [
        "",
        f"{OWN}\nfuzz = {{\n  runs = 1, # TOML 1.1\n}}",
        'extends = "base.toml"',
        f'extends = "base.toml"\n{OWN}',
        f'extends = {{ path = "base.toml", strategy = "replace-arrays" }}\n{OWN}',
    ],
)
def test_each_remapping_of_forge_leads_to_the_same_file(project, profile):
    project.write({f"{folder}/F.sol": "" for folder in FOLDERS.split()})
    project.write({"foundry.toml": f"[profile.default]\n{profile}", "base.toml": BASE})
    said = subprocess.run(
        [CHECKOUT / "node_modules/.bin/forge", "remappings"], capture_output=True, text=True, check=True
    )
    expected = {prefix: f"{target}F.sol" for prefix, target in (line.split("=") for line in said.stdout.split())}
    resolver = ImportResolver(Disk(str(project.folder)))
    assert len(expected) >= 3
    assert {prefix: resolver.resolve("src/A.sol", f"{prefix}F.sol") for prefix in expected} == expected
    assert resolver.problems == []
