"""The models are our own text: names and signatures are a library's, and bodies are not. Needs `npm ci`."""

from functools import cache
from pathlib import Path

import pytest

from sentry.solidity import known
from sentry.solidity.syntax.parse import parse
from sentry.solidity.syntax.tokens import Tokens
from sentry.support.text import Text

MODELS = Path(known.__file__).parent
MODULES = Path(__file__).parents[2] / "node_modules"
ORIGINALS = {
    "openzeppelin": [
        "@openzeppelin/contracts",
        "@openzeppelin/contracts-upgradeable",
        "openzeppelin-4",
        "openzeppelin-2",
    ],
    "solmate": ["solmate/src"],
    "solady": ["solady/src"],
    "uniswap": ["@uniswap"],
    "chainlink": ["@chainlink/contracts/src"],
    "aave": ["@aave/core-v3/contracts"],
    "balancer": ["@balancer-labs/v2-interfaces/contracts"],
}
LONG = 12  # tokens; a call with four arguments has eleven


def words(data):
    tokens = Tokens(data.decode("latin-1"))
    tokens.load(0, len(data))
    return tokens.words


def runs(tokens):
    return {" ".join(tokens[at : at + LONG]) for at in range(len(tokens) - LONG + 1)}


@cache
def originals(vendor):
    files = {}
    for file in (file for package in ORIGINALS[vendor] for file in (MODULES / package).rglob("*.sol")):
        files.setdefault(file.stem.removeprefix("draft-").removesuffix("Upgradeable"), []).append(file)
    return files


def copied(source, files):
    """The long runs that the functions' bodies share with any of the files."""
    theirs = set().union(*(runs(words(file.read_bytes())) for file in files if file.is_file()))
    functions = [function for contract in parse(Text(source)).contracts for function in contract.functions]
    return {f.name: min(shared) for f in functions if (shared := runs(words(source[f.body_start : f.end])) & theirs)}


@pytest.mark.parametrize("vendor", sorted(folder.name for folder in MODELS.iterdir() if any(folder.glob("*.sol"))))
def test_no_body_shares_a_long_run_of_tokens_with_the_original(vendor):
    models = {
        file: originals(vendor).get(file.stem.removesuffix("Upgradeable")) for file in (MODELS / vendor).iterdir()
    }
    assert sum(map(bool, models.values())) >= 0.6 * len(models)
    found = {file.name: copied(file.read_bytes(), files) for file, files in models.items() if files}
    assert {name: shared for name, shared in found.items() if shared} == {}


def test_a_copy_is_noticed():
    files = originals("uniswap")["CallbackValidation"]
    assert "verifyCallback" in copied(files[0].read_bytes(), files)
