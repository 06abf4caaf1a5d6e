from sentry.cli.main import run

run()
