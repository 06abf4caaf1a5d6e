"""A sol-sentry process, the command or the Action: a quick start, and a quick end."""

import atexit
import gc
import os
import signal
import sys


def run(module: str = "sentry.cli.main") -> None:
    """Run the module's `main`, and exit with its status."""
    status: list[int] = []
    atexit.register(_leave, status)  # first, so that it runs after every other handler
    gc.disable()
    try:
        main = __import__(module, fromlist=["main"]).main
    except KeyboardInterrupt:
        sys.exit(130)
    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGTERM, _terminate)
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=lambda: signal.signal(signal.SIGTERM, signal.SIG_DFL))
    status.append(main())
    sys.exit(status[0])


def _terminate(number: int, _: object) -> None:
    """Unwind, so that drafts and scratch folders are removed. A second signal ends the process at once."""
    signal.signal(number, signal.SIG_DFL)
    sys.exit(128 + number)


def _leave(status: list[int]) -> None:
    """Without taking the interpreter apart. `--help` and an exception have no status, and leave in the usual way."""
    if status:
        try:
            sys.stdout.flush()
            sys.stderr.flush()
        finally:
            os._exit(status[0])


if __name__ == "__main__":
    run()
