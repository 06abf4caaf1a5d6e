"""The contracts that Hardhat's scripts, Ignition modules and OpenZeppelin's manifests put behind a proxy.

Scripts are only searched as text, never run.
"""

import json
import re
from collections.abc import Iterator, Mapping

from sentry.solidity.program.symbols import Contract
from sentry.solidity.storage.code import without_comments
from sentry.support.lazy import pattern
from sentry.support.text import Text

_SCRIPT = pattern(
    r"(?i)(?:^|/)(?:(?:scripts?|ignition|tasks?|migrations?|tests?)/|[^/]*(?:deploy|upgrade)).*\.[cm]?[jt]s$"
)
_MANIFEST = pattern(r"(?:^|/)\.openzeppelin/[^/]+\.json$")
# The functions of OpenZeppelin's plugin, with the position of the implementation among their arguments.
_PLUGIN = {
    "deployProxy": 0, "deployBeacon": 0, "deployImplementation": 0, "deployBeaconProxy": 1, "upgradeProxy": 1,
    "upgradeBeacon": 1, "prepareUpgrade": 1, "forceImport": 1, "validateUpgrade": 1, "proposeUpgradeWithApproval": 1,
}  # fmt: skip
_CALL = pattern(rf"(?:([\w$]+)\s*\.\s*)?\b({'|'.join(_PLUGIN)}|deploy|deployContract|contract)\s*(?:<[^<>()]*>\s*)?\(")
_NAMED = pattern(r"""["'`](?:[^"'`\n]*:)?([\w$]+)["'`]|([\w$]+)__factory""")
_PROXY = pattern(r"(?:1967|Upgrade\w*|Transparent|UUPS)Proxy$|UpgradeableBeacon$")
_VALUE = r"(?:[^;\n]|(?<=[(\[,])\n|\n(?=\s*[.)\]])){0,300}"  # in a script without semicolons, a line ends it
_LONGEST_CALL = 2000
_MOST_ALIASES = 3


def may_deploy(path: str) -> bool:
    return "node_modules/" not in path and bool(_SCRIPT.search(path) or _MANIFEST.search(path))


class Hardhat:
    def __init__(self, texts: Mapping[str, Text]) -> None:
        self._texts = texts
        self._found: dict[str, set[str]] = {}

    def proxying(self, contract: Contract) -> str | None:
        """The file that says so. A manifest knows an implementation only by the contracts that declare its state."""
        with_state = (base for base in contract.order if any(not each.mutability for each in base.node.variables))
        declarer = next((base.name for base in with_state if not base.file.is_dependency), contract.name)
        project_of = contract.file.program.resolver.project_of
        for path, text in self._texts.items():
            is_manifest = path.endswith(".json")
            name = declarer if is_manifest else contract.name
            namesakes = len(contract.file.program.index.definers.get(name, ())) > 1
            if name.encode() in text.data and not (namesakes and project_of(path) != project_of(contract.file.path)):
                if path not in self._found:
                    self._found[path] = set(_listed(text) if is_manifest else _deployed(without_comments(text)))
                if name in self._found[path]:
                    return path
        return None


def _listed(manifest: Text) -> Iterator[str]:
    """The most derived contract with variables, of each implementation."""
    try:
        layouts = [each["layout"] for each in json.loads(manifest.data)["impls"].values()]
        yield from (each["storage"][-1]["contract"] for each in layouts if each["storage"])
        yield from (members[0]["contract"] for each in layouts for members in each.get("namespaces", {}).values())
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        yield from re.findall(r'"contract"\s*:\s*"([\w$]+)"', manifest.data.decode())  # as with a merge conflict in it


def _deployed(code: str) -> Iterator[str]:
    for call in _CALL.finditer(code):
        arguments, above = _arguments(code, call.end()), code[: call.start()]
        first, options = arguments[0], ",".join(arguments[1:])
        if call[2] in _PLUGIN:
            given = arguments[_PLUGIN[call[2]] :][:1]
        elif re.search(r"\bproxy\s*[:,}](?!\s*false)", options) and call[2] == "deploy":  # hardhat-deploy
            given = re.findall(r"\bcontract\s*:([^,}]+)", options)[:1] or [first]
        elif _PROXY.search(_contract_in(first, above)):  # with the implementation as the first argument in a list
            given = re.findall(r"\[([^,\]]+)", options)[:1]
        else:  # a proxy's own factory
            given = [first] if call[1] and _PROXY.search(_contract_in(call[1], above)) else []
        yield from (_contract_in(each, above) for each in given)


def _arguments(code: str, start: int) -> list[str]:
    found, depth = [""], 0
    for letter in code[start : start + _LONGEST_CALL]:
        depth += (letter in "([{") - (letter in ")]}")
        if depth < 0:
            break
        if letter == "," and not depth:
            found.append("")
        else:
            found[-1] += letter
    return found


def _contract_in(expression: str, above: str) -> str:
    """The name that it spells out, or else that the nearest assignment to its variable does."""
    for _ in range(_MOST_ALIASES + 1):
        variable = re.match(
            r"\s*(?:await\s+)?([\w$]+)(?:\s*$|\.(?:address|target|getAddress|deploy|connect)\b)", expression
        )
        if not variable and (named := _NAMED.search(expression)):
            return named[1] or named[2]
        if not (variable := variable or re.search(r"\(\s*([\w$]+)\s*[,)]", expression)):
            break
        assigned = re.findall(rf"(?<![\w$]){re.escape(variable[1])}\s*(?::[^=;\n]+)?=(?![=>])\s*(?=({_VALUE}))", above)
        if not assigned:
            return variable[1].removesuffix("__factory")
        expression = assigned[-1]
    return ""
