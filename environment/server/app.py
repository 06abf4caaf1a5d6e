"""`sol-sentry eval serve`, under the names that OpenEnv's tools look for."""

import sys

from sentry.cli.main import main as sol_sentry
from sentry.evaluation.environment.server import create_app

app = create_app()


def main() -> None:
    sys.exit(sol_sentry(["eval", "serve", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
