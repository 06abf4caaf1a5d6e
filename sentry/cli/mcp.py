"""Serve a coding agent over standard input and output, with the Model Context Protocol. Tools stay in one folder."""

import os
import shlex
import signal
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec

from sentry.cli.options import add_tool_options
from sentry.support.errors import UsageError
from sentry.support.extras import missing_extra


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", nargs="?", default=".", metavar="FOLDER", help="where to start (default: the current folder)")
    add("--test-command", type=shlex.split, metavar="COMMAND", help="the project's tests (default: forge test)")
    add_tool_options(parser)


def run(args: Namespace) -> int:
    if not os.path.isdir(args.folder):
        raise UsageError(f"{args.folder}: no such folder")
    if find_spec("mcp") is None:
        raise UsageError(missing_extra("the server", "mcp"))
    from sentry.servers.agent.server import serve

    compilers = [os.path.abspath(path) for path in args.solc]
    os.chdir(args.folder)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # unwinding would wait for the thread that reads standard input
    serve(".", args.test_command, compilers, args.no_sandbox)
    return 0
