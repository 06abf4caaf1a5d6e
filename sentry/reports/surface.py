"""The entry points of a project, and what a change does to them, as text, Markdown and JSON."""

import json
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from sentry.changes.outlines import Difference, Outline
from sentry.reports.markup import prose
from sentry.support.terminal import plural, printable

VERSION = 1
DIFFERENCE_HEADING = "| entry point | who may call it | what changes |\n|---|---|---|\n"
_OUTLINE_HEADING = "| entry point | who may call it | lock and pause | writes | calls | pays |\n" + "|---" * 6 + "|\n"
_MOST_NOTES = 8


def render_outlines(outlines: Sequence[Outline], format: str) -> str:
    if format == "json":
        return json.dumps({"version": VERSION, "entry_points": [*map(_members, outlines)]}, indent=2) + "\n"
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


def render_differences(differences: Sequence[Difference], format: str, base: str) -> str:
    if format == "json":
        document = {"version": VERSION, "base": base, "differences": [*map(difference_members, differences)]}
        return json.dumps(document, indent=2) + "\n"
    since = prose(base) if format == "markdown" else printable(base)
    if not differences:
        return f"No entry point behaves in another way since {since}.\n"
    if format == "markdown":
        return DIFFERENCE_HEADING + "".join(f"{difference_row(each)}\n" for each in differences)
    blocks = [_block(each.latest, _notes(each)) for each in differences]
    return "\n\n".join([*blocks, f"{plural(len(differences), 'entry point')} changed since {since}."]) + "\n"


def difference_row(difference: Difference, link: Callable[[str], str] = str) -> str:
    outline, notes = difference.latest, [note for note in _notes(difference) if not note.startswith("who: ")]
    who = prose(outline.who)
    if difference.before and any(note.startswith("who: ") for note in difference.notes):
        who = f"{prose(difference.before.who)} → {who}"
    shown = notes[:_MOST_NOTES] + [f"and {len(notes) - _MOST_NOTES:,} more"] * (len(notes) > _MOST_NOTES)
    name = link(prose(f"{outline.contract}.{outline.signature}"))
    cells = "<br>".join(prose(note).replace("-&gt;", "→") for note in shown) or "only who may call it"
    return f"| {name} | {f'**{who}**' if difference.widens_access else who} | {cells} |"


def difference_members(difference: Difference) -> dict[str, object]:
    before, after = (side and _members(side) for side in (difference.before, difference.after))
    return {"before": before, "after": after, "notes": difference.notes, "widens_access": difference.widens_access}


def _members(outline: Outline) -> dict[str, object]:
    return outline._asdict() | {"location": outline.location._asdict()}


def _notes(difference: Difference) -> list[str]:
    if difference.after is None:
        return ["removed"]
    if difference.before is None:
        return ["new", *(f"{name}: {text}" for name, text in facts(difference.after))]
    return list(difference.notes)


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
