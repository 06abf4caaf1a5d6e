"""Where a finding about a whole contract stands."""

from sentry.findings import Location
from sentry.solidity.program.symbols import Contract


def header_of(contract: Contract) -> Location:
    text, start = contract.file.text, contract.node.start
    end = start + len(text.data[start : contract.node.end].partition(b"{")[0].rstrip())
    return Location(contract.file.path, *text.position(start), *text.position(end))
