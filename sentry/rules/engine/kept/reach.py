"""Which findings an edit can have changed."""

from sentry.rules.engine.kept.edits import edited_bodies
from sentry.rules.engine.kept.parts import Memo
from sentry.solidity.program.index import ProjectIndex
from sentry.solidity.program.project import Program


def pin(program: Program) -> Program:
    """Read now what `forget_stale` compares, while the files are as this version has them."""
    _ties(program.index), _deployers(program.index)
    return program


def forget_stale(memo: Memo, before: Program, contracts: set[str]) -> set[str]:
    """Drop the parts that differences in these files can alter, and give the files whose findings may differ."""
    old, new = before.index, memo.program.index
    if _deployers(old) != _deployers(new):
        return memo.forget(lambda _, __: True).union(contracts, memo.program.own_files)
    stale, redeclared = set(contracts), set()
    for path in sorted(contracts):
        known = old.content(path) and new.content(path)
        if (edited := edited_bodies(before.file(path), memo.program.file(path)) if known else None) is None:
            redeclared.add(path)
        else:
            stale |= _forget_bodies(memo, path, edited)
    if _ties(old) != _ties(new) or before.own_files != memo.program.own_files:
        # A base or a library may now be judged inside other contracts.
        redeclared = contracts
        stale |= (affected := old.affected_by(contracts) | new.affected_by(contracts))
        if (old.heirs, old.definers) != (new.heirs, new.definers):
            memo.forget(lambda path, _: path in affected)
    if redeclared and (kin := _kin_if_reparented(redeclared, before, memo.program)):
        redeclared = redeclared | kin
    if redeclared:
        dependents = dependents_in(redeclared, before, memo.program)
        stale |= dependents | memo.forget(lambda path, part: path in dependents or part.rests_on_any(dependents))
    return stale


def _kin_if_reparented(paths: set[str], before: Program, after: Program) -> set[str]:
    """The files of the bases that a contract gained or lost. Their other heirs and their users may be affected."""
    old, new = (
        {
            (path, contract.name, contract.is_deployable, base.file.path, base.name)
            for path in paths & version.own_files
            if (file := version.file(path))
            for contract in file.contracts
            for base in contract.order[1:]
        }
        for version in (before, after)
    )
    return {path for _, _, _, path, _ in old ^ new} & after.own_files


def dependents_in(paths: set[str], *versions: Program) -> set[str]:
    """The files, and those that depend on them in any of these versions."""
    return paths.union(*(version.index.dependents(paths) for version in versions))


def _forget_bodies(memo: Memo, path: str, functions: set[str]) -> set[str]:
    return memo.forget(lambda _, part: part.is_touched_by(path, functions))


def _ties(index: ProjectIndex) -> object:
    return index.importers, index.heirs, index.definers


def _deployers(index: ProjectIndex) -> object:
    """These bear on initializers anywhere in the project."""
    return index.projects_with_proxies, index.deployed_by_others
