"""What the parts of `eval` have in common."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Collection
from dataclasses import replace
from importlib.util import find_spec
from typing import TYPE_CHECKING

from sentry.cli.model_options import find_model
from sentry.settings import KEYS, Settings, split_list
from sentry.support.errors import UsageError, nearest
from sentry.support.extras import missing_extra

if TYPE_CHECKING:
    from sentry.review.model import Model


def add_choices(parser: ArgumentParser, flag: str, choices: Collection[str]) -> None:
    """`--task` fills `args.tasks`, which is empty when it is not given."""

    def chosen(text: str) -> tuple[str, ...]:
        for name in split_list(text):
            if name not in choices:
                raise ArgumentTypeError(f"unknown name '{name}'; did you mean '{nearest(name, choices)}'?")
        return split_list(text)

    text = f"only these, of {', '.join(choices)}; repeatable, comma-separated"
    parser.add_argument(flag, dest=f"{flag[2:]}s", metavar="NAME", action="extend", type=chosen, default=[], help=text)


def need_extra(module: str) -> None:
    if find_spec(module) is None:
        raise UsageError(missing_extra("this", "eval"))


def model_for(args: Namespace, *, required: bool = False) -> "Model | None":
    if (model := find_model(infer=False)) is None:
        if required:
            raise UsageError("this needs a model; set SOL_SENTRY_MODEL")
        return None
    need_extra("dspy")
    return replace(model, max_tokens=args.max_tokens or model.max_tokens)


def settings_of(args: Namespace) -> Settings:
    """From flags alone, so that a command measures the same thing in any folder."""
    given = {name: value for name, value in vars(args).items() if name in KEYS.values() and value is not None}
    return Settings(**given)
