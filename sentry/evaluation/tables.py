"""Tables that read well in a terminal and paste into Markdown."""

from collections.abc import Sequence

from sentry.support.terminal import printable


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    cells = [[printable(cell).replace("|", "\\|") for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "".join(f"| {' | '.join(map(str.ljust, row, widths))} |\n" for row in cells)
