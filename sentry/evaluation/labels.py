"""Contracts whose bugs are known: the built-in ones, or those of a labels file."""

import os
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from sentry.evaluation.parts import contract, parts
from sentry.evaluation.subject import Subject, alone
from sentry.rules.names import check_name
from sentry.solidity.program.project import Program
from sentry.support.errors import UsageError
from sentry.support.sources import UnreadableError
from sentry.workspace.disk import Disk
from sentry.workspace.locate import locate


class Label(BaseModel, frozen=True, extra="forbid", validate_by_name=True):
    """A finding of any of `classes` in `function` is this bug."""

    classes: Annotated[
        tuple[str, ...],
        BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
        Field(validation_alias="class", min_length=1),
    ]
    function: str


class _Entry(BaseModel, extra="forbid"):
    path: str
    fixed: str | None = None
    bugs: list[Label]


class _File(BaseModel, extra="forbid"):
    version: Literal[1]
    contract: Annotated[list[_Entry], Field(min_length=1)]


class Sample(NamedTuple):
    name: str
    subject: Subject
    labels: Sequence[Label]  # none for sound code


@contextmanager
def built_in(types: Sequence[str] = ()) -> Iterator[list[Sample]]:
    samples = []
    with ExitStack() as stack:
        for bug in parts().bug:
            if bug.type in types or not types:
                function = bug.names[0]
                faulty, fixed = (contract("Club", [bug.members(function, fixed=f)], [bug]) for f in (False, True))
                subject = stack.enter_context(alone(faulty, "Club"))
                samples.append(Sample(bug.type, subject, [Label(classes=bug.classes, function=function)]))
                samples.append(Sample(f"{bug.type} (fixed)", subject._replace(text=fixed.encode()), []))
        yield samples


def read_labels(path: str) -> list[Sample]:
    """Raises `UsageError` before anything is paid for."""
    try:
        entries = _File.model_validate(tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))).contract
    except ValidationError as error:
        raise UsageError(f"{path}: {first_problem(error)}") from None
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except ValueError as error:
        raise UsageError(f"{path}: not valid TOML: {error}") from None
    samples, folder = [], os.path.dirname(os.path.abspath(path))
    for entry in entries:
        text = _read(folder, entry.path)
        workspace = locate([os.path.join(folder, entry.path)])
        subject = Subject(workspace.disk.root, workspace.paths[0], text)
        _check(entry, subject)
        samples.append(Sample(entry.path, subject, entry.bugs))
        if entry.fixed:
            samples.append(Sample(entry.fixed, subject._replace(text=_read(folder, entry.fixed)), []))
    return samples


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    return ": ".join(filter(None, (".".join(map(str, problem["loc"])), problem["msg"])))


def _read(folder: str, path: str) -> bytes:
    try:
        return Disk(folder).read(path)
    except UnreadableError as error:
        raise UsageError(f"{path}: {error}") from None


def _check(entry: _Entry, subject: Subject) -> None:
    program = Program(subject.disk, ())
    if (file := program.file(subject.path)) is None:
        raise UsageError(f"{entry.path}: {program.unreadable[subject.path]}")
    functions = {function.name for function in file.all_functions}
    for label in entry.bugs:
        if label.function not in functions:
            raise UsageError(f"{entry.path} has no function '{label.function}'")
        for name in label.classes:
            check_name(name)
            if "/" in name:
                raise UsageError(f"{entry.path}: a label takes a class, such as '{name.partition('/')[0]}', not a kind")
