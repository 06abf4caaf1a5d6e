"""What the analysis knows of a function and its code does not show: who calls it, who writes its storage and within
what limits, and who picks its tokens."""

from collections.abc import Iterable, Iterator
from functools import cache

from sentry.changes.outlining import ANYONE, who
from sentry.facts.storage_sharing import is_behind_proxy
from sentry.facts.summary.build import summarise
from sentry.facts.summary.expressions import Expressions, Naming
from sentry.facts.summary.model import Action, Purpose
from sentry.facts.tokens import Token, name_of, token_of, transfers
from sentry.facts.upgrades import is_initializer
from sentry.flow.trace.events import Write
from sentry.flow.trace.trace import Trace
from sentry.review.context.diff import Diff
from sentry.review.context.graph import Graph
from sentry.review.excerpts import compact
from sentry.review.messages import one_line
from sentry.solidity.known import KNOWN_PREFIX
from sentry.solidity.program.symbols import Contract, Function

_MOST_LISTED = 6
_PICKED = {
    Token.OWN: "is the project's own",
    Token.PLAIN: "is well known or at a fixed address",
    Token.FIXED: "is chosen at deployment or by the privileged",
    Token.LISTED: "is one of many that are stored or passed in",
    Token.ANY: "is whatever the caller names",
}


class Facts:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._summary, self._of = cache(summarise), cache(self._gather)

    def about(self, functions: Iterable[Function]) -> str:
        return "\n".join(dict.fromkeys(fact for function in functions for fact in self._of(function))) or "none"

    def setting(self, contract: Contract, diff: Diff | None, is_live: bool) -> str:
        """How it is deployed, and who may call each function that changes its state."""
        deployment, powers = self.graph.flow.deployment(contract), dict[str, dict[str, None]]()
        notes = []
        if any(map(is_initializer, deployment.entries)) or (deployment.transactions and is_behind_proxy(deployment)):
            notes.append("seems to run behind a proxy")
            if is_live and diff and diff.versions.earlier(contract):
                fresh = " ".join(each.name for each in diff.new_variables(contract))
                notes.append("an upgrade keeps the storage that the old code left, with its initializers used up")
                notes += [f"these start at zero there: {fresh}"] * bool(fresh)
        else:
            notes.append("shows no sign of a proxy")
        if not (contract.has_missing_base or contract.has_function("receive", "fallback")):
            notes.append("has no receive or fallback")
        for trace in deployment.entries:
            if not (trace.function.is_view or trace.function.file.is_dependency):
                caller = "not analysed" if trace.failure else who(self._summary(trace)).partition(", and in part")[0]
                if caller == ANYONE and (trace.opaque or any(call.how == "delegatecall" for call in trace.calls)):
                    caller = "anyone, unless other code checks"
                powers.setdefault(one_line(compact(caller.encode())), {})[trace.function.name] = None
        rows = (f" {caller}: {' '.join(names)}" for caller, names in powers.items())
        return "\n".join((f"{contract.name} {'; '.join(notes)}", *rows))

    def _gather(self, function: Function) -> list[str]:
        facts = (*self._calls(function), *self._writes(function), *self._tokens(function))
        return [one_line(compact(fact.encode())) for fact in facts]  # a fact quotes code, and so strings

    def _calls(self, function: Function) -> Iterator[str]:
        if entries := _listed(map(self._entry, self.graph.traces(function))):
            yield f"{name_in_full(function)} runs in: {entries}"
        callers = self.graph.callers(function) if function.is_entry else ()
        if outside := _listed(name_in_full(each) for each in callers if each.contract is not function.contract):
            yield f"{name_in_full(function)} is called by: {outside}"

    def _writes(self, function: Function) -> Iterator[str]:
        for deployment, place in dict.fromkeys(self.graph.places(function)):
            is_modelled = place.variable and place.variable.scope.file.path.startswith(KNOWN_PREFIX)
            if not is_modelled and (writers := _listed(self._writer(*each) for each in deployment.writes_to(place))):
                owner = deployment.contract.name if deployment.contract else ""
                yield f"{owner}.{Expressions(Naming()).path(place)} is written by: {writers}"

    def _tokens(self, function: Function) -> Iterator[str]:
        for trace in self.graph.traces(function):
            for call in (each.call for each in transfers(trace) if each.standard != "ether"):
                if any(frame.function is function for frame in call.frame.stack()):
                    token = name_of(call.target) or "that is moved"
                    yield f"in {trace.function.name}, the token {token} {_PICKED[token_of(trace, call)]}"

    def _entry(self, trace: Trace) -> str:
        if trace.function.node.kind == "constructor":
            return "constructor"
        if trace.failure:
            return f"{trace.function.name} (not analysed)"
        summary = self._summary(trace)
        notes = [who(summary), *["once"] * summary.runs_once, *["locked"] * bool(summary.locks)]
        return f"{trace.function.name} ({', '.join(notes)})"

    def _writer(self, trace: Trace, write: Write) -> str:
        """With the limits on the arguments that it stores."""
        if trace.failure:
            return self._entry(trace)
        summary, path = self._summary(trace), Expressions(Naming()).path(write.place)
        written = (each for each in summary.effects if each.action is Action.WRITE and each.target == path)
        given = {subject for each in written for operand in each.operands for subject in operand.subjects}
        limits = sorted(
            each.text
            for each in summary.conditions_for(Purpose.OTHER)
            if each.subjects and each.subjects <= given and all(subject[0] == "$" for subject in each.subjects)
        )
        return self._entry(trace) + (f" if {' && '.join(limits[:2])}" if limits else "")


def name_in_full(function: Function) -> str:
    return f"{function.contract.name}.{function.name}" if function.contract else function.name


def _listed(items: Iterable[str]) -> str:
    unique = list(dict.fromkeys(items))
    more = len(unique) - _MOST_LISTED
    return "; ".join(unique[:_MOST_LISTED]) + (f"; and {more} more" if more > 0 else "")
