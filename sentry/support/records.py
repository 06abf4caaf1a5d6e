"""Records that cost nothing to declare.

A named tuple or a dataclass compiles code as its class is made, and fifty of them were a fifteenth of the hook's time.
"""

from typing import Any, ClassVar, Self, dataclass_transform


@dataclass_transform()
class Record:
    """Declared like a dataclass, and compared and hashed by its fields. Defaults are shared, so never change one."""

    _fields: ClassVar[tuple[str, ...]] = ()
    _required: ClassVar[int] = 0  # the fields with a default come after these

    def __init_subclass__(cls) -> None:
        cls._fields = tuple(cls.__annotations__)
        cls._required = sum(not hasattr(cls, field) for field in cls._fields)

    def __init__(self, *values: Any, **named: Any) -> None:
        if len(values) > len(self._fields):
            raise TypeError(f"{type(self).__name__} has only {len(self._fields)} fields")
        self.__dict__.update(zip(self._fields, values))  # noqa: B905, as a keyword is slow
        if named:
            self._set(named)
        if len(values) < self._required:
            for field in self._fields[len(values) : self._required]:
                if field not in named:
                    raise TypeError(f"{type(self).__name__} needs the field {field!r}")

    def _replace(self, **changes: Any) -> Self:
        twin = type(self)(*self._values())
        twin._set(changes)
        return twin

    def _asdict(self) -> dict[str, Any]:
        return {field: getattr(self, field) for field in self._fields}

    def _set(self, named: dict[str, Any]) -> None:
        for field in named:
            if field not in self._fields:
                raise TypeError(f"{type(self).__name__} has no field {field!r}")
            setattr(self, field, named[field])

    def _values(self) -> tuple[Any, ...]:
        return tuple([getattr(self, field) for field in self._fields])

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._values() == other._values()

    def __hash__(self) -> int:
        return hash(self._values())

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{field}={getattr(self, field)!r}' for field in self._fields)})"
