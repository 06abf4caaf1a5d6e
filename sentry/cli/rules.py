"""The team's own rules. `check` shows what each covers; `suggest` prints the habits that hold today, to paste."""

from argparse import ArgumentParser, Namespace

from sentry.audit import Request
from sentry.audit.loading import choose, load_versions
from sentry.audit.policies import resolved_policies
from sentry.cli.options import add_path_options
from sentry.cli.request import print_problems, settings_for
from sentry.findings import Problem
from sentry.flow.trace.deployment import Flow
from sentry.results import Report
from sentry.rules.policy.judging import breach_text, deployed_with, rulings
from sentry.rules.policy.model import Policy
from sentry.rules.policy.suggestions import suggestions
from sentry.rules.policy.wording import as_toml
from sentry.settings import FILE_NAME
from sentry.solidity.program.symbols import Contract
from sentry.support.limits import allow_deep_trees
from sentry.support.terminal import plural, printable, warn
from sentry.workspace.locate import locate


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("action", choices=("check", "suggest"))
    add_path_options(parser)


def run(args: Namespace) -> int:
    workspace = locate(args.paths)
    request = Request(workspace.disk, workspace.disk, workspace.paths, settings_for(workspace, args), warn)
    selection = choose(request)
    allow_deep_trees()
    head, _ = load_versions(request._replace(selection=selection))
    program = head.program
    flow, contracts = Flow(program), deployed_with(program, selection.targets)
    if args.action == "suggest":
        _suggest(flow, contracts, {policy.name for policy in request.settings.rules})
    elif policies := resolved_policies(head, None):
        print("\n\n".join(_coverage(flow, contracts, policy) for policy in policies))
    else:
        print(f"{FILE_NAME} has no rule; `sol-sentry rules suggest` offers some.")
    unread = [
        Problem("unreadable", path, None, program.unreadable[path])
        for path in selection.targets
        if path in program.unreadable
    ]
    print_problems(report := Report(request.tree, [], [], [], problems=[*selection.problems, *unread]))
    return report.exit_status


def _suggest(flow: Flow, contracts: list[Contract], taken: set[str]) -> None:
    found = [(policy, count) for policy, count in suggestions(flow, contracts) if policy.name not in taken]
    found.sort(key=lambda pair: -pair[1])
    blocks = [f"# Kept by {count} functions, and broken by none.\n{as_toml(policy)}" for policy, count in found]
    print("\n\n".join(blocks) or "# No further habit holds for every writer of a variable.")


def _coverage(flow: Flow, contracts: list[Contract], policy: Policy) -> str:
    rows, broken = [], 0
    for ruling in rulings(flow, contracts, [policy]):
        identity = ruling.conduct.summary.identity
        place = f"{identity.contract}.{identity.routine.signature}  {identity.home.path}:{identity.home.line}"
        rows.append(f"  BROKEN  {place}: it {breach_text(ruling)}" if ruling.breaches else f"  holds   {place}")
        broken += bool(ruling.breaches)
    if not rows:
        warn(f"{policy.id} covers no entry point here")
    title = f"{policy.id} ({policy.severity}) covers {plural(len(rows), 'entry point')}, {broken:,} broken"
    return "\n".join(map(printable, [f"{title}: {policy.message}", *rows]))
