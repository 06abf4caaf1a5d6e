"""The entry points of a project, as text, Markdown and JSON."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby

from sentry.changes.outlines import Outline
from sentry.reports.markup import prose
from sentry.support.terminal import plural, printable

VERSION = 1
_OUTLINE_HEADING = "| entry point | who may call it | lock and pause | writes | calls | pays |\n" + "|---" * 6 + "|\n"


def render_outlines(outlines: Sequence[Outline], format: str) -> str:
    if format == "json":
        return json.dumps({"version": VERSION, "entry_points": [*map(outline_members, outlines)]}, indent=2) + "\n"
    if not outlines:
        return "No entry point changes state.\n"
    blocks = []
    for contract, own in groupby(outlines, lambda outline: outline.contract):
        if format == "markdown":
            blocks.append(f"#### {prose(contract)}\n\n{_OUTLINE_HEADING}" + "\n".join(map(_outline_row, own)))
        else:
            blocks += [_block(outline, [f"{name}: {text}" for name, text in facts(outline)]) for outline in own]
    total = f"{plural(len(outlines), 'entry point')} can change state."
    return "\n\n".join([*blocks, total]) + "\n"


def outline_members(outline: Outline) -> dict[str, object]:
    return outline._asdict() | {"location": outline.location._asdict()}


def _limits(outline: Outline) -> str:
    pauses = [f"needs {pause}" for pause in outline.pauses]
    return ", ".join(["locked"] * outline.locked + ["runs once"] * outline.once + pauses)


def facts(outline: Outline) -> Iterator[tuple[str, str]]:
    lists = {"writes": outline.writes, "calls": outline.calls, "pays": outline.pays}
    said = {"who": outline.who, "limits": _limits(outline)} | {name: ", ".join(each) for name, each in lists.items()}
    return ((name, text) for name, text in said.items() if text)


def _block(outline: Outline, lines: list[str]) -> str:
    title = f"{outline.contract}.{outline.signature}  {outline.location.path}:{outline.location.line}"
    return "\n  ".join(map(printable, [title, *lines]))


def _outline_row(outline: Outline) -> str:
    lists = (", ".join(each) for each in (outline.writes, outline.calls, outline.pays))
    return f"| {' | '.join(map(prose, (outline.signature, outline.who, _limits(outline), *lists)))} |"
