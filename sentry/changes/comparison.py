"""Compare two versions of a project: what each entry point does, and what it has lost."""

from sentry.changes.behaviour.budget import FOR_AN_ENTRY, FOR_REGRESSIONS_IN_A_FILE, Budget
from sentry.changes.behaviour.compare import Behaviour
from sentry.changes.behaviour.pair import Pair
from sentry.changes.behaviour.selection import Reached
from sentry.changes.behaviour.verdicts import EntryVerdict
from sentry.changes.outlining import outline
from sentry.changes.regressions.access import access_losses
from sentry.changes.regressions.alerts import as_findings
from sentry.changes.regressions.entries import ContractChange, parameter_positions
from sentry.changes.regressions.finding import Regression, in_contract, in_entry, in_function
from sentry.changes.regressions.matching import EntryChange
from sentry.changes.versions import Versions
from sentry.facts.summary.model import Summary
from sentry.findings import Finding, Problem
from sentry.flow.trace.lookup import grouped
from sentry.rules.engine.workers import spread
from sentry.solidity.program.symbols import Contract, Function, Scope
from sentry.support.collector import collector_paused
from sentry.support.limits import allow_deep_trees
from sentry.support.records import Record

_MOST_KEPT_EVENTS = 100_000
Judged = tuple[Reached, EntryVerdict]


class Part(Record):
    """Of the contracts in one file."""

    regressions: list[Regression]
    verdicts: list[EntryVerdict]
    problems: list[Problem]


class Comparison(Record):
    findings: list[Finding]
    verdicts: list[EntryVerdict]
    unaffected: int  # the other entry points of the contracts that the change reaches
    problems: list[Problem]


def compare_versions(versions: Versions) -> Comparison:
    behaviour, by_file = compare_by_file(versions)
    parts = by_file.values()
    return Comparison(
        as_findings(each for part in parts for each in part.regressions),
        [each for part in parts for each in part.verdicts],
        behaviour.selection.unaffected,
        [*behaviour.problems, *(problem for part in parts for problem in part.problems)],
    )


def compare_by_file(versions: Versions, work: int | None = None) -> tuple[Behaviour, dict[str, Part]]:
    """`work` stands in for the usual limits."""
    allow_deep_trees()
    with collector_paused():
        behaviour = Behaviour(versions, work)
        shared = Budget(work) if work else None
        by_file = grouped((verdict.home, (reached, verdict)) for reached, verdict in behaviour.verdicts)
        parts = dict(spread(lambda path: _in_file(behaviour, by_file[path], shared), [*by_file]))
    return behaviour, {path: parts[path] for path in by_file}


class _Pairs:
    """The runs of one file's entry points, with a budget of their own for what regressions ask."""

    def __init__(self, behaviour: Behaviour, reached: list[Reached], shared: Budget | None) -> None:
        self.versions, self._behaviour = behaviour.selection.versions, behaviour
        self._reached = {(each.home, each.latest.entry): each for each in reached if each.old and each.new}
        self._budget = shared or Budget(FOR_REGRESSIONS_IN_A_FILE)

    def of(self, old: Function, new: Function, home: Scope, earlier: Contract | None = None) -> Pair | None:
        reached = self._reached.get((home, new))
        pair = self._behaviour.pairs.get(reached.keys) if reached else None
        if pair is None and not self._budget.is_spent:
            # Its signature has changed, or the limit of work came first.
            if reached is None and earlier:
                reached = self._behaviour.selection.former(earlier, old, home, new, _positions(old, new))
            if reached and reached.old and reached.new:
                pair = Pair(reached.old, reached.new, reached.hunks, self._budget)
        if pair:
            pair.go_on_with(Budget(FOR_AN_ENTRY // 2, self._budget))
        return pair


def _positions(old: Function, new: Function) -> list[int]:
    moved = parameter_positions(old, new)
    return [moved.get(at, at) for at in range(len(new.node.parameters))]


def _in_file(behaviour: Behaviour, judged: list[Judged], shared: Budget | None) -> Part:
    part, versions = Part([], [], []), behaviour.selection.versions
    pairs = _Pairs(behaviour, [reached for reached, _ in judged], shared)
    for home, own in grouped((reached.home, (reached, verdict)) for reached, verdict in judged).items():
        if versions.base.size + versions.head.size > _MOST_KEPT_EVENTS:
            versions.base.forget_traces()
            versions.head.forget_traces()
        verdicts: dict[object, EntryVerdict] = {reached.latest.entry: verdict for reached, verdict in own}
        try:
            _compare(pairs, home, [reached for reached, verdict in own if verdict.answer != "same"], verdicts, part)
        except Exception as error:  # one contract's failure must not cost the others
            message = f"comparing {getattr(home, 'name', 'free functions')} with the base failed: {error!r}"
            part.problems.append(Problem("internal", home.file.path, None, message))
        part.verdicts.extend(verdicts.values())
    return part


def _compare(
    pairs: _Pairs, home: Scope, unsettled: list[Reached], verdicts: dict[object, EntryVerdict], part: Part
) -> None:
    """An entry point that is the same has lost nothing."""
    versions, entries = pairs.versions, []
    for each in unsettled:
        old, new = (side and side.entry for side in (each.old, each.new))
        if not isinstance(function := each.latest.entry, Function) or function.is_entry:
            entries.append(each)
        elif isinstance(old, Function) and isinstance(new, Function) and new.node.kind == "function":
            part.regressions.extend(in_function(versions, old, new, pairs.of(old, new, each.home)))
    if not (entries and isinstance(home, Contract)):
        return
    is_removed = home.file.program is versions.base.program
    contract = ContractChange(versions, home, None) if is_removed else ContractChange.of(versions, home)
    contract.unsettled = {side.entry for each in entries for side in (each.old, each.new) if side}
    for was, now, before, after in contract.pairs():
        if after:
            part.regressions.extend(
                in_entry(
                    before,
                    after,
                    contract,
                    pairs.of(was, now, home, contract.before.contract)
                    if was and now and not contract.is_new_heir
                    else None,
                )
            )
        if any(each and each.changes for each in (before, after)):
            before = None if contract.is_new_heir else before
            if (latest := now or was) in verdicts:
                verdicts[latest] = _outlined(verdicts[latest], before, after, contract)
    if not is_removed:
        part.regressions.extend(in_contract(contract))


def _outlined(
    verdict: EntryVerdict, before: Summary | None, after: Summary | None, contract: ContractChange
) -> EntryVerdict:
    if before and after:
        widens = any(access_losses(EntryChange(contract.versions, before, after, contract.home)))
    else:
        existed = bool(contract.before.contract) and not contract.is_new_heir
        widens = existed and after is not None and not after.who and not after.runs_once
    old, new = (outline(each) if each else None for each in (before, after))
    return verdict._replace(before=old, after=new, widens_access=widens)
