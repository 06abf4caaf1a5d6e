"""Where a finding about a whole contract stands."""

from sentry.audit.versions import Head
from sentry.findings import Finding, Location, Site, Step, Subject
from sentry.solidity.program.symbols import Contract


def header_of(contract: Contract) -> Location:
    text, start = contract.file.text, contract.node.start
    end = start + len(text.data[start : contract.node.end].partition(b"{")[0].rstrip())
    return Location(contract.file.path, *text.position(start), *text.position(end))


def in_project(finding: Finding, head: Head) -> Finding | None:
    """A dependency's fault is told at a contract that runs it, where the team can mend or accept it."""
    names = (name.partition(".")[0] for name in (*finding.reaches, (finding.entry or finding.subject).name))
    paths = ((name, path) for name in names for path in head.program.index.definers.get(name, ()))
    files = ((name, file) for name, path in paths if path in head.targets and (file := head.program.file(path)))
    if (user := next((each for name, file in files for each in file.contracts if each.name == name), None)) is None:
        return None
    place = header_of(user)
    return finding._replace(
        sites=(Site(place, finding.fingerprint),),
        label="this contract runs that code",
        evidence=(Step(finding.location, finding.label), *finding.evidence),
        subject=Subject(user.name, "", place),
    )
