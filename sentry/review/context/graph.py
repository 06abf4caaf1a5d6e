"""Which of the project's functions call one another or share storage, across files."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import islice

from sentry.flow.trace.answers import remembered
from sentry.flow.trace.deployment import Deployment, Flow
from sentry.flow.trace.places import Place
from sentry.flow.trace.trace import Trace
from sentry.review.context.declarations import functions_named_in
from sentry.solidity.program.symbols import Contract, Function
from sentry.solidity.tables.names import STANDARD_INTERFACE

_MOST_HOSTS = 2
_MOST_MENTIONS = 40  # of a name, followed up in search of callers


class Graph:
    def __init__(self, flow: Flow) -> None:
        self.flow, self.program = flow, flow.program
        self.traces, self.callees, self.callers = cache(self._traces), cache(self._callees), cache(self._callers)

    def places(self, function: Function) -> Iterator[tuple[Deployment, Place]]:
        """The storage that its own statements read or write."""
        for trace in self.traces(function):
            for events in (trace.reads, trace.writes):
                yield from ((trace.deployment, event.place) for event in events if event.frame.function is function)

    def writers(self, function: Function, names: Collection[str] | None = None) -> list[Function]:
        """Of that storage, or the part with these names. Those of a variable with few writers say more, so lead."""
        groups = (
            _own(write.frame.function for _, write in deployment.writes_to(place))
            for deployment, place in self.places(function)
            if _is_named(place, names)
        )
        return _own(each for group in sorted(groups, key=len) for each in group if each is not function)

    def readers(self, function: Function, names: Collection[str] | None = None) -> list[Function]:
        """Of what its own statements write."""
        return _own(
            read.frame.function
            for trace in self.traces(function)
            for write in trace.writes
            if write.frame.function is function and _is_named(write.place, names)
            for _, read in trace.deployment.reads_of(write.place)
            if read.frame.function is not function
        )

    def declared(self, function: Function) -> list[Function]:
        """The headers by which it calls contracts that are not the project's."""
        calls = ((t, call) for t in self.traces(function) for call in t.calls if call.frame.function is function)
        headers = (call.message.declaration for trace, call in calls if not trace.deployment.targets(call))
        own = (each for each in dict.fromkeys(headers) if each and not each.file.is_dependency)
        return [each for each in own if each.contract and not STANDARD_INTERFACE.search(each.contract.name)]

    def _traces(self, function: Function) -> list[Trace]:
        """Of the entry points and constructors that run it."""
        deployments = map(self.flow.deployment, self.hosts(function))
        return [trace for deployment in deployments for trace in _runners(deployment).get(function, ())]

    def hosts(self, function: Function) -> list[Contract]:
        """Some of the deployed contracts that hold it."""
        if function.contract and not function.in_library:
            return self.program.leaves(function.contract, _MOST_HOSTS)
        users = islice(self.program.users(function.file), _MOST_HOSTS)
        return list(dict.fromkeys(self.program.leaves(user, 1)[0] for user in users))

    def _callees(self, function: Function) -> list[Function]:
        """Modifiers first. Traces know overrides and other contracts; names add what a trace leaves out."""
        found: list[Function] = []
        for trace in self.traces(function) or [self.flow.deployment(function.contract).trace(function)]:
            found += (frame.function for frame in trace.frames if frame.parent and frame.parent.function is function)
            calls = (call for call in trace.calls if call.frame.function is function)
            found += (each for frame in trace.frames if frame.function is function for _, each, _ in frame.formulas)
            found += (target.function for call in calls for target in trace.deployment.targets(call))
        found += functions_named_in(function)
        return sorted(_own(each for each in found if each is not function), key=lambda f: f.node.kind != "modifier")

    def _callers(self, function: Function) -> list[Function]:
        frames = (frame for trace in self.traces(function) for frame in trace.frames if frame.function is function)
        near = [frame.parent.function for frame in frames if frame.parent]
        far = (each for each in islice(self._mentioning(function), _MOST_MENTIONS) if function in self.callees(each))
        return _own((*near, *far))

    def _mentioning(self, function: Function) -> Iterator[Function]:
        """In the files that depend on its own."""
        index, name = self.program.index, f".{function.name}".encode()
        for path in sorted(index.dependents({function.file.path})):
            if name in (index.content(path) or b"") and (file := self.program.file(path)):
                yield from (each for each in file.all_functions if each.has_body and each.mentions(name))


@remembered
def _runners(deployment: Deployment) -> dict[Function, list[Trace]]:
    table = defaultdict(list)
    for trace in (*deployment.entries, *deployment.construction):
        for function in {frame.function for frame in trace.frames}:
            table[function].append(trace)
    return table


def _is_named(place: Place, names: Collection[str] | None) -> bool:
    """By its last field, or else its variable."""
    return names is None or place.name.rpartition(".")[2].partition("[")[0] in names


def _own(functions: Iterable[Function]) -> list[Function]:
    return [
        each
        for each in dict.fromkeys(functions)
        if each.has_body and not (each.file.is_dependency or each.in_assembly or each.is_synthetic)
    ]
