"""Hard limits on seconds, calls and tokens. A call reserves its worst case before it starts."""

import math
import re
import threading
import time
from dataclasses import dataclass
from typing import NamedTuple

ANSWER_TOKENS = 4_000
LEAST_SECONDS = 8.0  # for any call but the first
LONGEST_CALL = 600.0

_PIECES = re.compile(rb" ?[A-Z]?[a-z]{1,4}| +|[\s\S]")
_CHAT_TEMPLATE_TOKENS = 40


def estimate_tokens(text: str) -> int:
    """On the high side for any tokeniser: every digit, capital, mark and non-ASCII byte counts as one."""
    return len(_PIECES.findall(text.encode(errors="replace")))


class Limits(NamedTuple):
    """None is no limit."""

    seconds: float | None = None
    calls: int | None = None
    tokens: int | None = None

    @property
    def any(self) -> bool:
        return self != Limits()

    def share(self, fraction: float) -> "Limits":
        """Of the calls and the tokens."""
        return Limits(self.seconds, *(each and math.ceil(each * fraction) for each in (self.calls, self.tokens)))


class ExhaustedError(Exception):
    """The budget allows no further call. The message says which part ran out."""


class NoRoomError(ExhaustedError):
    """A shorter prompt might still fit."""


@dataclass(eq=False)
class Grant:
    prompt_tokens: int  # estimated
    max_tokens: int
    deadline: float  # on the clock of time.monotonic


class Budget:
    """Safe to share between threads."""

    def __init__(self, limits: Limits, started: float | None = None) -> None:
        self.limits = limits
        self.calls = 0
        self.tokens = 0
        self.estimated = False  # whether `tokens` includes a call for which the provider gave no figure
        started = time.monotonic() if started is None else started
        self._deadline = math.inf if limits.seconds is None else started + limits.seconds
        self._unaccounted = 0  # what calls that never answered may have generated
        self._scale = 1.0  # grows if the provider counts more than we estimate
        self._open: set[Grant] = set()
        self._settled = threading.Condition()

    def check(self, after: float = 0) -> None:
        """Raises `ExhaustedError` when there is no call left, or no time for one that starts `after` some seconds."""
        left = self._deadline - time.monotonic() - after
        if left <= 0 or (self.calls and left < LEAST_SECONDS):
            raise ExhaustedError("the time budget ran out")
        if self.limits.calls is not None and self.calls >= self.limits.calls:
            raise ExhaustedError("the call budget ran out")

    def reserve(self, prompt_estimate: int, max_tokens: int) -> Grant:
        """Counts one call. Waits for calls in flight if what they give back could make room."""
        with self._settled:
            while True:
                self.check()
                prompt = math.ceil((prompt_estimate + _CHAT_TEMPLATE_TOKENS) * self._scale)
                room = self._tokens_left() - prompt
                if room >= min(ANSWER_TOKENS, max_tokens):
                    break
                waiting = max((grant.deadline for grant in self._open), default=0) - time.monotonic()
                if waiting <= 0:
                    raise NoRoomError("the token budget ran out")
                self._settled.wait(waiting)
            grant = Grant(prompt, int(min(max_tokens, room)), min(self._deadline, time.monotonic() + LONGEST_CALL))
            self.calls += 1
            self._open.add(grant)
            return grant

    def settle(self, grant: Grant, prompt: int | None, answer: int | None, text: str = "") -> None:
        """Charge the provider's figures, and estimates where it gave none. Only the first settlement counts."""
        with self._settled:
            if self._close(grant):
                self.estimated |= prompt is None or answer is None
                self.tokens += grant.prompt_tokens if prompt is None else prompt
                self.tokens += min(estimate_tokens(text), grant.max_tokens) if answer is None else answer
                self._scale *= max(1, (prompt or 0) / grant.prompt_tokens)

    def abandon(self, grant: Grant) -> None:
        """No answer arrived, but the provider may have written one: its share stays out of reach."""
        with self._settled:
            if grant in self._open:
                self._unaccounted += grant.max_tokens
                self.settle(grant, None, None)

    def refund(self, grant: Grant) -> None:
        """No request was made."""
        with self._settled:
            self.calls -= self._close(grant)

    def _close(self, grant: Grant) -> bool:
        was_open = grant in self._open
        self._open.discard(grant)
        self._settled.notify_all()
        return was_open

    def _tokens_left(self) -> float:
        if self.limits.tokens is None:
            return math.inf
        reserved = sum(grant.prompt_tokens + grant.max_tokens for grant in self._open)
        return self.limits.tokens - self.tokens - self._unaccounted - reserved
