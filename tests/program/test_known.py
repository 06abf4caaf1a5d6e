"""The models of well-known libraries are sound Solidity, and agree with the real packages. Needs `npm ci`."""

import re
from functools import cache
from pathlib import Path

import pytest

from sentry.solidity.known import KNOWN_PREFIX, model_paths, read_model, resolve_between_models
from sentry.solidity.syntax.parse import parse
from sentry.support.text import Text

PACKAGES = {"openzeppelin": "@openzeppelin/contracts*", "solmate": "solmate/src", "solady": "solady/src"}
# Names of earlier major versions, which the installed ones have dropped.
RETIRED = {
    "isOwner",
    "_setupRole",
    "upgradeTo",
    "_getImplementation",
    "increaseAllowance",
    "decreaseAllowance",
    "_setupDecimals",
    "_beforeTokenTransfer",
    "_afterTokenTransfer",
    "_registerInterface",
    "_setBaseURI",
    "_exists",
    "_requireMinted",
    "_isApprovedOrOwner",
    "_beforeFallback",
    "ifAdmin",
    "_admin",
    "isContract",
    "safeApprove",
    "toEthSignedMessageHash",
    "toTypedDataHash",
    "setOwner",
    "__UUPSUpgradeable_init",
    "__UUPSUpgradeable_init_unchained",
    "__ERC2771Context_init",
    "__ERC2771Context_init_unchained",
}


@cache
def model(path):
    return parse(Text(read_model(path)))


def visible_contracts(path):
    pending, seen = [path], set()
    while pending:
        if (each := pending.pop()) not in seen:
            seen.add(each)
            pending += [resolve_between_models(each, imported.path) for imported in model(each).imports]
    return {contract.name: contract for each in seen for contract in model(each).contracts}


def test_every_model_parses_and_defines_its_name():
    for path in model_paths():
        assert model(path).syntax_errors == [], path
        assert model(path).contracts[0].name == Path(path).stem


def test_imports_bases_and_modifiers_resolve():
    for path in model_paths():
        contracts = visible_contracts(path)
        names = {*contracts, *(function.name for each in contracts.values() for function in each.functions)}
        for contract in model(path).contracts:
            uses = [*contract.bases, *(use for function in contract.functions for use in function.modifiers)]
            assert {use.path[0] for use in uses} <= names, path


def test_an_upgradeable_twin_has_initializers_for_a_constructor():
    contracts = visible_contracts(f"{KNOWN_PREFIX}openzeppelin/ERC20Upgradeable.sol")
    token = contracts["ERC20Upgradeable"]
    functions = {function.name: function for function in token.functions}
    assert [base.path[0] for base in token.bases[:2]] == ["Initializable", "ContextUpgradeable"]
    assert "constructor" not in functions
    assert len(functions["__ERC20_init"].parameters) == len(functions["__ERC20_init"].body.statements) == 2
    assert {"IERC20", "IERC20Upgradeable"} <= set(contracts)


@pytest.mark.parametrize("vendor", PACKAGES)
def test_names_exist_in_the_real_package(vendor):
    real = {}
    for file in sorted((Path(__file__).parents[2] / "node_modules").glob(f"{PACKAGES[vendor]}/**/*.sol")):
        real[file.stem] = real.get(file.stem, "") + file.read_text(encoding="utf-8")

    def declared(name, seen=()):
        source = real.get(name, "")
        bases = re.findall(r"\w+", " ".join(re.findall(rf"\b(?:contract|interface) {name}\s+is([^{{]*)", source)))
        inherited = [declared(base, (*seen, name)) for base in bases if base not in seen]
        return set(re.findall(r"(?:function|modifier) (\w+)", source)).union(*inherited)

    paths = [path for path in model_paths() if path.startswith(f"{KNOWN_PREFIX}{vendor}/")]
    compared = [path for path in paths if declared(Path(path).stem)]
    invented = {
        (contract.name, function.name)
        for path in compared
        for contract in model(path).contracts
        for function in contract.functions
        if function.kind in ("function", "modifier") and function.visibility != "private"
        if function.name not in RETIRED and function.name not in declared(Path(path).stem)
    }
    assert len(compared) >= len(paths) / 2
    assert invented == set()
