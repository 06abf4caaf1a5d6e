"""What a value is made of, whatever its locals and helpers are called. Equal forms are one object.

A form forgets casts and what a call may change, so it can say that two values are alike, and never that they are equal.
"""

from __future__ import annotations

from weakref import WeakValueDictionary

_INTERNED: WeakValueDictionary[tuple[object, ...], Form] = WeakValueDictionary()


class Form:
    """`name` is a storage path for a `load`, a function for an `answer` (whose first part is the callee), and so on."""

    __slots__ = ("__weakref__", "name", "op", "parts")

    op: str
    name: str
    parts: tuple[Form, ...]

    def __new__(cls, op: str, name: str = "", parts: tuple[Form, ...] = ()) -> Form:
        if (form := _INTERNED.get((op, name, parts))) is None:
            form = _INTERNED[op, name, parts] = super().__new__(cls)
            form.op, form.name, form.parts = op, name, parts
        return form

    def __reduce__(self) -> tuple[object, ...]:
        return Form, (self.op, self.name, self.parts)

    def __lt__(self, other: Form) -> bool:
        """An order that is the same in every run. Arguments come first."""
        return self._rank < other._rank

    @property
    def _rank(self) -> tuple[bool, str, str, tuple[Form, ...]]:
        return self.op != "argument", self.name or self.op, self.op, self.parts


SENDER, ORIGIN, THIS = Form("msg.sender"), Form("tx.origin"), Form("this")
