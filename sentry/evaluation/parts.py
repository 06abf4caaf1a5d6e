"""Contracts with known bugs, put together from the parts in contracts/."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from textwrap import indent

from pydantic import BaseModel

_FRAME = """// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

{interfaces}contract {name} {{
    address public owner = msg.sender;

    modifier onlyOwner() {{
        require(msg.sender == owner);
        _;
    }}

{members}}}
"""


class Bug(BaseModel, frozen=True):
    type: str
    classes: tuple[str, ...]
    severity: str
    names: tuple[str, ...]
    remedy: str
    code: str
    interfaces: str = ""

    def members(self, function: str, *, fixed: bool) -> str:
        return revision(self.code, fixed=fixed).replace("$name", function)


class Sound(BaseModel, frozen=True):
    plain: tuple[str, ...]
    herrings: tuple[str, ...]


class Parts(BaseModel, frozen=True):
    bug: tuple[Bug, ...]
    sound: Sound


def shipped(name: str) -> str:
    return (files("sentry.evaluation") / "contracts" / name).read_text(encoding="utf-8")


@cache
def parts() -> Parts:
    return Parts.model_validate(tomllib.loads(shipped("parts.toml")))


def revision(marked: str, *, fixed: bool) -> str:
    """No trace of the other revision, or of the marks, is left."""
    keep, drop = ("fixed", "faulty") if fixed else ("faulty", "fixed")
    return re.sub(rf".* // {drop}\n", "", marked).replace(f" // {keep}", "")


def contract(name: str, members: Sequence[str], bugs: Sequence[Bug]) -> str:
    interfaces = "".join(f"{bug.interfaces}\n" for bug in bugs if bug.interfaces)
    return _FRAME.format(interfaces=interfaces, name=name, members=indent("\n".join(members), "    "))
