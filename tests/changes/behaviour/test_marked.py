"""Each file holds two versions, and says on its first line what the edit does, or does not do, to behaviour."""

from pathlib import Path

import pytest

from sentry.changes.behaviour.verdicts import overall
from tests.support.changed import verdicts, version

CASES = sorted((Path(__file__).parent / "cases").glob("*.change"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_an_edit_gets_its_verdict(case):
    text = case.read_text()
    found = verdicts(version(text, "after"), version(text, "before"))
    wanted = text.partition("\n")[0].removeprefix("// expect: ")
    assert found
    assert (overall(found) == wanted.removeprefix("not ")) != wanted.startswith("not ")
