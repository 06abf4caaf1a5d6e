"""Which edit took a protection away."""

from difflib import SequenceMatcher

from sentry.changes.regressions.losses import Loss
from sentry.changes.regressions.matching import EntryChange
from sentry.changes.versions import Versions
from sentry.facts.summary.model import Link, Routine, Site
from sentry.findings import Location, Quote
from sentry.flow.trace.deployment import Flow
from sentry.support.records import Record

_MOST_QUOTED_LINES = 4


class Edit(Record):
    routine: Routine  # in the head
    location: Location  # in the head: what replaced the old code, or else the function's first line
    removed: tuple[Quote, ...]
    hunk: int  # which of the function's differences it is
    base_code: str = ""  # the function as the base has it, from the start of its first line


def edit_behind(loss: Loss, change: EntryChange) -> Edit | None:
    """None where no edit explains the difference, as when a limit of the analysis falls elsewhere."""
    versions, site = change.versions, loss.site
    if edit := _edit_that_adds(loss.added, change):
        return edit
    kept = [(link, now) for link in site if link.routine.is_own and (now := _in_head(link.routine, change))]
    if loss.beside:
        shared = [pair for pair in kept if any(other.routine == pair[0].routine for other in loss.beside)]
        shared = [pair for pair in kept if pair[0].routine.is_modifier] + shared  # its `_` may have moved
        return next(
            (_edit(versions, *pair) for pair in reversed(shared) if _differs(versions, pair[0].routine, pair[1])), None
        )
    for link, now in reversed(kept):
        if _count(versions.base, link.routine, link, versions) > _count(versions.head, now, link, versions):
            return None if _went_with_a_value(loss, site[site.index(link) + 1 :]) else _edit(versions, link, now)
    return _edit_elsewhere(loss, change)


def base_code(versions: Versions, routine: Routine) -> str:
    lines = _lines(versions.base, routine.extent)
    return "\n".join([*lines[:-1], lines[-1][: routine.extent.end_column - 1]])


def addition(versions: Versions, routine: Routine) -> Edit:
    return Edit(routine, _line(versions.head, routine.extent.path, routine.extent.line), (), -1)


def _edit_that_adds(site: Site, change: EntryChange) -> Edit | None:
    """The outermost statement on the way that its function did not have."""
    versions = change.versions
    earlier = {versions.key(routine): routine for routine in change.before.identity.runs}
    earlier[versions.key(change.after.identity.routine)] = change.before.identity.routine  # whatever its parameters
    for link in site:
        old = earlier.get(versions.key(link.routine)) if link.routine.is_own else None
        if old and _count(versions.head, link.routine, link, versions) > _count(versions.base, old, link, versions):
            where, hunks = link.location, _hunks(versions, old, link.routine)
            hunk = next(
                (n for n, (_, new) in enumerate(hunks) if new.start <= where.end_line and where.line < new.stop), -1
            )
            return Edit(link.routine, _line(versions.head, where.path, where.line), (), hunk, base_code(versions, old))
    return None


def _went_with_a_value(loss: Loss, inside: Site) -> bool:
    """A calculation's own checks, such as one for overflow, go when the calculation does."""
    return loss.kind == "condition_lost" and any(link.computes for link in inside)


def _edit_elsewhere(loss: Loss, change: EntryChange) -> Edit | None:
    """Its own statements stand, so an override leads round them, or a value that they test has changed."""
    versions, before, after = change.versions, change.before, change.after
    if not (before.is_whole and after.is_whole) and loss.kind not in ("access_opened", "access_widened", "runs_again"):
        return None
    old = {versions.key(routine): routine for routine in before.identity.runs}
    own = sorted(
        routine for routine in after.identity.runs if routine.is_own and routine.extent.path in versions.changed
    )
    fresh = [routine for routine in own if versions.key(routine) not in old]
    edited = [r for r in own if r not in fresh and _differs(versions, old[versions.key(r)], r)]
    on_the_way = {link.routine.name for link in loss.site}
    quoted = next((link for link in reversed(loss.site) if link.routine.is_own), None)
    bypassed = any(versions.key(link.routine) not in map(versions.key, after.identity.runs) for link in loss.site)
    is_dropped = bool(bypassed and quoted and quoted.routine.extent.path in versions.changed)
    causes = (each for each in (*fresh, *edited) if each.name in on_the_way or not is_dropped)
    for routine in sorted(causes, key=lambda each: (each.name not in on_the_way, each == after.identity.routine)):
        if routine in edited:
            return first_difference(versions, old[versions.key(routine)], routine)
        return addition(versions, routine)._replace(removed=_quote(versions.base, quoted.location) if quoted else ())
    if loss.kind == "rounding_reversed" and quoted and (now := _in_head(quoted.routine, change)):
        return addition(versions, now)  # a constant names the direction
    # An override or a base is gone, and no function on the way was edited.
    routine = after.identity.routine
    if is_dropped and quoted:
        holder = routine if routine.is_own else change.home
        return addition(versions, holder)._replace(removed=_quote(versions.base, quoted.location))
    return None


def _in_head(routine: Routine, change: EntryChange) -> Routine | None:
    """The same function, if it still runs: perhaps with other parameters, or in another contract."""
    versions, runs = change.versions, sorted(each for each in change.after.identity.runs if each.is_own)
    if routine == change.before.identity.routine and change.after.identity.routine.name != routine.name:
        return change.after.identity.routine
    name, (contract, signature) = versions.naming.of, versions.key(routine)
    earlier = {versions.key(each) for each in change.before.identity.runs}
    namesakes = [each for each in runs if name(each.name) == name(routine.name)]
    same = [each for each in namesakes if versions.key(each) == (contract, signature)]
    return next(iter(same or [each for each in namesakes if versions.key(each) not in earlier]), None)


def _lines(flow: Flow, extent: Location) -> list[str]:
    file = flow.program.file(extent.path)
    return file.text.lines[extent.line - 1 : extent.end_line] if file else []


def _code(flow: Flow, routine: Routine, versions: Versions) -> str:
    extent, lines = routine.extent, _lines(flow, routine.extent)
    lines[-1] = lines[-1][: extent.end_column - 1]
    return versions.spelled("\n".join(lines)[extent.column - 1 :])


def _count(flow: Flow, routine: Routine, link: Link, versions: Versions) -> int:
    return _code(flow, routine, versions).count(versions.spelled(link.code).rstrip() + " ")


def _differs(versions: Versions, old: Routine, new: Routine) -> bool:
    return _code(versions.base, old, versions) != _code(versions.head, new, versions)


def _hunks(versions: Versions, old: Routine, new: Routine) -> list[tuple[range, range]]:
    """The lines of the base and of the head in each difference."""
    ours, theirs = (
        [versions.spelled(line) for line in _lines(flow, routine.extent)]
        for flow, routine in ((versions.base, old), (versions.head, new))
    )
    first, second = old.extent.line, new.extent.line
    return [
        (range(first + start, first + end), range(second + begin, second + stop))
        for tag, start, end, begin, stop in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
        if tag != "equal"
    ]


def _edit(versions: Versions, link: Link, now: Routine) -> Edit:
    hunks, where = _hunks(versions, link.routine, now), link.location
    touching = (n for n, (old, _) in enumerate(hunks) if old.start <= where.end_line and where.line < old.stop)
    hunk = next(touching, -1)
    place = _replacement(versions, now, hunks[hunk][1] if hunk >= 0 else range(0))
    return Edit(now, place, _quote(versions.base, where), hunk, base_code(versions, link.routine))


def first_difference(versions: Versions, old: Routine, new: Routine) -> Edit:
    was, now = next(iter(_hunks(versions, old, new)), (range(0), range(0)))
    removed = _quote(versions.base, Location(old.extent.path, was.start, 1, was.stop - 1, 1)) if was else ()
    return Edit(new, _replacement(versions, new, now), removed, 0, base_code(versions, old))


def _replacement(versions: Versions, routine: Routine, lines: range) -> Location:
    path = routine.extent.path
    code = (
        line
        for line in lines
        if versions.spelled(_lines(versions.head, Location(path, line, 1, line, 1))[0]).strip(" {}")
    )
    return _line(versions.head, path, next(code, routine.extent.line))


def _line(flow: Flow, path: str, line: int) -> Location:
    (text,) = _lines(flow, Location(path, line, 1, line, 1))
    return Location(path, line, len(text) - len(text.lstrip()) + 1, line, len(text.rstrip()) + 1)


def _quote(flow: Flow, where: Location) -> tuple[Quote, ...]:
    lines = _lines(flow, where)[:_MOST_QUOTED_LINES]
    return tuple(Quote(where.path, where.line + offset, text) for offset, text in enumerate(lines))
