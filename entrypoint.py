"""The container's entry point."""

import sys

from sentry.collector import collector_paused

if __name__ == "__main__":
    with collector_paused():
        from sentry.github.run import main
    sys.exit(main())
