"""Where a part of a summary comes from."""

from sentry.facts.summary.model import Link, Routine, Site
from sentry.findings import Location
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.events import Frame
from sentry.solidity.program.symbols import File, Function
from sentry.solidity.syntax import nodes

_LONGEST_BYTES = 2000


@remembered
def routine_of(function: Function) -> Routine:
    file, node = function.file, function.node
    contract = function.contract.name if function.contract else ""
    return Routine(
        contract,
        function.name,
        function.signature,
        span(file, node.start, node.end),
        not file.is_dependency,
        function.is_view,
        function.node.kind == "modifier",
    )


def span(file: File, start: int, end: int) -> Location:
    return Location(file.path, *file.text.position(start), *file.text.position(end))


class Sites:
    """Of one trace."""

    def __init__(self) -> None:
        self._ways_in: dict[Frame, Site] = {}

    def __call__(self, frame: Frame, node: nodes.Node) -> Site:
        if frame not in self._ways_in:
            self._ways_in[frame] = self(frame.parent, frame.node) if frame.parent else ()
        function = frame.function
        if function.in_assembly:
            return self._ways_in[frame]
        file, end = function.file, node.header_end if isinstance(node, nodes.Function) else node.end
        code = file.text.slice(node.start, min(end, node.start + _LONGEST_BYTES))
        computes = bool(function.node.returns) and (function.node.mutability == "pure" or file.is_dependency)
        return (*self._ways_in[frame], Link(routine_of(function), span(file, node.start, end), code, computes))
