"""Read a command's options."""

import os
from argparse import ArgumentParser, HelpFormatter, Namespace
from collections.abc import Sequence
from functools import partial
from types import ModuleType
from typing import Any, NoReturn

from sentry.support.errors import UsageError, nearest


class _Parser(ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # Left to find the width itself, argparse imports shutil and three compressors on every run.
        super().__init__(**{"formatter_class": partial(HelpFormatter, width=_columns() - 2), **options})

    def error(self, message: str) -> NoReturn:
        if message.startswith("unrecognized arguments: --"):
            message += f"; did you mean {nearest(message.split()[2], self._option_string_actions)}?"
        raise UsageError(f"{message} (see `{self.prog} --help`)")


def parse_options(name: str, command: ModuleType, words: Sequence[str]) -> Namespace:
    parser = _Parser(prog=f"sol-sentry {name}", description=command.__doc__, allow_abbrev=False)
    command.configure(parser)
    args, left_over = parser.parse_known_args(words)
    if left_over:
        # Options among the paths need the slower parser, which cannot serve a command that has subcommands.
        args = (parser.parse_args if hasattr(command, "HAS_SUBCOMMANDS") else parser.parse_intermixed_args)(words)
    return args


def _columns() -> int:
    if (given := os.environ.get("COLUMNS", "")).isdecimal() and int(given):
        return int(given)
    try:
        return os.get_terminal_size().columns or 80
    except OSError:
        return 80
