"""The same alerts with the real npm packages on disk and without them. A comment marks each function that has one."""

import re
import shutil
from pathlib import Path

import pytest

from sentry.rules.engine.detect import detect
from sentry.workspace.disk import Disk
from tests.engine import RULES

USERS = sorted((Path(__file__).parent / "users").glob("*.sol"))
PACKAGES = Path(__file__).parents[2] / "node_modules"


@pytest.mark.parametrize("installed", [False, True], ids=["absent", "installed"])
@pytest.mark.parametrize("user", USERS, ids=lambda user: user.stem)
def test_alerts_are_the_marked_ones(tmp_path, user, installed):
    shutil.copy(user, tmp_path)
    if installed:
        assert (PACKAGES / "solady").is_dir()
        (tmp_path / "node_modules").symlink_to(PACKAGES)
    lines = enumerate(user.read_text().splitlines(), 1)
    marked = {(rule, number) for number, line in lines for rule in re.findall(r"// (\w+/\w+)", line)}
    result = detect(Disk(str(tmp_path)), [user.name], [user.name], RULES)
    assert {
        (f.rule, f.subject.location.line) for f in result.findings if f.tier == "alert" and not f.rejected
    } == marked
    assert result.problems == []
