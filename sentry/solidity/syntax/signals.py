"""The parameters of an event or an error."""

from sentry.solidity.syntax import nodes as n
from sentry.solidity.syntax.expressions import Expressions
from sentry.solidity.syntax.tokens import is_name
from sentry.support.text import Text


def signal_parameters(text: Text, signal: n.Signal) -> tuple[list[n.Variable], list[bool], bool]:
    """Also which of them are indexed, and whether the event is anonymous. Offsets count from the declaration."""
    reader = Expressions(text.data[signal.start : signal.end].decode("latin-1"))
    reader.load(0, signal.end - signal.start)
    reader.at = reader.words.index("(") + 1

    def parameter() -> tuple[n.Variable, bool]:
        declared, is_indexed = reader.type_name(), reader.accept("indexed")
        name = reader.name() if is_name(reader.words[reader.at]) else ""
        return n.Variable(declared.start, reader.end(), name, declared, ""), is_indexed

    found = reader.listed(parameter)
    return [variable for variable, _ in found], [is_indexed for _, is_indexed in found], reader.accept("anonymous")
