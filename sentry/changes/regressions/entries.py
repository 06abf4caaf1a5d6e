"""The entry points of one contract in two versions, paired and summarised."""

from collections.abc import Collection, Iterator

from sentry.changes.renames import likeness
from sentry.changes.versions import Versions
from sentry.facts.summary.build import summarise
from sentry.facts.summary.expressions import Naming
from sentry.facts.summary.model import Action, Routine, Summary
from sentry.facts.summary.sites import span
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.trace import Trace
from sentry.solidity.program.symbols import Contract, Function
from sentry.solidity.syntax.code import tokens
from sentry.support.lazy import cached_property

Pair = tuple[Function | None, Function | None, Summary | None, Summary | None]  # None where it does not exist
_LEAST_LIKENESS = 0.7


class Version:
    """One contract in one version."""

    def __init__(self, deployment: Deployment, contract: Contract | None, naming: Naming) -> None:
        self.deployment, self.contract, self._naming = deployment, contract, naming
        self.functions = contract.entries if contract else []
        self._known: dict[Function, Summary] = {}

    def summary(self, function: Function, like: Function | None = None) -> Summary:
        """With `like`, its parameters take the positions that they have there."""
        if like and (positions := parameter_positions(like, function)):
            return summarise(self.deployment.trace(function), self._naming._replace(positions=positions))
        if function not in self._known:
            self._known[function] = summarise(self.deployment.trace(function), self._naming)
        return self._known[function]

    def trace(self, summary: Summary) -> Trace:
        """Of the entry point that it sums up."""
        signature = summary.identity.routine.signature
        return self.deployment.trace(next(each for each in self.functions if each.signature == signature))

    @cached_property
    def summaries(self) -> list[Summary]:
        return [self.summary(function) for function in self.functions]

    @cached_property
    def construction(self) -> list[Summary]:
        return [summarise(trace, self._naming) for trace in self.deployment.construction]


class ContractChange:
    def __init__(
        self, versions: Versions, old: Contract | None, new: Contract | None, *, is_new_heir: bool = False
    ) -> None:
        self.versions, self.is_new_heir = versions, is_new_heir
        self.unsettled: Collection[object] = ()  # of either version: the entry points that are not proved the same
        self.before = Version(versions.base.deployment(old), old, versions.naming)
        self.after = Version(versions.head.deployment(new), new, versions.naming)

    @classmethod
    def of(cls, versions: Versions, contract: Contract) -> "ContractChange":
        """A new contract is compared with the nearest base that could be deployed before."""
        if old := versions.earlier(contract):
            return cls(versions, old, contract)
        bases = (versions.earlier(base) for base in contract.order[1:] if not base.file.is_dependency)
        parent = next((base for base in bases if base and base.is_deployable), None)
        return cls(versions, parent, contract, is_new_heir=parent is not None)

    @cached_property
    def home(self) -> Routine:
        """The contract's own declaration, for a finding that has no function of the project to sit in."""
        contract = self.after.contract or self.before.contract
        assert contract
        return Routine(
            contract.name,
            "",
            "",
            span(contract.file, contract.node.start, contract.node.end),
            is_own=True,
            is_view=False,
            is_modifier=False,
        )

    def pairs(self) -> Iterator[Pair]:
        spelled = self.versions.spelled
        gone = {spelled(function.signature): function for function in self.before.functions}
        added = []
        for function in self.after.functions:
            if (was := gone.pop(spelled(function.signature), None)) is None:
                added.append(function)
            elif function in self.unsettled:
                yield was, function, self.before.summary(was), self.after.summary(function)
        left = list(gone.values())
        for function in added:
            if was := self._former_self(function, left):
                left.remove(was)
            yield was, function, self.before.summary(was) if was else None, self.after.summary(function, was)
        yield from ((function, None, self.before.summary(function), None) for function in left)

    def _former_self(self, function: Function, removed: list[Function]) -> Function | None:
        """The same name with other parameters, or another name with the same effects and much the same code."""
        name = self.versions.naming.of
        namesakes = [each for each in removed if name(each.name) == name(function.name)]
        if namesakes:
            return min(namesakes, key=lambda each: abs(len(each.node.parameters) - len(function.node.parameters)))
        effects = _deeds(self.after.summary(function))
        alike = [each for each in removed if effects and _deeds(self.before.summary(each)) == effects]
        scores = {each: likeness(_body(each), _body(function)) for each in alike}
        return max((each for each in alike if scores[each] >= _LEAST_LIKENESS), key=scores.__getitem__, default=None)


def _body(function: Function) -> list[str]:
    return tokens(function.file.text.slice(function.node.body_start, function.node.end))


def _deeds(summary: Summary) -> set[tuple[object, ...]]:
    """What unread code acts on shows only in its arguments."""
    return {(e.action, e.target, e.operands[:1] if e.action is Action.UNREAD else ()) for e in summary.changes}


def parameter_positions(old: Function, new: Function) -> dict[int, int]:
    """Empty where the parameters are the same, or were only renamed."""
    before, after = ([each.name.strip("_") for each in function.node.parameters] for function in (old, new))
    if len(before) == len(after) and set(before) != set(after):
        return {}
    free = [position for position, name in enumerate(before) if name not in after]
    positions = {}
    for position, name in enumerate(after):
        kind = new.parameter_types[position].name
        renamed = next((each for each in free if old.parameter_types[each].name == kind), None)
        if name and name in before:
            positions[position] = before.index(name)
        elif renamed is not None:
            free.remove(renamed)
            positions[position] = renamed
        else:
            positions[position] = len(before) + position
    return {now: was for now, was in positions.items() if now != was}
