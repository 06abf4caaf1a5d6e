"""Answers kept between runs in `--cache-dir`.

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
    """With no folder it keeps nothing."""

    def __init__(self, folder: str | None, model: Model, warnings: list[str]) -> None:
        self.folder, self._warnings = folder, warnings
        self._secret = "\0".join(("sol-sentry cache", *model.secrets)).encode()
        self._asked = __version__, str(model), model.sub_name or "", model.base_url or ""

    def get(self, question: Callable[[], Sequence[str]]) -> Any:
        """None for an entry that is absent, damaged or not ours."""
        if not self.folder:
            return None
        name = digest(*self._asked, *question())
        path = os.path.join(self.folder, name)
        with suppress(OSError, ValueError):
            if os.path.isfile(path) and not os.path.islink(path):
                with open(path, "rb") as stream:
                    seal, _, body = stream.read(_LARGEST).partition(b"\n")
                if hmac.compare_digest(seal, self._seal(name, body).encode()):
                    return json.loads(body)
        return None

    def put(self, question: Callable[[], Sequence[str]], answer: object) -> None:
        if not self.folder:
            return
        name, body = digest(*self._asked, *question()), json.dumps(answer)
        path = os.path.join(self.folder, name)
        try:
            write_file(path, f"{self._seal(name, body.encode())}\n{body}")
        except UsageError as error:
            self._warnings.append(f"answers are not kept: {error}")
            self.folder = None

    def _seal(self, name: str, body: bytes) -> str:
        """It covers the name, so that a true answer cannot be moved to another question."""
        return hmac.new(self._secret, name.encode() + body, sha256).hexdigest()[:_DIGITS]
