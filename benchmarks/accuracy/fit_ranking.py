#!/usr/bin/env python3
"""Fit the ranking's weights to labelled sets, and write sentry/rules/engine/weights.py.

usage: uv run --with scikit-learn benchmarks/accuracy/fit_ranking.py SET [SET ...]

A finding counts as right when it is in a labelled function and family. Give no batch before its first look.
The weights come from contests, classics, recent, incidents, and the first two batches of contests and of incidents.
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path

from score import family_of, read_labels, site_at
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from sentry.rules.engine import weights as stored
from sentry.rules.engine.detect import detect
from sentry.rules.names import chosen_rules
from sentry.workspace.disk import Disk
from sentry.workspace.layout import Layout

FEWEST_FINDINGS = 8  # a rarer signal says more about one project than about bugs
STRENGTH = 0.5


def examples(root: Path) -> tuple[list[list[str]], list[bool]]:
    labelled = {site for label in read_labels(root, None) for site in label.sites}
    projects = defaultdict(set)
    for site in labelled:
        project, *inside = site.file.relative_to(root).parts
        projects[root / project].add("/".join(inside))
    signals, right = [], []
    for project, targets in sorted(projects.items()):
        disk = Disk(str(project))
        layout = Layout(disk, print, exclude=[], include=[], home="")
        own = [path for path in disk.files if path.endswith(".sol") and not layout.skipped_as(path)]
        for finding in detect(disk, sorted(targets), own, chosen_rules([], [])).findings:
            if not finding.rejected:
                path, line = finding.location[:2]
                signals.append(finding.facts["signals"].split())
                right.append(site_at(project / path, line, family_of(*finding.rule.split("/"))) in labelled)
    return signals, right


def main(roots: list[Path]) -> None:
    found = [examples(root) for root in roots]
    signals, right = [each for rows, _ in found for each in rows], [each for _, marks in found for each in marks]
    counts = Counter(signal for present in signals for signal in present)
    common = {signal for signal, count in counts.items() if count >= FEWEST_FINDINGS} - {"bias"}
    names = DictVectorizer()
    table = names.fit_transform([dict.fromkeys(common.intersection(present), 1) for present in signals])
    model = LogisticRegression(C=STRENGTH, max_iter=1000).fit(table, right)
    fitted = {"bias": model.intercept_[0], **dict(zip(names.feature_names_, model.coef_[0], strict=True))}
    weights = {name: round(weight, 1) for name, weight in fitted.items() if round(weight, 1)}
    rows = "".join(f'    "{name}": {weight},\n' for name, weight in weights.items())
    Path(stored.__file__).write_text(f'"""{stored.__doc__}"""\n\nWEIGHTS: dict[str, float] = {{\n{rows}}}\n')
    print(f"{len(weights)} weights from {len(right)} findings, {sum(right)} of them labelled")


if __name__ == "__main__":
    main([Path(name).resolve() for name in sys.argv[1:]] or sys.exit(__doc__))
