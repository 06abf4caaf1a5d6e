"""Lay out a test file, with only the support code that it uses."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from sentry.support.text import COMMENT, STRING


def function(header: str, body: Sequence[str]) -> str:
    return "\n".join([f"    function {header} {{", *(f"        {line}" for line in body), "    }"])


def uses(code: str, name: str) -> bool:
    return bool(re.search(rf"\b{name}\b", re.sub(f"{COMMENT}|{STRING}", "", code)))


def test_file(
    name: str, about: str, imports: str, functions: Sequence[str], declared: Mapping[str, str], base: str = ""
) -> str:
    code = "\n\n".join(functions)
    unwanted = "without" if uses(code, "token") else "with"
    parts = {
        key: re.sub(r" // with(?:out)? a token", "", re.sub(rf".* // {unwanted} a token\n", "", text))
        for key, text in (_parts() | dict(declared)).items()
    }
    used: set[str] = set()
    everything = code
    while fresh := [key for key in parts if key not in used and uses(everything, key)]:
        used.update(fresh)
        everything += "".join(f"\n{parts[key]}" for key in fresh)
    chosen = [text for key, text in parts.items() if key in used]
    variables = [text for text in chosen if text.endswith(";")]
    helpers = [text for text in chosen if text.startswith(" ") and text not in variables]
    members = "\n\n".join(["\n".join(variables), code, *helpers])
    heritage = f" is {base}" if base else ""
    sections = [
        "// SPDX-License-Identifier: UNLICENSED\npragma solidity >=0.8.0;",
        imports,
        f"/// Regression test for {about}, written by sol-sentry.\ncontract {name}Test{heritage} {{\n{members}\n}}",
        *(text for text in chosen if not text.startswith(" ")),
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


@cache
def _parts() -> dict[str, str]:
    pieces = re.split(r"(?m)^//: (\w+)\n", Path(__file__).with_name("support.sol").read_text())
    return {name: text.rstrip() for name, text in zip(pieces[1::2], pieces[2::2], strict=True)}
