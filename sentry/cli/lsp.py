"""Serve an editor over standard input and output, with the Language Server Protocol."""

import signal
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec

from sentry.support.errors import UsageError
from sentry.support.extras import missing_extra


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="the only way that it talks; some editors pass this")


def run(args: Namespace) -> int:
    if find_spec("pygls") is None:
        raise UsageError(missing_extra("the language server", "lsp"))
    from sentry.servers.editor.server import serve

    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # unwinding would wait for the thread that reads standard input
    return serve()
