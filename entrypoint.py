"""The container's entry point."""

import sys

from sentry.github.run import main

if __name__ == "__main__":
    sys.exit(main())
