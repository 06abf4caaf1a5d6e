"""Models of well-known libraries, which stand in for imports that are not on disk.

A model is Solidity with a library's names and signatures and only the behaviour that the analysis asks about. One
model covers every major version, so it need not compile.

To add one, name the file like the real one, give it the real bases and the imports that it passes on, and keep the
checks on the caller, locks, storage writes with their keys, hooks and callbacks. Names and signatures are facts, but
bodies are not ours to copy: write your own. A guard, pause, lock or initializer must really test state that the model
sets, since those are recognised by what they do. A model's arithmetic is not exact, and its variables say nothing of
the real storage layout. Tests compare the names, the text and the alerts with those of the packages from npm.
"""

import os
import re
from functools import cache, lru_cache

from sentry.solidity.known.upgradeable import SUFFIX, upgradeable_twin
from sentry.support.lazy import pattern
from sentry.support.sources import UnreadableError

KNOWN_PREFIX = "<known>/"

_FOLDER = os.path.dirname(__file__)
_OPENZEPPELIN = "openzeppelin"
# In order of preference, for a path that names no vendor.
_VENDORS = {
    _OPENZEPPELIN: r"zeppelin|(?:^|/)@?oz(?:-\w+)?/",
    "solmate": r"solmate",
    "solady": r"solady",
    "uniswap": r"uniswap|sushiswap|(?:^|/)v[23]-(?:core|periphery)",
    "chainlink": r"chainlink",
    "aave": r"aave",
    "balancer": r"balancer",
}
_DEPENDENCY = pattern(r"(?:^|/)(?:lib|node_modules)/[^/]+/")


@lru_cache(maxsize=1024)
def find_model(spec: str) -> str | None:
    """The path of the model for an import, chosen by the vendor that it names and the file's name."""
    folder, _, file = spec.rpartition("/")
    folder, file = f"{folder.lower()}/", file.removeprefix("draft-")
    # The last vendor named wins: Aave keeps a copy of OpenZeppelin inside its own package.
    mentions = [(match.start(), vendor) for vendor, mark in _VENDORS.items() for match in re.finditer(mark, folder)]
    vendors = [vendor for _, vendor in sorted(mentions, reverse=True)]
    if not vendors and spec.startswith(".") and _DEPENDENCY.search(folder):
        vendors = list(_VENDORS)
    return next((f"{KNOWN_PREFIX}{vendor}/{file}" for vendor in vendors if file in _files(vendor)), None)


def is_modelled(file: str) -> bool:
    return any(file.removeprefix("draft-") in _files(vendor) for vendor in _VENDORS)


def resolve_between_models(importer: str, spec: str) -> str | None:
    path = os.path.normpath(f"{importer}/../{spec}").replace(os.sep, "/")
    vendor, _, file = path.removeprefix(KNOWN_PREFIX).partition("/")
    return path if file in _files(vendor) else None


def read_model(path: str) -> bytes:
    vendor, _, file = path.removeprefix(KNOWN_PREFIX).partition("/")
    if file not in _files(vendor):
        raise UnreadableError("there is no such model")
    with open(os.path.join(_FOLDER, vendor, _files(vendor)[file]), encoding="utf-8") as model:
        source = model.read()
    if _files(vendor)[file] != file:
        source = upgradeable_twin(source, [name.removesuffix(".sol") for name in _files(vendor).values()])
    return source.encode()


def model_paths() -> list[str]:
    return sorted(f"{KNOWN_PREFIX}{vendor}/{file}" for vendor in _VENDORS for file in _files(vendor))


@cache
def _files(vendor: str) -> dict[str, str]:
    """Each name that can be imported, and the file that it is made from."""
    files = {name: name for name in os.listdir(os.path.join(_FOLDER, vendor))} if vendor in _VENDORS else {}
    if vendor == _OPENZEPPELIN:
        twinned = [name for name in files if not name.endswith(("Initializable.sol", f"{SUFFIX}.sol"))]
        files = {name.replace(".sol", f"{SUFFIX}.sol"): name for name in twinned} | files
    return files
