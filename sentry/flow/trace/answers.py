"""Keep the answer to a question, so that it is worked out once however many rules ask."""

from collections.abc import Callable, Hashable
from functools import wraps
from operator import attrgetter
from typing import Concatenate, ParamSpec, TypeVar

from sentry.flow.trace.values import Value
from sentry.support.lazy import remembered

T = TypeVar("T")
Owner = TypeVar("Owner")
Thing = TypeVar("Thing")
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


def remembered_per(
    key: Callable[[Thing], Hashable], question: Callable[[Owner, Thing], T]
) -> Callable[[Owner, Thing], T]:
    """`remembered_by` for a question about one thing. These are asked most often, and starred arguments are slow."""
    name = f"{question.__module__}.{question.__name__}"

    @wraps(question)
    def ask(owner: Owner, thing: Thing, /) -> T:
        answers: dict[Hashable, T] = owner.__dict__.get(name) or owner.__dict__.setdefault(name, {})
        if (known_as := key(thing)) not in answers:
            answers[known_as] = question(owner, thing)
        return answers[known_as]

    return ask


def per_value(question: Callable[[Owner, Value], T]) -> Callable[[Owner, Value], T]:
    """Keep an answer about one value, which its trace keeps alive."""
    return remembered_per(id, question)


def per_expression(question: Callable[[Owner, Value], T]) -> Callable[[Owner, Value], T]:
    """Keep an answer about a value, for all values that are the same expression."""
    return remembered_per(attrgetter("key"), question)


__all__ = ["per_expression", "per_value", "remembered", "remembered_by", "remembered_per"]
