"""Which functions are to be read, and in what order."""

from collections.abc import Collection, Iterable, Iterator
from functools import cache

from sentry.changes.behaviour.reach import Declarations, Reach
from sentry.changes.behaviour.verdicts import EntryVerdict
from sentry.changes.versions import Versions
from sentry.facts.tokens import transfers
from sentry.review.context.declarations import declarations_for
from sentry.review.context.diff import Diff
from sentry.review.context.graph import Graph
from sentry.review.context.rows import code_of
from sentry.review.context.statements import function_at
from sentry.rules.secrets.masking import Masked
from sentry.solidity.program.project import Program
from sentry.solidity.program.symbols import File, Function
from sentry.solidity.syntax.code import names_in
from sentry.workspace.base import Base
from sentry.workspace.tree import is_contract


def diff_with(base: Base | None, program: Program, secrets: Collection[str]) -> Diff | None:
    if not (base and base.tree):
        return None
    changed = set(filter(is_contract, base.changed))
    masked = Masked(base.tree, fill="0", known=secrets)
    earlier = Program(masked, (program.own_files | changed).intersection(base.tree.files))
    return Diff(Versions(earlier, program, changed, ()))


def targets_in(
    paths: Collection[str], graph: Graph, diff: Diff | None, verdicts: Iterable[EntryVerdict]
) -> list[list[Function]]:
    """By file, those that hold the most first."""
    files = filter(None, map(graph.program.file, sorted(paths)))
    functions = [each for file in files for each in file.all_functions if each.has_body]
    by_file: dict[File, list[Function]] = {}
    for function in _changed(functions, diff, verdicts) if diff else functions:
        by_file.setdefault(function.file, []).append(function)
    return sorted(by_file.values(), key=lambda targets: _holdings(graph, targets), reverse=True)


def _changed(functions: list[Function], diff: Diff, verdicts: Iterable[EntryVerdict]) -> list[Function]:
    """Without those that run only in entry points which are proved to behave the same."""
    edited = {each for each in functions if diff.is_edited(each) or _uses_edited(each, diff)}
    proved, unproved, unedited = set[object](), set[object](), set[Function | None]()
    for verdict, entry, reached in _reaches(diff, verdicts):
        (proved if verdict.answer == "same" else unproved).update(reached)
        # It can differ although no function in it was edited, as when an override is removed.
        if verdict.answer != "same" and edited.isdisjoint(reached):
            unedited.add(entry)
    wanted = unedited | edited.difference(proved - unproved)
    return [each for each in functions if each in wanted]


def _uses_edited(function: Function, diff: Diff) -> bool:
    """Of a struct or an enum, only a function that names it or an edited member."""
    names = names_in(code_of(function))
    for declaration in declarations_for(function):
        if edits := [code for sign, code in diff.declaration(declaration) if sign]:
            members = {code.rstrip(";,").rpartition(" ")[2] for code in edits}
            if len(declaration.parts) == 1 or declaration.name in names or members & names:
                return True
    return False


def _reaches(
    diff: Diff, verdicts: Iterable[EntryVerdict]
) -> Iterator[tuple[EntryVerdict, Function | None, Collection[object]]]:
    """Of the entry points that the head has. What a new contract merely inherits is not named."""
    program, declarations = diff.versions.head.program, Declarations()
    reach = cache(lambda contract, file: Reach(declarations, contract, file))
    for verdict in verdicts:
        if (file := program.file(verdict.home)) and not any(each.kind == "removed" for each in verdict.differences):
            contract = next((each for each in file.contracts if each.name == verdict.contract), None)
            function = function_at(program, verdict.location)
            if entry := contract if verdict.signature == "constructor" else function:
                is_old = contract is None or diff.scope(contract) is not None
                yield verdict, function if is_old else None, reach(contract, file).closure(entry)


def _holdings(graph: Graph, targets: Iterable[Function]) -> tuple[int, int]:
    """No balance shows in source, so this counts the entry points that move funds, then those that write."""
    traces = {trace for target in targets for trace in graph.traces(target)}
    return sum(bool(transfers(trace)) for trace in traces), sum(bool(trace.writes) for trace in traces)
