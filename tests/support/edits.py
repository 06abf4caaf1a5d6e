"""Edits of the kinds that people make between two saves, for any contract. Shared with the benchmarks."""

from pathlib import Path

from sentry.solidity.syntax.parse import parse
from sentry.support.text import Text


def _bodies(data):
    unit = parse(Text(data))
    return [(each, each.body) for owner in (*unit.contracts, unit) for each in owner.functions if each.body]


def add_comment(data, pick):
    """At the top, so that every line moves."""
    return b"// Note %d.\n" % pick.randrange(10**6) + data


def add_statement(data, pick):
    if not (bodies := _bodies(data)):
        return add_comment(data, pick)
    at = pick.choice(bodies)[1].start + 1
    return data[:at] + b"\n        require(gasleft() > %d);" % pick.randrange(10**6) + data[at:]


def drop_statement(data, pick):
    if not (statements := [statement for _, body in _bodies(data) for statement in body.statements]):
        return add_comment(data, pick)
    dropped = pick.choice(statements)
    return data[: dropped.start] + data[dropped.end :]


def add_function(data, pick):
    if not (bodies := _bodies(data)):
        return add_comment(data, pick)
    at = pick.choice(bodies)[0].end
    code = b"\n\n    function added%d(uint256 a) internal pure returns (uint256) { return a / 3 * 2; }"
    return data[:at] + code % pick.randrange(10**6) + data[at:]


ALL = (add_statement, drop_statement, add_comment, add_function)


def fixtures(pick):
    """A few of the rules' fixtures, as something to edit."""
    folder = Path(__file__).parents[1] / "rules" / "fixtures"
    names = ["common.sol", *pick.sample(sorted(path.name for path in folder.glob("[d-z]*.sol")), 3)]
    return {name: (folder / name).read_bytes() for name in names}
