"""OpenZeppelin derives its upgradeable contracts from the plain ones, and so do we with their models."""

import re
from collections.abc import Collection

from sentry.support.lazy import pattern

SUFFIX = "Upgradeable"

_CONTRACT = pattern(r"^((?:abstract )?contract (\w+))(?:\s+is\b)?(\s*\{)?", re.MULTILINE)
_CONSTRUCTOR = pattern(r"constructor\(([^)]*)\)([^{]*)\{([^}]*)\}")
_BASE_CALL = pattern(r"\b([A-Z]\w+)(\([^)]*\))")
_INTERFACE_IMPORT = pattern(r'^import "\./(?:I[A-Z]\w+|Address|Math|ECDSA|EnumerableSet)\.sol";\n', re.MULTILINE)
_TWIN_ONLY = "// upgradeable: "


def upgradeable_twin(source: str, model_names: Collection[str]) -> str:
    # From version 5, interfaces and libraries have no twins, and the plain ones are what a twin passes on.
    plain_imports = "".join(_INTERFACE_IMPORT.findall(source))
    if contract := _CONTRACT.search(source):
        header = f"{contract[1]} is Initializable{contract[3] or ','}"
        body = _with_initializers(contract[2], source[contract.end() :])
        source = f'import "./Initializable.sol";\n{source[: contract.start()]}{header}{body}'
    renamed = {name for name in model_names if name != "Initializable" and not name.endswith(SUFFIX)}
    source = re.sub(r"\b[A-Z]\w+", lambda word: word[0] + SUFFIX if word[0] in renamed else word[0], source)
    return plain_imports + source.replace(" immutable ", " ").replace(_TWIN_ONLY, "")


def _with_initializers(name: str, body: str) -> str:
    constructor = _CONSTRUCTOR.search(body)
    parameters, header, statements = constructor.groups() if constructor else ("", "", "")
    parents = "".join(f"__{base}_init_unchained{arguments};" for base, arguments in _BASE_CALL.findall(header))
    initializers = "".join(
        f"\n    function __{name}_{step}({parameters}) internal onlyInitializing {{{code}}}\n"
        for step, code in (("init", parents + statements), ("init_unchained", statements))
    )
    return f"{_CONSTRUCTOR.sub('', body).rstrip().removesuffix('}')}{initializers}}}\n"
