"""What the commands that can ask a model have in common."""

import math
import os
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction
from typing import TYPE_CHECKING

from sentry.cli.options import whole_number
from sentry.review.providers import VARIABLES
from sentry.support.terminal import warn

if TYPE_CHECKING:
    from sentry.review.model import Model


def add_model_options(parser: ArgumentParser) -> None:
    """`settings_for` reads these, and `review.plan.limits_of` gives the budget. `args.max_tokens` is no setting."""
    add = parser.add_argument_group("model").add_argument
    add("--budget-seconds", type=_seconds, metavar="S", help="stop asking this long after the command starts")
    add("--budget-calls", type=whole_number, metavar="N", help="at most N requests")
    add("--budget-tokens", type=whole_number, metavar="N", help="at most N tokens, read and written")
    add(
        "--max-tokens",
        type=positive_number,
        metavar="N",
        help="the longest answer (default: 32768, or the model's limit)",
    )
    add("--cache", action=BooleanOptionalAction, help="reuse the model's earlier answers")


def add_review_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("triage, review and explore").add_argument
    for flag, text in (
        ("--budget-per-file", "apply the budgets to each file, not to the run"),
        ("--budget-parallel", "make up to four calls at once"),
        ("--withdraw", "suppress the findings that the model rules out"),
        ("--fail-on-model", "let alerts that the model promoted or found fail the run"),
    ):
        add(flag, action=BooleanOptionalAction, help=text)
    for flag, text in (
        ("--candidates", "candidates sent for one class in one file (default: 100)"),
        ("--max-calls", "requests for one question, retries included (default: 4)"),
        ("--max-iterations", "turns with tools for one question (default: 6)"),
    ):
        add(flag, type=positive_number, metavar="N", help=text)
    add("--cache-dir", metavar="FOLDER", help="keep answers here, and ask again only about code that has changed")
    add("--transcript", metavar="FILE", default="sol-sentry-transcript.json", help="where explore saves its turns")


def find_model(infer: bool) -> "Model | None":
    """From the environment and .env. Pass `infer` only if the user asked for a model: a key alone then picks one."""
    if not (infer or os.path.exists(".env") or any(name in os.environ for name in VARIABLES["MODEL"])):
        return None  # the hook's usual case, which is spared the imports
    from sentry.review.model import load_model

    return load_model(os.environ, os.getcwd(), infer, warn)


def positive_number(text: str) -> int:
    if not (number := whole_number(text)):
        raise ArgumentTypeError("expected 1 or more")
    return number


def _seconds(text: str) -> float:
    try:
        if 0 <= (seconds := float(text)) < math.inf:
            return seconds
    except ValueError:
        pass
    raise ArgumentTypeError(f"expected a number of seconds, not '{text}'")
