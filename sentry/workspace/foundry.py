"""The default profile of a foundry.toml, read as forge reads it."""

import posixpath
from typing import Any

from sentry.support.sources import Sources, UnreadableError
from sentry.support.text import Text


class InvalidConfigError(Exception):
    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


def foundry_profile(sources: Sources, path: str) -> dict[str, Any]:
    """With what it inherits through `extends`, which goes one level up. Raises `InvalidConfigError`."""
    own = _own_profile(sources, path)
    if (parent := _parent(own, path)) is None:
        return own
    try:
        inherited = _own_profile(sources, parent)
    except InvalidConfigError as error:
        raise InvalidConfigError(f"it extends {parent}: {error}") from error
    if not (isinstance(own["extends"], dict) and own["extends"].get("strategy") == "replace-arrays"):
        for key, value in inherited.items():
            if isinstance(value, list) and isinstance(own.get(key), list):
                own[key] = value + own[key]
    return inherited | own


def extended_file(sources: Sources, path: str) -> str | None:
    try:
        return _parent(_own_profile(sources, path), path)
    except InvalidConfigError:
        return None


def _parent(profile: dict[str, Any], path: str) -> str | None:
    extends = profile.get("extends")
    name = extends.get("path") if isinstance(extends, dict) else extends
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), name)) if isinstance(name, str) else None


def _own_profile(sources: Sources, path: str) -> dict[str, Any]:
    import tomli  # forge reads TOML 1.1, and tomllib does not before Python 3.15

    try:
        settings = tomli.loads(Text.decode(sources.read(path)).data.decode())
    except UnreadableError as error:
        raise InvalidConfigError(str(error)) from error
    except (ValueError, RecursionError) as error:
        raise InvalidConfigError(f"not valid TOML: {error}", getattr(error, "lineno", None)) from error
    profiles = settings.get("profile")
    # Early versions had [default] at the top, and forge still reads it.
    tables = settings.get("default"), profiles.get("default") if isinstance(profiles, dict) else None
    return {key: value for table in tables if isinstance(table, dict) for key, value in table.items()}
