"""Keep the answer to a question, so that it is worked out once however many rules ask."""

from collections.abc import Callable, Hashable
from functools import wraps
from operator import attrgetter
from typing import Concatenate, ParamSpec, TypeVar

from sentry.support.lazy import remembered
from sentry.trace.values import Value

T = TypeVar("T")
Owner = TypeVar("Owner")
About = ParamSpec("About")
Question = Callable[Concatenate[Owner, About], T]


def remembered_by(key: Callable[..., Hashable]) -> Callable[[Question[Owner, About, T]], Question[Owner, About, T]]:
    """Like `remembered`, for a question about something. `key` takes the same further arguments."""

    def remember(question: Question[Owner, About, T]) -> Question[Owner, About, T]:
        name = f"{question.__module__}.{question.__name__}"

        @wraps(question)
        def ask(owner: Owner, /, *about: About.args, **named: About.kwargs) -> T:
            answers: dict[Hashable, T] = owner.__dict__.setdefault(name, {})
            if (known_as := key(*about, **named)) not in answers:
                answers[known_as] = question(owner, *about, **named)
            return answers[known_as]

        return ask

    return remember


def per_expression(question: Callable[[Owner, Value], T]) -> Callable[[Owner, Value], T]:
    """Keep an answer about a value, for all values that are the same expression."""
    return remembered_by(attrgetter("key"))(question)


__all__ = ["per_expression", "remembered", "remembered_by"]
