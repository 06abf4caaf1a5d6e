"""Pick the command, and turn every error into one line and an exit status."""

import atexit
import gc
import io
import os
import sys
import time
from collections.abc import Sequence
from importlib import import_module

from sentry import __version__
from sentry.cli.parser import parse_options
from sentry.support.collector import collector_paused
from sentry.support.errors import UsageError, nearest
from sentry.support.terminal import printable

# Each is a module in this package with `configure(parser)` and `run(args) -> int`, imported only when it is used.
COMMANDS = {
    "init": "write the settings, the hook's entry and the workflow for this project",
    "audit": "audit files or folders",
    "baseline": "accept today's alerts, so that only later ones fail",
    "surface": "show who can call each entry point, and what it does",
    "prove": "write a regression test and a patch for each alert, and run both",
    "rules": "check the team's own rules, or suggest some",
    "classes": "list the classes and kinds of finding",
    "explain": "show what a class or kind means, and how to fix it",
    "mcp": "serve these tools to a coding agent, over the Model Context Protocol",
    "lsp": "serve an editor, over the Language Server Protocol",
    "watch": "audit again on every save",
    "eval": "measure a model, a mode or a budget on contracts whose bugs are known",
}
_INTERRUPTED, _PIPE_CLOSED = 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    atexit.register(gc.freeze)  # or Python spends a fifth of a large run taking its trees apart
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        status = _dispatch(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
        return status
    except UsageError as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # Python flushes once more at exit, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except Exception as error:
        if os.environ.get("SOL_SENTRY_DEBUG"):
            raise
        cause = str(error) if isinstance(error, OSError) else f"internal error: {error!r}"
        print(f"error: {printable(cause)} (SOL_SENTRY_DEBUG=1 shows where)", file=sys.stderr)
    return 2


def _dispatch(argv: Sequence[str]) -> int:
    started = time.monotonic()
    name = argv[0] if argv else ""
    if name in ("-V", "--version"):
        print(f"sol-sentry {__version__}")
        return 0
    if name in ("", "-h", "--help"):
        print(_overview(), file=sys.stdout if name else sys.stderr)
        return 0 if name else 2
    if name not in COMMANDS:
        guess = f"audit {name}" if os.path.exists(name) else nearest(name, COMMANDS)
        raise UsageError(f"unknown command '{name}'; did you mean `sol-sentry {guess}`?")
    with collector_paused():
        command = import_module(f"sentry.cli.{name}")
    args = parse_options(name, command, argv[1:])
    args.started = started  # what --budget-seconds counts from
    status: int = command.run(args)
    return status


def _overview() -> str:
    rows = "".join(f"  {name:10}{summary}\n" for name, summary in COMMANDS.items())
    return (
        "usage: sol-sentry COMMAND [OPTION...]\n\nA Solidity security check that needs no compiler.\n\n"
        f"{rows}\n`sol-sentry COMMAND --help` shows a command's options; `--version` shows the version."
    )
