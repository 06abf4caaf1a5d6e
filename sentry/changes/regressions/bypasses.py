"""A check is still written, and a new branch leads round it or it looks at another record."""

from collections.abc import Iterator

from sentry.changes.regressions.entries import ContractChange
from sentry.changes.regressions.losses import Loss, deed, main_effect
from sentry.changes.regressions.matching import EntryChange
from sentry.facts.guards import CALLER, Access, guards
from sentry.facts.locks import mutexes
from sentry.facts.summary.model import Effect
from sentry.facts.summary.sites import Sites
from sentry.flow.trace.events import Call, Check, Event, Input, Read, Write
from sentry.flow.trace.lookup import masks_by
from sentry.flow.trace.places import loaded_from
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import Value
from sentry.solidity.syntax import nodes
from sentry.solidity.syntax.walk import inside

_LONGEST_QUOTE = 80
_MOST_BRANCHES = 16  # new ones, that are weighed against each check


def bypass_losses(change: EntryChange, contract: ContractChange) -> Iterator[Loss]:
    paths = _Paths(change, contract.before.trace(change.before), contract.after.trace(change.after))
    if change.before.is_whole and change.after.is_whole and change.after.changes:
        yield from paths.skipped()
        yield from paths.misdirected()
        yield from paths.reassigned()


class _Paths:
    def __init__(self, change: EntryChange, before: Trace, after: Trace) -> None:
        self._change, self._before, self._after = change, before, after
        self._sites = Sites()

    def _way(self, event: Event) -> tuple[str, ...]:
        return self._change.way(self._sites(event.frame, event.node))

    def _effect(self, event: Event) -> Effect | None:
        return next((each for each in self._change.after.changes if each.bit == event.bit), None)

    def skipped(self) -> Iterator[Loss]:
        before, after = self._before, self._after
        known = {self._way(check) for check in before.checks}
        fresh = [check for check in after.checks if self._way(check) not in known]
        branches = [c for c in fresh if not c.enforced and not c.deps & CALLER and not c.loop][:_MOST_BRANCHES]
        if not branches:
            return
        old, new = (masks_by((self._way(c), c.bit) for c in trace.requirements) for trace in (before, after))
        for way in (way for way in new if way in old):
            was, check = before.first(old[way], Check), after.first(new[way], Check)
            if not (was and check) or was in guards(before):
                continue
            covered = {_deed(each) for each in _effects(before)}
            covered -= {_deed(each) for each in _effects(before) if not before.always_with(each, old[way])}
            for branch in branches:
                is_round = branch.other and after.following(branch.other, new[way])
                if not is_round or after.shares_path(branch, new[way]):
                    continue
                own = (each for each in fresh if each.enforced and each.dominators & branch.bit)
                own = (each for each in own if not each.deps & after.following(branch, after.action_bits))
                if any(_subjects(after, each) & _subjects(after, check) for each in own):
                    continue  # the new way has a check of its own
                if exposed := next((e for e in _exposed(after, branch, check) if _deed(e) in covered), None):
                    effect = self._effect(exposed)
                    says = f"ran `{_quote(was)}` whenever one could {deed(effect)}, and now a new branch skips that"
                    site = self._sites(was.frame, was.node)
                    yield Loss("condition_lost", says, site, effect, added=self._sites(branch.frame, branch.node))
                    break

    def misdirected(self) -> Iterator[Loss]:
        before, after = _records(self._before), _records(self._after)
        for (record, key), check in before.items():
            others = [other for name, other in after if name == record and (name, other) not in before]
            is_fixed = key in ("", "this") or key.isdecimal()
            if (record, key) in after or is_fixed or not others or not all(others):
                continue
            if _acting_on(self._before, key) and (event := _acting_on(self._after, key)):
                is_guard = guards(self._before).get(check, Access.ANYONE) is Access.HOLDER
                effect = self._effect(event)
                says = (
                    f"checked {record} of `{key}`, and now checks that of `{others[0]}` while it still acts on `{key}`"
                )
                yield Loss(
                    "access_opened" if is_guard else "condition_lost",
                    says,
                    self._sites(check.frame, check.node),
                    effect,
                )

    def reassigned(self) -> Iterator[Loss]:
        """The caller must now be the holder in another record, and both versions keep both."""
        before, after = _holders(self._before), _holders(self._after)
        lost, gained = before.keys() - after.keys(), after.keys() - before.keys()
        if len(lost) == len(gained) == 1 and lost <= _kept(self._after) and gained <= _kept(self._before):
            (was,), (now,), effect = lost, gained, main_effect(self._change.after)
            says = f"was open only to the account in {was}, and now that in {now} can {deed(effect)}"
            yield Loss("access_widened", says, self._sites(before[was].frame, before[was].node), effect)


def _holders(trace: Trace) -> dict[str, Check]:
    """The records that the caller is compared with."""
    checks = (each for each in trace.requirements if guards(trace).get(each) is Access.HOLDER)
    tests = ((check, part) for check in checks for part in check.condition.parts(CALLER) if part.op == "==")
    return {place.name: check for check, test in tests for place in filter(None, map(loaded_from, test.args))}


def _kept(trace: Trace) -> set[str]:
    """What any function of its contract writes, a struct with its members."""
    found = set()
    for write in (write for other in trace.deployment.transactions for write in other.writes):
        members = write.value.data if write.value.op == "struct" else ()
        found |= {write.place.name, *(f"{write.place.name}.{member}" for member in members)}
    return found


def _effects(trace: Trace) -> list[Write | Call]:
    effects: list[Write | Call] = [*trace.actions, *(w for w in trace.writes if w.place.slot not in mutexes(trace))]
    return [each for each in effects if not each.frame.foreign]


def _deed(effect: Write | Call) -> tuple[str, str]:
    return (effect.place.name, "") if isinstance(effect, Write) else (_name(effect.target), effect.name)


def _exposed(trace: Trace, branch: Check, check: Check) -> Iterator[Write | Call]:
    """The effects that the check is about, and that this branch lets happen without it."""
    tested = _subjects(trace, check)
    # A branch on what the check tests is a case of it, as with a limit of zero, unless it repeats the effect.
    leaves_early = _returns(branch) and not _subjects(trace, branch) & tested
    for effect in _effects(trace):
        is_repeated = bool(effect.dominators & branch.bit)
        touched = _subjects(trace, effect) | ({effect.place.name} if isinstance(effect, Write) else set())
        if (is_repeated or (leaves_early and trace.shares_path(effect, branch.bit))) and touched & tested:
            yield effect


def _returns(branch: Check) -> bool:
    body = branch.frame.function.node.body
    around = (
        [each for each in inside(body, nodes.If) if each.start <= branch.node.start < each.then.start] if body else []
    )
    return any(inside(each, nodes.Return) for each in around)


def _subjects(trace: Trace, event: Event) -> set[str]:
    """The arguments and the state that go into it."""
    given = {f"({each.position})" for each in trace.among(event.deps, Input)}
    return given | {read.place.name for read in trace.among(event.deps, Read)}


def _quote(check: Check) -> str:
    code = " ".join(check.frame.function.file.text.slice(check.node.start, check.node.end).split())
    return code if len(code) <= _LONGEST_QUOTE else f"{code[:_LONGEST_QUOTE]}..."


def _records(trace: Trace) -> dict[tuple[str, str], Check]:
    """What the requirements look up, and under which key. The key is empty if it has no name."""
    found: dict[tuple[str, str], Check] = {}
    for check in trace.requirements:
        lookups = [(read.place.name, read.place.keys) for read in trace.among(check.deps, Read)]
        lookups += [(f"{c.name}()", c.arguments) for c in trace.among(check.deps, Call) if c.message.is_view]
        for record, keys in lookups:
            found = {(record, _name(key)): check for key in keys} | found
    return found


def _acting_on(trace: Trace, key: str) -> Write | Call | None:
    named = ((each, each.place.keys if isinstance(each, Write) else each.arguments) for each in _effects(trace))
    return next((effect for effect, keys in named if key in map(_name, keys)), None)


def _name(value: Value, depth: int = 3) -> str:
    if value.op == "input":
        return str(value.event.name)
    if value.op in ("sender", "origin", "this"):
        return {"sender": "msg.sender", "origin": "tx.origin", "this": "this"}[value.op]
    if value.number is not None:
        return str(value.number)
    if depth and (place := loaded_from(value)):
        keys = [_name(key, depth - 1) for key in place.keys]
        return place.name + "".join(f"[{key}]" for key in keys) if all(keys) else ""
    if value.op == "carried":
        return "i"
    if depth and value.op == "index" and all(parts := [_name(each, depth - 1) for each in value.args]):
        return f"{parts[0]}[{parts[1]}]"
    if depth and value.op in ("field", "cast") and (whole := _name(value.args[0], depth - 1)):
        return f"{whole}.{value.data}" if value.op == "field" else whole
    return ""
