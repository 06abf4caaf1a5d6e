"""Say how to install an optional part, in the way that the command itself was installed."""

import os
import sys


def missing_extra(what: str, extra: str) -> str:
    installed = _extras_of_uv_tool()
    # pip cannot reach a tool's environment, and uv drops the extras that are not named again.
    command = "pip install" if installed is None else "uv tool install"
    extras = ",".join(sorted({extra, *(installed or ())}))
    return f"{what} needs the `{extra}` extra: run `{command} '.[{extras}]'` in a clone of sol-sentry"


def _extras_of_uv_tool() -> list[str] | None:
    import tomllib

    try:
        with open(os.path.join(sys.prefix, "uv-receipt.toml"), "rb") as receipt:
            return list(tomllib.load(receipt)["tool"]["requirements"][0].get("extras", ()))
    except (OSError, ValueError, LookupError, AttributeError):
        return None
