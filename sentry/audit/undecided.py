"""The stage that names what would settle the findings that rest on unread code."""

from collections.abc import Iterator
from posixpath import basename, dirname, join, normpath, splitext

from sentry.findings import Finding
from sentry.results import Report
from sentry.solidity.program.graphs import closure
from sentry.solidity.program.project import Program
from sentry.support.lazy import pattern

_PACKAGE = pattern(r"(?:(?:\.\.?/)*(?:lib|node_modules|dependencies)/)?((?:@[^/]+/)?[^/.][^/]*)/")


def with_missing_packages(report: Report, program: Program) -> Report:
    missing: dict[str, set[str]] = {}
    for result in report.undecided:
        missing.setdefault(result.path, set()).update(_needed_by(result.finding, program))
    return report._replace(missing=missing)


def _needed_by(finding: Finding, program: Program) -> set[str]:
    """A modifier or an internal function comes from a base, so missing bases are named before other imports."""

    def imported(path: str) -> Iterator[str]:
        file = program.file(path)
        return filter(None, (program.resolver.resolve(path, each.path) for each in (file.unit.imports if file else ())))

    start = {finding.location.path, (finding.entry or finding.subject).location.path}
    files = list(filter(None, map(program.file, closure(start, imported))))
    bases = {name for file in files for name in program.index.bases_in(file.path)}
    of_bases, others = set[str](), set[str]()
    for file in files:
        for each in file.unit.imports:
            if not program.resolver.resolve(file.path, each.path):
                names = {splitext(basename(each.path))[0], *each.symbols}
                (of_bases if names & bases else others).add(_package_of(file.path, each.path))
    return of_bases or others


def _package_of(importer: str, spec: str) -> str:
    """Or the file itself, where the import names no package."""
    if found := _PACKAGE.match(spec):
        return found[1]
    return normpath(join(dirname(importer), spec)) if spec.startswith(".") else spec
