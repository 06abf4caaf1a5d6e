"""What the entry points of the chosen contracts do, and how a change alters that."""

from sentry.audit.loading import choose, load_versions
from sentry.audit.redaction import masked_outline, masked_verdict, quoted_by
from sentry.audit.regressions import compared
from sentry.audit.request import Request
from sentry.changes.comparison import Comparison
from sentry.changes.outlines import Outline
from sentry.changes.outlining import outline
from sentry.changes.versions import is_deployed
from sentry.facts.summary.build import summarise
from sentry.findings import Problem
from sentry.flow.trace.deployment import Flow
from sentry.rules.engine.workers import spread
from sentry.rules.secrets.masking import Masked
from sentry.solidity.program.project import Program
from sentry.support.collector import collector_paused
from sentry.support.limits import allow_deep_trees

_MOST_KEPT_EVENTS = 100_000


def outlines(request: Request) -> tuple[list[Outline], list[Problem]]:
    """Of the entry points that change state, inherited ones too."""
    selection = choose(request)
    flow, paths = Flow(Program(request.tree, selection.project)), selection.targets
    allow_deep_trees()
    with collector_paused():
        by_path = dict(spread(lambda path: _in_file(flow, path), paths))
    masked = Masked(request.tree)
    found = [masked_outline(each, masked.values(each.location.path)) for path in paths for each in by_path[path][0]]
    return found, [*selection.problems, *(problem for path in paths for problem in by_path[path][1])]


def behaviour(request: Request) -> Comparison:
    head, base = load_versions(request._replace(selection=choose(request)))
    assert base
    targets, found = sorted(base.affected.intersection(head.selection.targets)), compared(base, head)
    shown = [each for each in found.verdicts if each.home in targets or not head.tree.is_file(each.home)]
    for version in (base, head):
        version.masked.scan_all(quoted_by(shown))
    secrets = base.masked.found | head.masked.found
    unread = [problem for path in targets for problem in _unread(head.program, path)]
    problems = [*head.selection.problems, *found.problems, *unread]
    return Comparison([], [masked_verdict(each, secrets) for each in shown], found.unaffected, problems)


def _unread(program: Program, path: str) -> list[Problem]:
    if (file := program.file(path)) is None:
        return [Problem("unreadable", path, None, program.unreadable[path])]
    lines = [file.text.position(offset)[0] for offset in file.unit.syntax_errors[:1]]
    return [Problem("syntax", path, line, "syntax error; the rest of the file was read") for line in lines]


def _in_file(flow: Flow, path: str) -> tuple[list[Outline], list[Problem]]:
    if flow.size > _MOST_KEPT_EVENTS:
        flow.forget_traces()
    file, found, problems = flow.program.file(path), [], _unread(flow.program, path)
    for contract in filter(is_deployed, file.contracts if file else ()):
        for function in contract.entries:
            trace = flow.deployment(contract).trace(function)
            if trace.failure:
                problems.append(Problem("internal", path, None, f"the analysis failed on {function.name}()"))
            elif not function.is_view and (summary := summarise(trace)).changes:
                found.append(outline(summary))
    return found, problems
