"""The container's entry point."""

from sentry.__main__ import run

if __name__ == "__main__":
    run("sentry.github.run")
