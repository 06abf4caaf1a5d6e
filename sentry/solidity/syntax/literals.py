"""The values of literals, and the canonical names of elementary types."""

from functools import lru_cache

_UNITS_OF_VALUE = {"wei": 1, "gwei": 10**9, "szabo": 10**12, "finney": 10**15, "ether": 10**18}
_UNITS_OF_TIME = {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86_400, "weeks": 604_800, "years": 31_536_000}
UNITS = _UNITS_OF_VALUE | _UNITS_OF_TIME

_SIZED = [f"{kind}{bits}" for kind in ("int", "uint") for bits in range(8, 257, 8)]
_SIZED += [f"bytes{size}" for size in range(1, 33)]
ELEMENTARY = {name: name for name in ("address", "bool", "string", "bytes", "fixed", "ufixed", *_SIZED)}
ELEMENTARY |= {"int": "int256", "uint": "uint256", "byte": "bytes1"}

_MAX_DIGITS = 400


@lru_cache(maxsize=4096)
def number_value(word: str, unit: int = 1) -> int | None:
    """None for a fraction, or a number too large for any type."""
    word = word.replace("_", "").lower()
    if len(word) > _MAX_DIGITS:
        return None
    try:
        if word.startswith("0x"):
            return int(word, 16) * unit
        mantissa, _, power = word.partition("e")
        whole, _, fraction = mantissa.partition(".")
        digits, exponent = int(whole + fraction) * unit, int(power or 0) - len(fraction)
    except ValueError:
        return None
    if abs(exponent) > _MAX_DIGITS:
        return None
    value, remainder = divmod(digits * 10 ** max(exponent, 0), 10 ** max(-exponent, 0))
    return None if remainder else int(value)


def is_string(word: str) -> bool:
    return word.endswith(('"', "'"))


def string_value(word: str) -> str:
    """What stands between the quotes of a token, which is UTF-8 read as Latin-1."""
    inner = word[word.index(word[-1]) + 1 : -1]
    return inner if inner.isascii() else inner.encode("latin-1").decode(errors="replace")
