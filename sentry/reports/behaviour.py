"""What a change does, edit by edit, as text, Markdown and JSON."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

from sentry.changes.behaviour.groups import Group, by_edit
from sentry.changes.behaviour.verdicts import Edit, EntryVerdict
from sentry.reports.markup import code, prose
from sentry.reports.surface import VERSION, facts, outline_members
from sentry.support.terminal import plural, printable

_MOST_NAMES = 6
_MOST_EDITS = 2
_MOST_EXAMPLES = 2
_MOST_NEW = 8
_LONGEST_CODE = 160
Quote = Callable[[str], str]


def behaviour_blocks(verdicts: Sequence[EntryVerdict], unaffected: int) -> list[str]:
    """As plain text: one for each edit, and one for what stays the same."""
    groups = by_edit(verdicts)
    blocks = [[f"{g.location.path}:{g.location.line}{_reach(g, str)}", *_lines(g, str, str)] for g in groups]
    return [*("\n  ".join(map(printable, block)) for block in blocks), *filter(None, [same_text(verdicts, unaffected)])]


def behaviour_items(verdicts: Sequence[EntryVerdict], link: Callable[[Group], str]) -> list[str]:
    """As the items of a Markdown list."""
    return [
        "\n  - ".join([f"- {link(group)}{_reach(group, code)}", *_lines(group, code, prose)])
        for group in by_edit(verdicts)
    ]


def same_text(verdicts: Sequence[EntryVerdict], unaffected: int) -> str:
    proved = [each for each in verdicts if each.answer == "same"]
    if not (count := len(proved) + unaffected):
        return "" if verdicts else "The change reaches no entry point."
    noted = sum(bool(each.reason) for each in proved)
    note = f"; {noted:,} of them {'reverts' if noted == 1 else 'revert'} with another message" if noted else ""
    if len(proved) == len(verdicts):
        reached = "The one entry point" if len(proved) == 1 else f"Each of the {len(proved):,} entry points"
        return f"{reached} that the change reaches is proved to behave the same{note}."
    return f"{plural(count, 'other entry point')} {'behaves' if count == 1 else 'behave'} the same{note}."


def _listed(names: Iterable[str], quote: Quote) -> str:
    unique = list(dict.fromkeys(names))
    shown = [*map(quote, unique[:_MOST_NAMES]), *[f"{len(unique) - _MOST_NAMES:,} more"] * (len(unique) > _MOST_NAMES)]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def _reach(group: Group, quote: Quote) -> str:
    if group.kind in ("added", "removed"):
        contracts = _listed((each.contract for each in group.verdicts), quote)
        return f", {'new in' if group.kind == 'added' else 'gone from'} {contracts}"
    owners, names = {each.contract for each in group.verdicts}, dict.fromkeys(each.name for each in group.verdicts)
    if len(owners) == 1:
        listed = _listed(names, quote)
    elif len(names) < len(group.verdicts):  # heirs of one base
        listed = f"{_listed(names, quote)} in {len(owners):,} contracts"
    else:
        listed = _listed((f"{each.contract}.{each.name}" for each in group.verdicts), quote)
    return f", {'reached by' if group.differences else 'not decided for'} {listed}"


def _lines(group: Group, quote: Quote, plain: Quote) -> Iterator[str]:
    def mixed(text: str) -> str:
        return (
            text if quote is str else "".join((plain, quote)[at % 2](part) for at, part in enumerate(text.split("`")))
        )

    if group.kind == "unknown":
        yield plain(group.verdicts[0].reason)
    elif group.kind == "edit":
        moved = {each.now for each in group.edits if not each.was} & {each.was for each in group.edits if not each.now}
        edits = [each for each in group.edits if each.now or each.was not in moved]
        yield from (_edit(edit, quote, "moves" if edit.now in moved else "adds") for edit in edits[:_MOST_EDITS])
        if more := edits[_MOST_EDITS:]:
            yield f"with {plural(len(more), 'more edit')}"
        changes = ((v.before.who, v.after.who) for v in group.verdicts if v.before and v.after)
        for was, now in list(dict.fromkeys(pair for pair in changes if pair[0] != pair[1]))[:_MOST_EXAMPLES]:
            yield f"who may call it: was {plain(was)}, is {plain(now)}"
        examples = {each.says: (name, each) for name, each in reversed(group.differences)}
        is_one = len({name for name, _ in group.differences}) == 1
        for name, each in list(reversed(examples.values()))[:_MOST_EXAMPLES]:
            given = ", ".join(quote(f"{what} = {value}") for what, value in each.given)
            start = " ".join(filter(None, ["" if is_one else quote(name), given and f"with {given}"]))
            yield f"{start}{': ' * bool(start)}{mixed(each.says)}"
    else:
        own = list({verdict.signature: verdict for verdict in group.verdicts}.values())
        acting = [each for each in own if each.after or each.before]
        for verdict in acting[:_MOST_NEW]:
            said = facts(verdict.after) if verdict.after and group.kind == "added" else ()
            told = [verdict.differences[0].says, *(f"{name}: {text}" for name, text in said)]
            yield f"{quote(verdict.signature)} {plain('; '.join(told))}"
        if acting[_MOST_NEW:]:
            yield f"and {len(acting) - _MOST_NEW:,} more"
        if others := [each.signature for each in own if not (each.after or each.before)]:
            are = "is" if len(others) == 1 else "are"
            yield f"{_listed(others, quote)} {are} {'new' if group.kind == 'added' else 'gone, so a call reverts'}"


def _edit(edit: Edit, quote: Quote, verb: str) -> str:
    def shown(text: str) -> str:
        text = text.removesuffix(";").removeprefix(") ").removesuffix(" {")  # as the last line of a long header has
        return quote(text if len(text) <= _LONGEST_CODE else f"{text[: _LONGEST_CODE - 3]}...")

    if not (edit.was and edit.now):
        return f"{verb} {shown(edit.now)}" if edit.now else f"removes {shown(edit.was)}"
    (target, equals, was), (same, _, now) = edit.was.partition(" = "), edit.now.partition(" = ")
    if equals and target == same and ";" not in target + was[:-1] + now[:-1] and "(" not in target:
        return f"{quote(target.split()[-1])} was {shown(was)}, and is {shown(now)}"
    return f"was {shown(edit.was)}, and is {shown(edit.now)}"


def verdict_members(verdict: EntryVerdict) -> dict[str, object]:
    differences = [
        {
            "kind": each.kind,
            "message": each.text,
            "edits": [edit._asdict() | {"location": edit.location._asdict()} for edit in each.edits],
            "input": dict(each.input),
            "assumes": each.assumes,
        }
        for each in verdict.differences
    ]
    return {
        "contract": verdict.contract,
        "signature": verdict.signature,
        "location": verdict.location._asdict(),
        "verdict": verdict.answer,
        "differences": differences,
        "reason": verdict.reason or None,
        "stopped_at": verdict.stopped_at and verdict.stopped_at._asdict(),
    }


def outline_changes(verdicts: Iterable[EntryVerdict]) -> list[dict[str, object]]:
    """Of the entry points that change state and are not the same: each at a glance, before and after."""
    found: list[dict[str, object]] = []
    for (before, after), own in groupby((v for v in verdicts if v.before or v.after), lambda v: (v.before, v.after)):
        first = next(own)
        notes = [f"who: {before.who} -> {after.who}"] if before and after and before.who != after.who else []
        notes += [each.text for each in first.differences] or [f"not decided: {first.reason}"]
        old, new = (each and outline_members(each) for each in (before, after))
        found.append(
            {"before": old, "after": new, "notes": notes * bool(old and new), "widens_access": first.widens_access}
        )
    return found


def render_behaviour(verdicts: Sequence[EntryVerdict], unaffected: int, format: str, base: str) -> str:
    if format == "json":
        members = {"behaviour": [*map(verdict_members, verdicts)], "differences": outline_changes(verdicts)}
        return json.dumps({"version": VERSION, "base": base, **members}, indent=2) + "\n"
    if format == "text":
        return "\n".join(behaviour_blocks(verdicts, unaffected)) + "\n"
    items = behaviour_items(verdicts, lambda group: code(f"{group.location.path}:{group.location.line}"))
    return "\n\n".join(filter(None, ["\n".join(items), same_text(verdicts, unaffected)])) + "\n"
