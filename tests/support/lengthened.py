"""The rules' fixtures, each with one function made longer or one contract wider. Shared with the benchmarks."""

from functools import partial
from pathlib import Path

from sentry.solidity.syntax import nodes
from sentry.solidity.syntax.parse import parse
from sentry.support.text import Text

FOLDER = Path(__file__).parents[1] / "rules" / "fixtures"
_EXPOSED = ("public", "external")


def _repeated(data, statements, times):
    start, end = statements[0].start, statements[-1].end
    code = data[:start] + b"\n".join([data[start:end]] * times) + data[end:]
    return {"A.sol": code.decode(), "common.sol": (FOLDER / "common.sol").read_text()}


def lengthened():
    """By `fixture:Contract.function`, what gives the files in which that function does its work so many times."""
    found = {}
    for path in sorted(set(FOLDER.glob("*.sol")) - {FOLDER / "invariants.sol"}):  # its rules are off by default
        data = path.read_bytes()
        for contract in parse(Text(data)).contracts:
            for function in contract.functions:
                statements = function.body.statements if function.body and function.kind != "modifier" else []
                if statements and isinstance(statements[-1], nodes.Return):
                    statements = statements[:-1]
                if statements:
                    found[f"{path.stem}:{contract.name}.{function.name}"] = partial(_repeated, data, statements)
    return found


def _copied(data, contract, times):
    entries = [each for each in contract.functions if each.kind == "function" and each.body]
    texts = [(each.name.encode(), data[each.start : each.end]) for each in entries if each.visibility in _EXPOSED]
    copies = [text.replace(name, b"%s%d" % (name, n), 1) for n in range(times // len(texts)) for name, text in texts]
    code = data[: contract.end - 1] + b"\n".join(copies).replace(b" override", b"") + data[contract.end - 1 :]
    return {"A.sol": code.decode(), "common.sol": (FOLDER / "common.sol").read_text()}


def widened():
    """By `fixture:Contract`, what gives the files in which that contract has about so many entry points more."""
    found = {}
    for path in sorted(set(FOLDER.glob("*.sol")) - {FOLDER / "invariants.sol"}):
        data = path.read_bytes()
        for contract in parse(Text(data)).contracts:
            if any(
                each.kind == "function" and each.body and each.visibility in _EXPOSED for each in contract.functions
            ):
                found[f"{path.stem}:{contract.name}"] = partial(_copied, data, contract)
    return found
