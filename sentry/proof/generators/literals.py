"""Solidity expressions for the values of ABI types."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from sentry.proof.errors import UnprovenError
from sentry.proof.generators.roles import ETHER

Parameter = Mapping[str, Any]
_LONGEST_ARRAY = 32


def number(value: int) -> str:
    return f"{value // ETHER:_} ether" if value and not value % ETHER else f"{value:_}"


def string(text: str) -> str:
    safe = (chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\x{byte:02x}" for byte in text.encode())
    return f'"{"".join(safe)}"'


def exact_values(bindings: Iterable[tuple[str, str]]) -> dict[str, int]:
    """The numbers, addresses and truth values of an input, as the comparison spells them."""
    values = {}
    for name, text in bindings:
        if text in ("true", "false"):
            values[name] = int(text == "true")
        elif re.fullmatch(r"0x[0-9a-f]{1,64}", text):
            values[name] = int(text, 16)
        elif found := re.fullmatch(r"(-?)(?:2\*\*(\d{1,3})(?: ([+-] \d+))?|(\d+)(?:e(\d\d?))?)", text):
            sign, bits, rest, digits, zeros = found.groups()
            size = 2 ** int(bits) + int((rest or "0").replace(" ", "")) if bits else int(digits) * 10 ** int(zeros or 0)
            values[name] = -size if sign else size
    return values


def canonical(parameter: Parameter) -> str:
    kind: str = parameter["type"]
    return kind.replace("tuple", f"({','.join(map(canonical, parameter.get('components', ())))})")


class Literals:
    """Arrays and structs need declarations, which gather in `members`."""

    def __init__(self) -> None:
        self.members: dict[str, str] = {}
        self._structs: dict[str, str] = {}

    def of(self, parameter: Parameter, account: str, amount: int | str, exact: Mapping[str, int] | None = None) -> str:
        """An array has one element, unless its length is fixed.

        `amount` can name a uint256 variable. `exact` has values by name, such as `order.price` or `amounts[0]`.
        """
        kind, name, known = parameter["type"], parameter.get("name", ""), exact or {}
        if array := re.fullmatch(r"(.+)\[(\d*)\]", kind):
            element = {**parameter, "type": array[1], "name": f"{name}[0]"}
            one = self.of(element, account, amount, exact)
            if int(array[2] or 0) > _LONGEST_ARRAY:
                raise UnprovenError(f"no value can be made for an argument of type {kind}")
            return f"[{', '.join([one] * int(array[2]))}]" if array[2] else f"{self._list(element)}({one})"
        if kind == "tuple":
            fields = ({**field, "name": f"{name}.{field['name']}"} for field in parameter["components"])
            return f"{self._type(parameter)}({', '.join(self.of(field, account, amount, exact) for field in fields)})"
        if integer := re.fullmatch(r"(u?)int(\d+)", kind):
            if isinstance(size := known.get(name, amount), str):
                return f"{kind}({size})" if integer[1] else f"{kind}(int256({size}))"
            return f"{kind}({number(min(size, 2 ** (int(integer[2]) - (not integer[1])) - 1))})"
        if re.fullmatch(r"bytes\d+", kind):
            return f"{kind}(0)" if known.get(name) == 0 else f'{kind}("a")'
        simple = {
            "address": "address(0)" if known.get(name) == 0 else account,
            "bool": f"{amount} != 0" if isinstance(amount, str) else "true" if known.get(name, 1) else "false",
            "string": 'string("a")',
            "bytes": 'bytes("")',
        }
        if kind not in simple:
            raise UnprovenError(f"no value can be made for an argument of type {kind}")
        return simple[kind]

    def _type(self, parameter: Parameter) -> str:
        kind: str = parameter["type"]
        if not kind.startswith("tuple"):
            return kind
        fields = "".join(f"        {self._type(each)} field{at};\n" for at, each in enumerate(parameter["components"]))
        name = self._structs.setdefault(fields, f"Argument{len(self._structs)}")
        self.members[name] = f"    struct {name} {{\n{fields}    }}"
        return kind.replace("tuple", name)

    def _list(self, element: Parameter) -> str:
        kind = self._type(element)
        name = "_listOf" + re.sub(r"\W", "_", kind.capitalize())
        place = " memory" if re.search(r"\[|^(Argument|string$|bytes$)", kind) else ""
        self.members[name] = (
            f"    function {name}({kind}{place} item) internal pure returns ({kind}[] memory list) {{\n"
            f"        list = new {kind}[](1);\n        list[0] = item;\n    }}"
        )
        return name
