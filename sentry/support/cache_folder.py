"""Files in the user's cache folder. One that is absent, damaged or not writable costs only time."""

import os
from contextlib import suppress
from functools import cache
from hashlib import blake2b

from sentry import __version__

MOST_BYTES = 100 * 2**20  # in the whole folder
_MOST_FILES = 200
_SEAL_BYTES = 16


def cache_file(checkout: str) -> str | None:
    """None where the checkout could supply the file, or redirect what is written to it."""
    home = os.environ.get("XDG_CACHE_HOME", "")
    folder = os.path.join(home if os.path.isabs(home) else os.path.expanduser("~/.cache"), "sol-sentry", "findings")
    root, step = os.path.join(os.path.realpath(checkout), ""), folder
    while step != os.path.dirname(step):
        if os.path.join(os.path.realpath(step), "").startswith(root):
            return None
        step = os.path.dirname(step)
    return os.path.join(folder, blake2b(os.fsencode(root), digest_size=12).hexdigest())


def read_sealed(path: str) -> bytes | None:
    """What this very build of the product wrote there, whole."""
    with suppress(OSError), open(path, "rb") as stream:
        seal, data = stream.read(_SEAL_BYTES), stream.read(MOST_BYTES)
        if seal == _seal(data):
            return data
    return None


def write_sealed(path: str, data: bytes) -> None:
    """Of runs that overlap the last one wins. The draft of a run that was killed is evicted like any other file."""
    folder, draft = os.path.dirname(path), f"{path}.{os.urandom(6).hex()}"
    with suppress(OSError):
        os.makedirs(folder, mode=0o700, exist_ok=True)
        with open(draft, "xb") as stream:
            stream.write(_seal(data) + data)
        os.replace(draft, path)
    with suppress(OSError):
        _evict(folder)


def _evict(folder: str) -> None:
    """The files that were written longest ago."""
    size, files = 0, sorted(os.scandir(folder), key=lambda each: -each.stat().st_mtime_ns)
    for count, file in enumerate(files, 1):
        size += file.stat().st_size
        if size > MOST_BYTES or count > _MOST_FILES:
            os.unlink(file)


def _seal(data: bytes) -> bytes:
    return blake2b(data, digest_size=_SEAL_BYTES, key=_build()).digest()


@cache
def _build() -> bytes:
    """Two commits can have one version number, so this goes by the product's files, as Python's own cache does."""
    found, folders = [], [os.path.dirname(os.path.dirname(__file__))]
    for folder in folders:
        for entry in os.scandir(folder):
            if entry.is_file():
                found.append(f"{entry.path} {entry.stat().st_size} {entry.stat().st_mtime_ns}")
            elif entry.name != "__pycache__":
                folders.append(entry.path)
    return blake2b(os.fsencode("\n".join([__version__, *sorted(found)]))).digest()
