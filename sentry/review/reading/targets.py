"""Which functions are to be read, and in what order."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from sentry.changes.behaviour.verdicts import EntryVerdict
from sentry.changes.versions import Versions
from sentry.facts.tokens import transfers
from sentry.review.context.declarations import declarations_for
from sentry.review.context.graph import Graph
from sentry.review.context.listing import code_of
from sentry.review.context.statements import function_at
from sentry.rules.secrets.masking import Masked
from sentry.solidity.program.graphs import closure
from sentry.solidity.program.project import Program
from sentry.solidity.program.symbols import File, Function
from sentry.solidity.syntax.code import tokens_of
from sentry.workspace.base import Base
from sentry.workspace.tree import is_contract


class Target(NamedTuple):
    function: Function
    before: str = ""  # what the change did to it; empty when there is no base


def targets_in(
    paths: Collection[str],
    graph: Graph,
    base: Base | None,
    verdicts: Iterable[EntryVerdict],
    secrets: Collection[str] = (),
) -> list[list[Target]]:
    """By file, those that hold the most first."""
    program = graph.program
    if base and base.tree:
        changed = set(filter(is_contract, base.changed))
        masked = Masked(base.tree, fill="0", known=secrets)
        earlier = Program(masked, (program.own_files | changed).intersection(base.tree.files))
        files = _changed_functions(graph, earlier, changed, paths, verdicts)
    else:
        files = [[Target(each) for each in _functions(file)] for file in filter(None, map(program.file, paths))]
    return sorted(filter(None, files), key=lambda targets: _holdings(graph, targets), reverse=True)


def _changed_functions(
    graph: Graph, base: Program, changed: Collection[str], paths: Collection[str], verdicts: Iterable[EntryVerdict]
) -> list[list[Target]]:
    """A change of layout or comments alone gives none."""
    versions = Versions(base, graph.program, changed, paths)
    files = filter(None, map(graph.program.file, sorted(paths)))
    found = {each: text for file in files for each in _functions(file) if (text := _change_to(each, versions))}
    # An entry point can behave differently although no function in it was edited, as when an override is removed.
    for verdict in verdicts:
        entry = verdict.after and function_at(graph.program, verdict.after.location)
        if entry and entry.file.path in paths and closure({entry}, graph.callees).isdisjoint(found):
            found[entry] = "is not edited, but runs other code"
    by_file: dict[File, list[Target]] = {}
    for function, text in found.items():
        by_file.setdefault(function.file, []).append(Target(function, text))
    return list(by_file.values())


def _functions(file: File) -> Iterator[Function]:
    return (each for each in file.all_functions if each.has_body)


def _change_to(function: Function, versions: Versions) -> str:
    """Empty if there is none."""
    spelled = versions.spelled
    scope = versions.earlier(function.contract) if function.contract else versions.base.program.file(function.file.path)
    namesakes = [each for each in (scope.functions if scope else ()) if spelled(each.name) == spelled(function.name)]
    same = [each for each in namesakes if spelled(each.signature) == spelled(function.signature)]
    if not (old := next(iter(same or namesakes), None)):
        return "is new"
    if spelled(" ".join(tokens_of(old.file.text, old.node))) != spelled(
        " ".join(tokens_of(function.file.text, function.node))
    ):
        return f"was: {code_of(old)}"
    now = {spelled(each.code) for each in declarations_for(function)}
    gone = [each.code for each in declarations_for(old) if spelled(each.code) not in now]
    return f"uses what was: {' '.join(gone)}" if gone else ""


def _holdings(graph: Graph, targets: Iterable[Target]) -> tuple[int, int]:
    """No balance shows in source, so this counts the entry points that move funds, then those that write."""
    traces = {trace for target in targets for trace in graph.traces(target.function)}
    return sum(bool(transfers(trace)) for trace in traces), sum(bool(trace.writes) for trace in traces)
