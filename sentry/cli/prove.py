"""Write a regression test and a patch for each alert, and run both in a throwaway workspace.

Exit status: 0 nothing proven, 1 a proven alert (see --fail-on), 2 bad usage or an unreadable file.
"""

import os
import shlex
import sys
from argparse import ArgumentParser, Namespace
from typing import get_args

from sentry.audit import audit
from sentry.cli.apply import apply_proofs
from sentry.cli.model_options import add_model_options, find_model, positive_number
from sentry.cli.options import add_selection_options, add_tool_options, whole_number
from sentry.cli.request import print_problems, request_for
from sentry.proof.asking import Asking
from sentry.proof.generators import GENERATORS
from sentry.proof.output import write_proofs
from sentry.proof.revision import Remembered
from sentry.proof.run import with_proofs
from sentry.proof.toolchain import SECONDS, find_toolchain
from sentry.reports import render
from sentry.results import Result
from sentry.rules.secrets.search import is_secret_rule
from sentry.settings import FailOn, Format
from sentry.support.errors import UsageError
from sentry.support.terminal import printable, wants_colour, warn
from sentry.workspace.locate import locate


def configure(parser: ArgumentParser) -> None:
    add_selection_options(parser)
    add = parser.add_argument
    add("--from", dest="saved", metavar="REPORT", help="also try the leads and a model's findings in a JSON report")
    add("--leads", action="store_true", help="also try every lead of a kind that has a generator")
    add("--changed-since", metavar="REF", help="try only what is new since the merge base with REF")
    add("--expect-same", action="store_true", default=None, help="the change is a refactor: try any difference")
    add("--no-baseline", action="store_true", help="try the alerts in the baseline too")
    add("--out", metavar="FOLDER", default="sol-sentry-proofs", help="for the reports (default: sol-sentry-proofs)")
    add("--format", choices=get_args(Format), help="of standard output (default: text)")
    add("--fail-on", choices=get_args(FailOn), default="proven", help="default: proven")
    add_tool_options(parser)
    add("--timeout", type=positive_number, default=SECONDS, metavar="S", help="for each build or test (default: 300)")
    add = parser.add_argument_group("applying the patches").add_argument
    add("--apply", action="store_true", help="show the diff, ask, apply it, and run the project's tests")
    add("--yes", action="store_true", help="apply without asking")
    add("--test-command", type=shlex.split, metavar="COMMAND", help="the project's tests (default: forge test)")
    add("--test-timeout", type=positive_number, default=600, metavar="S", help="for them (default: 600)")
    add_model_options(parser)
    add = parser.add_argument_group("the model's loop").add_argument
    add("--no-model", action="store_true", help="use only the generators, even when a model is named")
    add("--max-turns", type=positive_number, default=12, metavar="N", help="for one finding (default: 12)")
    add("--max-tools", type=whole_number, default=10, metavar="N", help="actions for one finding (default: 10)")


def run(args: Namespace) -> int:
    if args.apply and not args.yes and not sys.stdin.isatty():
        raise UsageError("--apply asks first, and there is no terminal; add --yes")
    workspace = locate(args.paths)
    if os.path.islink(args.out.rstrip("/")) or os.path.islink(os.path.join(args.out, "test")):
        raise UsageError(f"--out {args.out}: a symbolic link, which may have come with the checkout")
    tools = find_toolchain(args.solc, args.timeout, no_sandbox=args.no_sandbox)
    remembering = workspace._replace(disk=Remembered(workspace.disk.root, workspace.git))
    request = request_for(remembering, args)
    report, settings = audit(request), request.settings
    chosen = [result for result in report.new_alerts if not is_secret_rule(result.finding.rule)]
    if args.leads:
        chosen += [r for r in report.results if r.is_lead and r.state != "existing" and r.finding.rule in GENERATORS]
    if args.saved:
        from sentry.proof.saved import with_saved

        report, saved = with_saved(report, args.saved)
        chosen += [result for result in saved if result.state != "existing"]
    asking = Asking(report, settings, args.started)
    model = None if args.no_model or settings.mode == "static" else find_model(infer=False)
    helper = asking.helper(model, warn, args.max_tokens, (args.max_turns, args.max_tools))
    report = asking.charged(with_proofs(report, chosen, tools, settings, helper, _announce))
    shown = [result for result in report.results if result.proof or not result.is_lead]
    report = report._replace(results=shown, hidden_leads=len(report.results) - len(shown))
    print_problems(report)
    write_proofs(report, args.out, tools.sandbox.kind)
    sys.stdout.write(render(report, settings.format, colour=wants_colour(sys.stdout), root=workspace.disk.root))
    sys.stdout.flush()
    print(f"The tests, patches and traces are in {printable(os.path.join(args.out, 'report.md'))}.", file=sys.stderr)
    if args.apply and apply_proofs(report, workspace.disk.root, tools, args):
        return report._replace(results=[r for r in report.results if not r.is_proven]).exit_status
    return report.exit_status


def _announce(result: Result) -> None:
    finding, status = result.finding, "proven" if result.is_proven else "unproven"
    print(printable(f"{status:8} {result.path}:{finding.location.line} {finding.rule}"), file=sys.stderr)
