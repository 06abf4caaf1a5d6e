"""Compare two versions of files held in memory."""

from sentry.changes.behaviour.compare import Behaviour
from sentry.changes.comparison import compare_versions
from sentry.changes.versions import Versions
from sentry.support.limits import allow_deep_trees
from tests.engine import as_files, program


def comparison(before, after):
    old, new = as_files(before), as_files(after)
    changed = {path for path in (*old, *new) if old.get(path) != new.get(path)}
    found = compare_versions(Versions(program(old), program(new), changed, new))
    assert found.problems == []
    return found


def version(text, without):
    return "".join(line for line in text.splitlines(keepends=True) if not line.rstrip().endswith(f"// {without}"))


def verdicts(before, after):
    old, new = as_files(before), as_files(after)
    changed = {path for path in (*old, *new) if old.get(path) != new.get(path)}
    allow_deep_trees()
    found = Behaviour(Versions(program(old), program(new), changed, new))
    assert found.problems == []
    return [verdict for _, verdict in found.verdicts]


def regressions(before, after):
    """Kind and severity of each."""
    return sorted((f.rule.partition("/")[2], f.severity.value) for f in comparison(before, after).findings)


def edited(code, *edits):
    """Each edit is the old text, which must be there, and the new."""
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in code, old
        code = code.replace(old, new)
    return code
