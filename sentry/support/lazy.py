"""Work that is put off until its result is first used."""

import re
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, AnyStr, TypeVar, cast

if TYPE_CHECKING:
    from functools import cached_property
else:

    class cached_property:
        """Python 3.11's own takes a lock, which costs more than most of these properties do."""

        def __init__(self, compute: Callable[[Any], Any]) -> None:
            self._compute, self._name, self.__doc__ = compute, compute.__name__, compute.__doc__

        def __get__(self, owner: object, _: type | None = None) -> Any:
            if owner is None:
                return self
            value = self._compute(owner)
            setattr(owner, self._name, value)
            return value


T = TypeVar("T")
Owner = TypeVar("Owner")


def remembered(question: Callable[[Owner], T]) -> Callable[[Owner], T]:
    """Keep a question's answer on the trace, deployment or declaration that it is about."""
    name = f"{question.__module__}.{question.__name__}"

    @wraps(question)
    def ask(owner: Owner) -> T:
        answers: dict[str, T] = owner.__dict__
        if name in answers:
            return answers[name]
        answer = answers[name] = question(owner)
        return answer

    return ask


class _Pattern:
    def __init__(self, source: str | bytes, flags: int) -> None:
        self.pattern, self._flags = source, flags

    def __getattr__(self, name: str) -> Any:
        method = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, method)
        return method


def pattern(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Compiled when one of its methods is first called. A hook's run needs few of the patterns that it imports."""
    return cast("re.Pattern[AnyStr]", _Pattern(source, flags))


__all__ = ["cached_property", "pattern", "remembered"]
