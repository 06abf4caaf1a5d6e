"""Answers kept between runs in `--cache-dir`, or carried in a pull request's comment.

A pull request may be able to write there, so each entry is sealed with the model's key, which it does not have.
"""

import hmac
import json
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from hashlib import sha256
from typing import Any

from sentry import __version__
from sentry.review.model import Model
from sentry.support.errors import UsageError
from sentry.support.output import write_file

_LARGEST = 2**20  # bytes
_DIGITS = 40  # 64 would look like a private key to a search for secrets


def usable_folder(folder: str | None, checkout: str, model: Model, warn: Callable[[str], None]) -> str | None:
    """None, with a warning, where the checkout could supply the answers or redirect the writes."""
    if not folder:
        return None
    root, path = os.path.realpath(checkout), os.path.abspath(folder)

    def is_inside(each: str) -> bool:
        return os.path.join(os.path.realpath(each), "").startswith(os.path.join(root, ""))

    step = path
    while (parent := os.path.dirname(step)) != step:
        if os.path.islink(step) and is_inside(parent):
            warn(f"the cache in {folder} is not used: a symbolic link in the checkout leads to it")
            return None
        step = parent
    if is_inside(path) and not model.secrets:
        warn(f"the cache in {folder} is not used: with no key to seal it, it must lie outside the checkout")
        return None
    return path


def digest(*parts: str) -> str:
    return sha256(json.dumps(parts).encode()).hexdigest()[:_DIGITS]


class Store:
    """With no folder and nothing carried it keeps nothing. `carried` ends with the entries that this run used."""

    def __init__(self, folder: str | None, model: Model, warnings: list[str], carried: dict[str, str] | None) -> None:
        self.folder, self._warnings = folder, warnings
        self._earlier, self._used = dict(carried or {}), carried
        if carried:
            carried.clear()
        self._secret = "\0".join(("sol-sentry cache", *model.secrets)).encode()
        self._asked = __version__, str(model), model.sub_name or "", model.base_url or ""

    def get(self, question: Callable[[], Sequence[str]]) -> Any:
        """None for an entry that is absent, damaged or not ours."""
        if not (self.folder or self._earlier):
            return None
        name = digest(*self._asked, *question())
        with suppress(OSError, ValueError):
            entry = self._earlier.get(name) or self._read(name)
            seal, _, body = entry.encode().partition(b"\n")
            if hmac.compare_digest(seal, self._seal(name, body).encode()):
                if self._used is not None:
                    self._used[name] = entry
                return json.loads(body)
        return None

    def put(self, question: Callable[[], Sequence[str]], answer: object) -> None:
        if not self.folder and self._used is None:
            return
        name, body = digest(*self._asked, *question()), json.dumps(answer)
        entry = f"{self._seal(name, body.encode())}\n{body}"
        if self._used is not None:
            self._used[name] = entry
        try:
            if self.folder:
                write_file(os.path.join(self.folder, name), entry)
        except UsageError as error:
            self._warnings.append(f"answers are not kept: {error}")
            self.folder = None

    def _read(self, name: str) -> str:
        if not self.folder or os.path.islink(path := os.path.join(self.folder, name)) or not os.path.isfile(path):
            return ""
        with open(path, encoding="utf-8") as stream:
            return stream.read(_LARGEST)

    def _seal(self, name: str, body: bytes) -> str:
        """It covers the name, so that a true answer cannot be moved to another question."""
        return hmac.new(self._secret, name.encode() + body, sha256).hexdigest()[:_DIGITS]
