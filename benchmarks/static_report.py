"""The static results for some files, in the form that a review takes. Shared by the benchmarks that use a model."""

import os
from pathlib import Path

from sentry.results import Report, Result
from sentry.rules.engine.detect import detect
from sentry.rules.names import chosen_rules
from sentry.workspace.disk import Disk


def static_report(root, paths, classes=()):
    """Returns the report and the project's files. `paths` are relative to `root`."""
    project = [os.path.relpath(path, root) for path in Path(root).rglob("*.sol") if path.is_file()]
    sources, rules = Disk(str(root)), chosen_rules(classes, [])
    findings = detect(sources, paths, project, rules).findings
    return Report(sources, paths, rules, [Result(each) for each in findings if each.rejected is None]), project
