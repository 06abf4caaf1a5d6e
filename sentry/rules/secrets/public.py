"""Keys that development tools publish. They are kept as digests, so that no scanner takes this file for a leak."""

from hashlib import sha256

# Each tool's phrase, then the keys of its default accounts.
_DIGESTS = {
    "Anvil and Hardhat": (
        "f79cd64f9cea bc1a50966c9e 8335c5533482 b26ab6529d20 64034b44c579 4d3e46eec824 0aedba9d586f 28e543d3753f "
        "f070994a8599 38e69fdd19ae 967f21586cdf 0b33e0132123 84bc109b3d59 85bde548053a f1513114f60e 5330d388af89 "
        "a2e06155cb1a 4a67d7a0d8a1 b08bdfde9930 cf1fc66f8531 100546a8b020 "
    ),
    "Ganache": (
        "9c5d0a6656e5 578592185588 30e55f5463e2 70b801afae94 0bc9fde2b028 f51c2c795f78 6dea34b66114 faeb1dab5a32 "
        "196fbadca8b7 ecd5e9d0b08a 3fd5610ee03a "
    ),
    "Truffle": (
        "b83e96417f61 f24167accb5d 07f935b61d37 e4f1734df025 7d1b5fc23861 33f532fd39fa 728383dec632 664b73b16aa5 "
        "e4639de7f016 98a38f6dad3f c15f3d9dfdc9 "
    ),
}


def published_by(value: str) -> str | None:
    """`value` is a key in lower case with no 0x, or a phrase with single spaces."""
    digest = sha256(value.encode()).hexdigest()[:12]
    return next(
        (f"it is a public development key of {tool}" for tool, known in _DIGESTS.items() if digest in known), None
    )
