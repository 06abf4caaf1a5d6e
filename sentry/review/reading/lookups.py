"""Explore's tools for a reader, across files and with the reader's ids."""

from collections.abc import Iterator
from itertools import islice
from typing import Literal

from pydantic import BaseModel

from sentry.review.context.graph import Graph
from sentry.review.context.listing import Listing
from sentry.review.context.statements import statement_at, statements
from sentry.review.excerpts import Excerpts
from sentry.review.messages import one_line
from sentry.review.reading.claims import Cite, Ids
from sentry.review.tools import ToolName, Tools
from sentry.solidity.program.symbols import File
from sentry.support.errors import UsageError

_MOST_ROWS = 120


class Lookup(BaseModel):
    tool: ToolName | Literal["source"]
    contract: str
    argument: str = ""

    @property
    def title(self) -> str:
        return one_line(f"{self.tool} {self.contract} {self.argument}")


def look_up(lookup: Lookup, graph: Graph, excerpts: Excerpts, near: File, ids: Ids) -> str:
    """Only the project's own contracts can be named."""
    program = graph.program
    paths = sorted(program.index.definers_near(lookup.contract, near.path), key=lambda path: path != near.path)
    if not (file := program.file(paths[0]) if paths else None):
        return "the project has no such contract"
    if lookup.tool == "source":
        name = lookup.argument.partition("(")[0].strip()
        return Listing((each for each in file.all_functions if each.name == name), ids.marks).text or "none"
    try:
        rows = list(islice(_rows(Tools(graph.flow, excerpts, file), lookup.tool, lookup.argument, ids), _MOST_ROWS))
    except UsageError as error:
        return str(error)
    except Exception as error:  # a fault in the analysis of one function must not cost the reading
        return f"the tool failed with an internal error ({type(error).__name__})"
    return "\n".join([*rows, *["(more may be left out)"] * (len(rows) == _MOST_ROWS)]) or "none"


def _rows(tools: Tools, tool: ToolName, argument: str, ids: Ids) -> Iterator[str]:
    for row in tools.rows(tool, argument):
        name = ""
        if (site := tools.sites.get(row.site)) and site.function in tools.functions:
            function = site.function
            name = ids.of(Cite(function, statements(function).index(statement_at(function, site.location))))
        yield str(row._replace(site=name))
