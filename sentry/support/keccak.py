"""Ethereum's hash. hashlib has only SHA-3, which pads differently."""

from functools import lru_cache

_RATE = 136
_LANE = 2**64 - 1


@lru_cache(maxsize=1024)
def keccak256(data: bytes) -> bytes:
    padded = bytearray(data + b"\x01" + bytes(-(len(data) + 1) % _RATE))
    padded[-1] |= 0x80
    state = [0] * 25
    for block in range(0, len(padded), _RATE):
        for lane in range(_RATE // 8):
            state[lane] ^= int.from_bytes(padded[block + 8 * lane : block + 8 * lane + 8], "little")
        state = _permuted(state)
    return b"".join(lane.to_bytes(8, "little") for lane in state[:4])


def _rotated(lane: int, by: int) -> int:
    return (lane << by % 64 | lane >> -by % 64) & _LANE


def _permuted(state: list[int]) -> list[int]:
    """Keccak-f[1600], as FIPS 202 defines it. The lane (x, y) is at x + 5y."""
    register = 1
    for _ in range(24):
        parity = [state[x] ^ state[x + 5] ^ state[x + 10] ^ state[x + 15] ^ state[x + 20] for x in range(5)]
        mixed = [lane ^ parity[(at - 1) % 5] ^ _rotated(parity[(at + 1) % 5], 1) for at, lane in enumerate(state)]
        moved, x, y = mixed[:], 1, 0
        for step in range(1, 25):
            moved[y + 5 * ((2 * x + 3 * y) % 5)] = _rotated(mixed[x + 5 * y], step * (step + 1) // 2)
            x, y = y, (2 * x + 3 * y) % 5
        rows = [moved[at : at + 5] for at in range(0, 25, 5)]
        state = [row[x] ^ (~row[(x + 1) % 5] & row[(x + 2) % 5]) for row in rows for x in range(5)]
        for bit in range(7):
            state[0] ^= (register & 1) << (2**bit - 1)
            register = (register << 1 ^ (register >> 7) * 0x71) & 0xFF
    return state
