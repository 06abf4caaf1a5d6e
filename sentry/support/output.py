"""Write a file whole or not at all."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from sentry.support.errors import UsageError


def write_file(path: str, text: str) -> None:
    """A file keeps its mode. A link at `path` is replaced, not followed: it may have come with the checkout."""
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
    _make_folder(folder)
    old = os.stat(path) if os.path.isfile(path) and not os.path.islink(path) else None
    draft = os.path.join(folder, f".sol-sentry-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb", opener=partial(os.open, mode=0o600 if old else 0o666)) as stream:
            stream.write(data)
        _hand_over(draft, old or os.stat(folder))
        if old:
            os.chmod(draft, old.st_mode & 0o777)
        os.replace(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)


def _make_folder(folder: str) -> None:
    if not os.path.isdir(folder):
        _make_folder(parent := os.path.dirname(folder) or os.getcwd())
        with suppress(FileExistsError):
            os.mkdir(folder)
            _hand_over(folder, os.stat(parent))


def _hand_over(path: str, owner: os.stat_result) -> None:
    """The Action is root in another user's folder, and that user must be able to clean up after it."""
    if sys.platform != "win32" and os.geteuid() == 0:
        with suppress(OSError):  # a file system without owners, or an owner that the container does not map
            os.chown(path, owner.st_uid, owner.st_gid, follow_symlinks=False)


@contextmanager
def locked(folder: str) -> Iterator[None]:
    """Wait for other runs that update a file in this folder. The lock leaves no file, and ends with the process."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)
