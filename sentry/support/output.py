"""Write a file whole or not at all."""

import os
from contextlib import suppress

from sentry.support.errors import UsageError


def write_file(path: str, text: str) -> None:
    """A symbolic link at `path` is replaced, not followed: it may have come with the checkout."""
    data = text.encode(errors="backslashreplace")
    try:
        if _is_stream(path):
            with open(path, "ab") as stream:
                stream.write(data)
        else:
            _replace(path, data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from error


def _is_stream(path: str) -> bool:
    if os.path.dirname(os.path.abspath(path)) in ("/dev", "/dev/fd"):
        return True
    return os.path.exists(path) and not os.path.islink(path) and not os.path.isfile(path)


def _replace(path: str, data: bytes) -> None:
    folder = os.path.dirname(path) or "."
    os.makedirs(folder, exist_ok=True)
    draft = os.path.join(folder, f".sol-sentry-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as stream:
            stream.write(data)
        os.replace(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)
