"""The options that the commands that audit have in common."""

from argparse import ArgumentParser, ArgumentTypeError

from sentry.settings import split_list


def add_selection_options(parser: ArgumentParser) -> None:
    _add_list(parser, "--class", "classes", "RULE", "run only this class or class/kind")
    _add_list(parser, "--ignore", "ignore", "RULE", "leave out this class or class/kind")
    add_path_options(parser)


def _add_list(parser: ArgumentParser, flag: str, field: str, name: str, text: str) -> None:
    described = f"{text}; repeatable, comma-separated"
    parser.add_argument(flag, dest=field, metavar=name, action="extend", type=split_list, help=described)


def add_path_options(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="files or folders (default: the current folder)")
    _add_list(parser, "--exclude", "exclude", "PATTERN", "skip paths that match")
    _add_list(parser, "--include", "include", "PATTERN", "audit paths that match, even tests and dependencies")
    parser.add_argument(
        "--force-exclude", action="store_true", default=None, help="apply excludes to files that are named too"
    )


def add_tool_options(parser: ArgumentParser) -> None:
    text = "a compiler for proofs: a program, or npm's solc folder; repeatable"
    parser.add_argument("--solc", action="append", default=[], metavar="PATH", help=text)
    parser.add_argument("--no-sandbox", action="store_true", help="run tests even where nothing can isolate them")


def whole_number(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"expected a whole number, not '{text}'")
    return int(text)
