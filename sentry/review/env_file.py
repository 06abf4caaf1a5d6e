"""A developer's own .env file. One that came with the checkout is a stranger's, and is not used."""

import io
import os
import re
from collections.abc import Callable

from sentry.support.extras import missing_extra
from sentry.support.git import Git, GitError, find_root
from sentry.support.limits import MAX_BYTES
from sentry.support.sources import UnreadableError
from sentry.support.text import Text


def read_env_file(folder: str, wanted: str, warn: Callable[[str], None]) -> dict[str, str]:
    """Empty unless the file matches the pattern `wanted`: most hold only deployment keys, and cost nothing."""
    path = os.path.join(folder, ".env")
    if not os.path.isfile(path):
        return {}
    try:
        with open(path, "rb") as file:
            text = Text.decode(file.read(MAX_BYTES + 1)).data.decode()
        if not re.search(wanted, text):
            return {}
        if _is_tracked(os.path.abspath(path)) or _is_tracked(os.path.realpath(path)):
            warn(".env is ignored because git tracks it")
            return {}
        from dotenv import dotenv_values
    except (OSError, UnreadableError, GitError) as error:
        warn(f".env is ignored: {error}")
        return {}
    except ImportError:
        warn(f".env is ignored: {missing_extra('a model', 'model')}")
        return {}
    # With interpolation, the file could copy an exported key into one of its own values.
    values = dotenv_values(stream=io.StringIO(text), interpolate=False)
    return {name: value.strip() for name, value in values.items() if value and value.strip()}


def _is_tracked(path: str) -> bool:
    folder, name = os.path.split(path)
    return find_root(folder) is not None and bool(Git(folder).records("ls-files", "--", f":(icase,literal){name}"))
