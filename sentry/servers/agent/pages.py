"""Long answers, a page at a time."""

from collections.abc import Callable, Sequence
from typing import Annotated, Generic, TypeVar

from pydantic import BaseModel, Field

T = TypeVar("T")
Offset = Annotated[int, Field(ge=0, description="0, or the next_offset of the page before")]
Limit = Annotated[int, Field(ge=1, le=200, description="the most items on a page")]


class Page(BaseModel, Generic[T]):
    items: list[T]
    total: int
    next_offset: int | None = Field(description="null on the last page")
    notes: list[str] = Field(description="what bears on the whole answer, such as a file that could not be read")


Answer = tuple[Sequence[T], Sequence[str]]  # items and notes


class Pager(Generic[T]):
    """Later pages come from the answer that gave the first, so they fit together and cost nothing."""

    def __init__(self) -> None:
        self._question: object = None
        self._answer: Answer[T] = ((), ())

    def page(self, question: object, answer: Callable[[], Answer[T]], offset: int, limit: int) -> Page[T]:
        if not offset or question != self._question:
            self._answer, self._question = answer(), question
        items, notes = self._answer
        end = offset + limit
        return Page(
            items=list(items[offset:end]),
            total=len(items),
            next_offset=end if end < len(items) else None,
            notes=shortened(notes),
        )


def shortened(notes: Sequence[str], most: int = 20) -> list[str]:
    return [*notes[:most], *[f"and {len(notes) - most:,} more"] * (len(notes) > most)]
