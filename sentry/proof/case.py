"""A finding, tied back to the program that it is about."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from sentry.changes.behaviour.verdicts import Difference, EntryVerdict
from sentry.facts.initializers import runs_once
from sentry.findings import Finding, Subject
from sentry.flow.trace.deployment import Deployment, Flow
from sentry.flow.trace.trace import Trace
from sentry.proof.errors import UnprovenError
from sentry.solidity.program.symbols import Contract, Function

_MOST_CONTRACTS = 24


@dataclass(frozen=True)
class Case:
    finding: Finding
    contract: Contract  # the one that is deployed
    entry: Trace
    holder: Function  # the one that the finding sits in
    differences: tuple[Difference, ...] = ()  # between the base's entry point and the head's

    @property
    def deployment(self) -> Deployment:
        return self.entry.deployment

    @cached_property
    def name(self) -> str:
        """Of the test: the same on every run, and different for each finding."""
        words = (self.contract.name, self.entry.function.name, *self.finding.rule.partition("/")[2].split("_"))
        title = "".join(word[:1].upper() + word[1:] for word in words)
        return "".join(filter(str.isalnum, title + self.finding.fingerprint[:6]))


def cases_of(flow: Flow, finding: Finding, verdicts: Sequence[EntryVerdict] = ()) -> list[Case]:
    """One for each way into the faulty function, the likeliest first. Raises `UnprovenError`."""
    subject, entry = finding.subject, finding.entry
    holder = _function(flow, subject)
    if holder is None:
        raise UnprovenError("the finding is in no function that a test could call")
    owners = [holder.contract] if holder.contract and not holder.in_library else _users(flow, holder)
    leaves = dict.fromkeys(leaf for owner in owners for leaf in flow.program.leaves(owner) if leaf.is_deployable)
    cases = []
    for contract in sorted(leaves, key=lambda leaf: not entry or leaf.name != entry.contract)[:_MOST_CONTRACTS]:
        ways = [t for t in flow.deployment(contract).entries if any(frame.function is holder for frame in t.frames)]
        if finding.is_regression and holder.node.kind == "constructor":
            ways = [trace for trace in flow.deployment(contract).transactions if runs_once(trace)]
        wanted = finding.facts.get("entry_signature")
        ways.sort(key=lambda way: (way.function.signature != wanted, way.function is not holder, not way.changes_state))
        cases += [Case(finding, contract, way, holder, _differences(verdicts, contract, way)) for way in ways]
    if not cases:
        raise UnprovenError(f"no contract that can be deployed has an entry point that reaches {subject.function}()")
    return cases


def _users(flow: Flow, function: Function) -> list[Contract]:
    """Also through other libraries."""
    files, found = [function.file], list[Contract]()
    for file in files:
        found += flow.program.users(file)
        importers = filter(None, map(flow.program.file, flow.program.index.importers_of(file.path)))
        files += [each for each in importers if each not in files and any(f.in_library for f in each.all_functions)]
    return found


def _differences(verdicts: Sequence[EntryVerdict], contract: Contract, way: Trace) -> tuple[Difference, ...]:
    own = (each for each in verdicts if (each.home, each.contract) == (contract.file.path, contract.name))
    return tuple(difference for each in own if each.name == way.function.name for difference in each.differences)


def _function(flow: Flow, subject: Subject) -> Function | None:
    file = flow.program.file(subject.location.path)
    if file is None:
        return None
    place = subject.location
    return next((f for f in file.all_functions if file.text.position(f.node.start) == (place.line, place.column)), None)
