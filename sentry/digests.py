"""SHA-256 without hashlib, which loads OpenSSL and so adds a thirtieth to the hook's time."""

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hashlib import sha256
else:
    # CPython's own `random` does the same. A build may leave these modules out.
    try:
        sha256 = __import__("_sha2" if sys.version_info >= (3, 12) else "_sha256").sha256
    except ImportError:
        from hashlib import sha256


def digest_of_text(text: str) -> str:
    return sha256(text.encode()).hexdigest()
