"""What goes to a model and what comes back, free of any library."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

_LONGEST_LINE = 400

# What might work instead: the same request later, a shorter one, other settings, other code, or nothing.
Failure = Literal["passing", "too long", "refused", "declined", "final"]


class Turn(NamedTuple):
    role: Literal["user", "assistant"]
    text: str


class Prompt(NamedTuple):
    system: str
    turns: tuple[Turn, ...]
    schema: Mapping[str, Any] | None = None  # a JSON schema that the server is to enforce

    @property
    def text(self) -> str:
        return "\n".join((self.system, *(turn.text for turn in self.turns), str(self.schema or "")))


class Sampling(NamedTuple):
    """None leaves a value to the model's settings."""

    max_tokens: int | None = None
    temperature: float | None = None
    top_p: float | None = None
    seed: int | None = None
    sub_model: bool = False
    cache: bool = False


class Reply(NamedTuple):
    text: str
    truncated: bool
    fills_context: bool = False  # it was cut short of the length that was allowed


class CallError(Exception):
    """A call that gave no reply. The message holds no key."""

    def __init__(self, message: str, kind: Failure, wait: float | None = None, is_busy: bool = False) -> None:
        super().__init__(message)
        self.kind = kind
        self.wait = wait  # seconds, where the provider named them
        self.is_busy = is_busy  # the provider did not start on it, so it cost nothing


def one_line(text: str) -> str:
    """A model's or a server's words, made fit to print: no control characters, and not too many."""
    line = " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
    return line if len(line) <= _LONGEST_LINE else f"{line[: _LONGEST_LINE - 3]}..."
