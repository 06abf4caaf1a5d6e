"""What the comparison says of a change. The reports render this."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from sentry.changes.outlines import Outline
from sentry.findings import Location

Answer = Literal["same", "differs", "unknown"]


class Edit(NamedTuple):
    """One run of lines whose code has changed."""

    location: Location  # in the head; where it was, if it is only removed
    was: str
    now: str


class Difference(NamedTuple):
    kind: str  # accepts, refuses, call, event, write, order, result, added or removed
    says: str
    edits: tuple[Edit, ...] = ()  # that cause it
    given: tuple[tuple[str, str], ...] = ()  # the part of the input that it rests on
    input: tuple[tuple[str, str], ...] = ()  # arguments, starting state and other contracts' answers, in full
    assumes: tuple[str, ...] = ()  # code that was not run as it is

    @property
    def text(self) -> str:
        given = ", ".join(f"{name} = {value}" for name, value in self.given)
        return f"with {given}: {self.says}" if given else self.says


class EntryVerdict(NamedTuple):
    contract: str  # the deployed one
    signature: str
    location: Location
    home: str  # the file of the deployed contract
    answer: Answer
    differences: tuple[Difference, ...] = ()
    reason: str = ""  # why it is unknown, or a note on one that is the same
    stopped_at: Location | None = None
    before: Outline | None = None  # of one that changes state and is not the same
    after: Outline | None = None
    widens_access: bool = False
    quotes: tuple[str, ...] = ()  # the files whose code or constants its texts may show

    @property
    def name(self) -> str:
        return self.signature.partition("(")[0]


def overall(verdicts: Iterable[EntryVerdict]) -> Answer:
    answers = {verdict.answer for verdict in verdicts}
    return "differs" if "differs" in answers else "unknown" if "unknown" in answers else "same"
