"""An entry point does less than it did, does it in another order, or can no longer finish."""

from collections.abc import Iterator
from itertools import dropwhile, filterfalse

from sentry.changes.behaviour.edits import Hunk
from sentry.changes.behaviour.executor.loops import MORE_ROUNDS
from sentry.changes.behaviour.executor.outcome import Message, Site, Write
from sentry.changes.behaviour.executor.surroundings import AT_A_SLOT
from sentry.changes.behaviour.observations import clipped
from sentry.changes.behaviour.pair import Shown
from sentry.changes.behaviour.terms.logic import all_of, any_of, negated, unequal
from sentry.changes.behaviour.terms.term import Op, Term
from sentry.changes.regressions.consent import spends_unneeded_grant
from sentry.changes.regressions.entries import Version
from sentry.changes.regressions.losses import Loss, main_effect
from sentry.changes.regressions.runs import Runs, Step, deed_of, is_answer, is_argument, told, with_example
from sentry.facts.summary.model import Purpose
from sentry.findings import Severity
from sentry.solidity.program.symbols import Function
from sentry.solidity.syntax import nodes

_MOST_STEPS = 8  # that are looked into, for one entry point
_VALUES = ("write", "call", "result")


def step_losses(runs: Runs, head: Version | None) -> Iterator[Loss]:
    """There is no `head` for a function that no contract of the project runs."""
    found = list(_dropped(runs, head))
    yield from found or _statements_dropped(runs)
    yield from _confined(runs)
    yield from _moved(runs)
    yield from list(_miscounted(runs)) or _sum_overwritten(runs)
    yield from _for_another_account(runs)


def _only_in(runs: Runs, own: list[Step], other: list[Step]) -> list[Step]:
    """The other version does that deed in fewer places, and not by this statement with these values."""
    ours, theirs = (runs.count((deed_of(each), each.site) for each in side) for side in (own, other))
    same = {_identity(each) for each in other}
    codes = {tuple(map(runs.code, each.site.outwards()))[:-1] for each in other}
    found = (
        each
        for each in own
        if ours[deed_of(each)] > theirs[deed_of(each)] and _identity(each) not in same
        if tuple(map(runs.code, each.site.outwards()))[:-1] not in codes
    )
    return list({(deed_of(each), runs.way(each.site)): each for each in reversed([*found])}.values())[::-1]


def _identity(step: Step) -> object:
    return (step.place.path.name, step.place.keys, step.value) if isinstance(step, Write) else step.identity


def _dropped(runs: Runs, head: Version | None) -> Iterator[Loss]:
    """Where nothing took its place, and the contract still has what it kept up to date."""
    change, (before, after) = runs.change, runs.steps
    gone, added = _only_in(runs, before, after), _only_in(runs, after, before)
    body = runs.pair.new.entry.node
    is_emptied = isinstance(body, nodes.Function) and body.body is not None and not body.body.statements
    if is_emptied or added:
        return
    for step in gone[:_MOST_STEPS]:
        known = runs.summarised(change.before.changes, step)
        is_check = runs.summarised(change.before.conditions, step) and not known
        is_lock = isinstance(step, Write) and not known and step.site.is_in_modifier and change.before.locks
        if (
            is_check
            or is_lock
            or _is_retired(runs, step)
            or _now_only_reads(runs, step)
            or (head and any(spends_unneeded_grant(each, change, head) for each in known))
        ):
            continue
        shown, is_possible = _missed(runs, step)
        if not is_possible:
            continue
        did = f"updated {told(step)}" if isinstance(step, Write) else f"called {told(step)}"
        signed = change.before.conditions_for(Purpose.SIGNATURE, Purpose.NONCE)
        spends = any(f"storage:{each.target}" in test.subjects and each.keys for each in known for test in signed)
        did += " so that a signature counts once" * spends
        says = with_example(f"{did}, and no longer does", shown and _only_about(shown, step))
        site = known[0].site if known else runs.site_of(step.site)
        kind, severity = ("signature_lost", Severity.HIGH) if spends else ("step_lost", None)
        yield Loss(kind, says, site, main_effect(change.after), severity)


def _only_about(shown: Shown, step: Step) -> Shown | None:
    """The same input can show other differences too, which would not explain the alert."""
    own = [o for o in shown.observations if isinstance(o.old, Write | Message) and deed_of(o.old) == deed_of(step)]
    return shown._replace(observations=own) if own else None


def _now_only_reads(runs: Runs, step: Step) -> bool:
    """The call is still made, to a function that has been declared `view`."""
    if not isinstance(step, Message) or any(deed_of(each) == deed_of(step) for each in runs.steps[1]):
        return False
    return any(each.cause and runs.code(each.site) == runs.code(step.site) for each in runs.new.checks)


def _is_retired(runs: Runs, step: Step) -> bool:
    """The variable that it wrote, or the modifier that made it, has left the contract."""
    subject, name = runs.pair.new.subject, runs.change.versions.naming.of
    reach, contract = subject.reach, subject.contract
    if contract is None or contract.node.kind == "library":
        return False
    modifiers = (
        each.function for each in step.site.outwards() if each.function and each.function.node.kind == "modifier"
    )
    declared = {name(each) for base in contract.order for each in base.declared}
    if any(name(each.name) not in declared for each in modifiers):
        return True
    if not isinstance(step, Write) or step.place.path.name.startswith(AT_A_SLOT):
        return False
    word = name(step.place.path.text.partition(".length")[0].rpartition(".")[2].partition("[")[0])
    public = any(
        name(v.name) == name(step.place.path.text.partition("[")[0].partition(".")[0]) and v.node.visibility == "public"
        for base in contract.order
        for v in base.variables
    )
    code = (each for each in reach.closure_of(contract.entries) if isinstance(each, Function))
    is_named = any(word in map(name, reach.declarations.facts(each).words) for each in code)
    return not is_named and not (
        public
        and any(
            word in map(name, reach.declarations.facts(each).words)
            for each in reach.closure_of(v for base in contract.order for v in base.variables)
        )
    )


def _missed(runs: Runs, step: Step) -> tuple[Shown | None, bool]:
    """An input on which both versions succeed, and the step is missed. And whether there can be one."""
    examples, old, new = runs.examples, runs.old.final, runs.new.final
    if not (old and new):
        return None, False
    if isinstance(step, Write):
        differs = unequal(*(state.term(step.place.path, step.place.keys) for state in (old, new)))
    else:
        differs = unequal(old.log, new.log)
    if shown := runs.shown([examples.both_succeed(differs, step.guard)]):
        return shown, True
    return None, not examples.is_impossible([differs, *step.guard])


def _removed(runs: Runs) -> Iterator[tuple[Hunk, Site]]:
    """Edits that only take a statement out."""
    for hunk in runs.pair.hunks:
        sites = [] if hunk.edit.now else list(runs.visits(runs.old, hunk))
        if statement := next((each for each in sites if isinstance(each.node, nodes.ExpressionStatement)), None):
            yield hunk, statement


def _statements_dropped(runs: Runs) -> Iterator[Loss]:
    """It wrote no storage itself, and what is written or paid has changed without it."""
    added = any(not each.is_header for each in runs.new.visits)
    for hunk, site in _removed(runs):
        shown = runs.shown_for(hunk)
        is_assignment = isinstance(site.node, nodes.ExpressionStatement) and not isinstance(
            site.node.expression, nodes.Call
        )
        if added or not (is_assignment and shown and shown.hunks == [hunk] and shown.observations[0].kind in _VALUES):
            continue
        if all(each.old and each.new for each in shown.observations if each.kind in ("write", "call")):
            says = with_example(f"ran `{clipped(site.code.rstrip(';'))}`, and no longer does", shown)
            yield Loss("step_lost", says, runs.site_of(site), main_effect(runs.change.after))


def _confined(runs: Runs) -> Iterator[Loss]:
    """A statement has moved into a branch that was there, so the other ways now miss it."""
    ours, theirs = ({runs.code(each.site) for each in o.visits} for o in (runs.old, runs.new))
    if ours != theirs:
        return
    for shown in runs.pair.shown:
        for missed in (each for each in shown.observations if each.kind in ("write", "call") and not each.new):
            step = missed.old
            if not isinstance(step, Write | Message):
                continue
            moved = next((each for each in step.site.outwards() if runs.code(each) in ours), None)
            twins = [each for each in runs.steps[1] if deed_of(each) == deed_of(step)]
            if moved and any({*step.guard} < {*each.guard} for each in twins):
                says = f"now runs `{clipped(moved.code.rstrip(';'))}` only in a branch"
                site = runs.site_of(moved)
                yield Loss(
                    "step_lost",
                    with_example(says, shown, (missed.kind,)),
                    site,
                    main_effect(runs.change.after),
                    beside=site,
                )
                return


def _moved(runs: Runs) -> Iterator[Loss]:
    before, after = runs.steps
    for was, now, call in _past_a_call(runs, before, after):
        if _is_snapshot(runs, now):
            continue
        if shown := runs.shown([runs.examples.both_succeed(any_of(runs.examples.midway), (*now.guard, *call.guard))]):
            says = f"changed {told(was)} before it called {told(call)}, and now only afterwards"
            says = with_example(says, shown, ("order",))
            twin = next(each for each in before if isinstance(each, Message) and each.name == call.name)
            effect = next(iter(runs.summarised(runs.change.after.changes, call)), None)
            yield Loss("write_after_call", says, runs.site_of(was.site), effect, beside=runs.site_of(twin.site))
            return
    yield from _reordered(runs)


def _reordered(runs: Runs) -> Iterator[Loss]:
    """The same statements in another order, and a write now gets a value that takes no more state into account."""
    before, after = runs.steps
    ours, theirs = ([runs.code(each.site) for each in o.visits if not each.is_header] for o in (runs.old, runs.new))
    moved = next((each.site for each in runs.old.visits if not each.is_header), None)
    if not moved or sorted(ours) != sorted(theirs) or _idle_writes(before) > _idle_writes(after):
        return
    mended = {deed_of(now) for now, _, _ in _past_a_call(runs, after, before) if not _reads_too_early(runs, now)}
    mended |= {deed_of(now) for _, now, _ in _past_a_call(runs, before, after) if _is_snapshot(runs, now)}
    for shown in runs.pair.shown:
        for old, new in ((each.old, each.new) for each in shown.observations if each.kind == "write"):
            if not (isinstance(old, Write) and isinstance(new, Write)) or deed_of(old) in mended:
                continue
            was, now = ({*filterfalse(is_argument, runs.subjects(each.value))} for each in (old, new))
            if old.value is not new.value and not was < now:
                says = with_example(f"runs `{clipped(moved.code.rstrip(';'))}` at another point", shown, ("write",))
                effect = next(iter(runs.summarised(runs.change.after.changes, new)), None)
                yield Loss("step_lost", says, runs.site_of(moved), effect, beside=runs.site_of(moved))
                return


def _idle_writes(steps: list[Step]) -> int:
    """Those that change nothing, as when an amount was cleared before it is subtracted."""
    return sum(isinstance(each, Write) and each.value is each.replaced for each in steps)


def _is_snapshot(runs: Runs, write: Write) -> bool:
    """It records what another contract answers, as a balance that a transfer has left."""
    return not _change(write)[0] and any(map(is_answer, runs.subjects(write.value)))


def _reads_too_early(runs: Runs, write: Write) -> bool:
    """What it is worked out from changes later. If not, moving it ahead of a call only closes a re-entry."""
    later = dropwhile(lambda each: each is not write, runs.steps[1])
    sources = runs.subjects(write.value) - {deed_of(write)}
    return _is_snapshot(runs, write) or any(deed_of(each) in sources for each in later)


def _past_a_call(runs: Runs, before: list[Step], after: list[Step]) -> Iterator[tuple[Write, Write, Message]]:
    def names(write: Write) -> tuple[str, str]:
        """The second tells a variable's reset from the write that raised it."""
        return deed_of(write), deed_of(write) + "".join(map(runs.code, write.site.outwards()))

    def around(steps: list[Step], call: Message) -> tuple[dict[str, Write], dict[str, Write]]:
        at = next(at for at, each in enumerate(steps) if each is call)
        earlier, later = (
            {name: each for each in side if isinstance(each, Write) for name in names(each)}
            for side in (steps[:at], steps[at:])
        )
        return earlier, later

    calls = {
        runs.code(each.site) + each.name: each
        for each in reversed(before)
        if isinstance(each, Message) and not each.is_unread
    }
    for call in (each for each in after if isinstance(each, Message)):
        if twin := calls.pop(runs.code(call.site) + call.name, None):
            (was_earlier, was_later), (earlier, later) = around(before, twin), around(after, call)
            for deed in sorted(was_earlier.keys() & later.keys() - earlier.keys() - was_later.keys()):
                yield was_earlier[deed], later[deed], call


def _change(write: Write) -> tuple[str, Term]:
    """Whether it adds, subtracts or sets, and what."""
    value = write.value.args[0] if write.value.op is Op.WRAP else write.value
    if value.op is Op.ADD and write.replaced in value.args:
        return "added to", value.args[value.args[0] is write.replaced]
    return ("subtracted from", value.args[1]) if value.op is Op.SUB and value.args[0] is write.replaced else ("", value)


def _edited_writes(runs: Runs) -> Iterator[tuple[Write, Write]]:
    ours, theirs = (
        [each for each in side if isinstance(each, Write) and runs.is_edited(each.site)] for side in runs.steps
    )
    for old in ours[:50]:
        if len(alike := [each for each in theirs if deed_of(each) == deed_of(old) and each.guard == old.guard]) == 1:
            yield old, alike[0]


def _miscounted(runs: Runs) -> Iterator[Loss]:
    """The same amount goes into the same entry with the other sign, or replaces it."""
    for old, new in _edited_writes(runs):
        (was, amount), (now, same) = _change(old), _change(new)
        if (
            was
            and was != now
            and amount is same
            and old.place.keys == new.place.keys
            and (shown := _missed(runs, old)[0])
        ):
            does = {"added to": "adds to", "subtracted from": "subtracts from", "": "overwrites"}[now]
            says = with_example(f"{was} {told(old)}, and now {does} it", shown, ("write",))
            yield Loss("step_lost", says, runs.site_of(old.site), main_effect(runs.change.after))


def _sum_overwritten(runs: Runs) -> Iterator[Loss]:
    """The same slip in a running total that is not in storage."""
    for hunk in runs.pair.hunks:
        is_slip = any(hunk.edit.was.replace(sign, "=", 1) == hunk.edit.now for sign in ("+=", "-="))
        site = next(runs.visits(runs.old, hunk), None) if is_slip else None
        if site and (shown := runs.shown_for(hunk)):
            says = with_example(f"kept a total with `{clipped(site.code.rstrip(';'))}`, and now overwrites it", shown)
            yield Loss("step_lost", says, runs.site_of(site), main_effect(runs.change.after))


def _for_another_account(runs: Runs) -> Iterator[Loss]:
    """A checkpoint is taken for another account than the one whose entry, which it is worked out from, changes."""
    writes = [each for each in runs.steps[1] if isinstance(each, Write)]
    for old, _ in _edited_writes(runs):
        account = old.place.keys[-1:]
        own = [each for each in writes if each.place.keys[-1:] == account]
        source = next((each for each in own if deed_of(each) in runs.subjects(old.value)), None)
        if (
            account
            and source
            and all(deed_of(each) != deed_of(old) for each in own)
            and (shown := _missed(runs, old)[0])
        ):
            says = f"updated {told(old)} for the account whose {told(source)} it changes, and now for another"
            yield Loss(
                "step_lost",
                with_example(says, shown, ("write",)),
                runs.site_of(old.site),
                main_effect(runs.change.after),
            )


def never_finishes(runs: Runs) -> Loss | None:
    """An edit that could be run through now always leads to a revert."""
    shown = next((each for each in runs.pair.shown if each.observations[0].kind == "refuses"), None)
    if not shown or any(gap.reason != MORE_ROUNDS for gap in runs.new.gaps):
        return None
    check = shown.observer.goal.check
    assert check
    passes = [each.passes for each in runs.new.checks]
    followed = [negated(all_of(gap.guard)) for gap in runs.new.gaps]
    if not runs.new.gaps and runs.examples.is_impossible(passes):
        says = "could succeed, and now always reverts"
    elif check.cause and check.guard and runs.examples.is_impossible([*check.guard, *followed, check.condition]):
        says = f"now reverts whenever it reaches `{clipped(check.site.code.rstrip(';'))}`"
    else:
        return None
    return Loss("always_reverts", with_example(says, shown), (), None)
