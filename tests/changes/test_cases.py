"""Each file holds two versions: a line that ends in `// before` or `// after` is in only one.

The first line gives the verdict, and then each new alert's rule and its line in the new version.
"""

from pathlib import Path

import pytest

from tests.support.changed import version

CASES = sorted((Path(__file__).parent / "cases").glob("*.change"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_a_change_gets_its_verdict(repo, case):
    text = case.read_text()
    repo.commit({"src/Case.sol": version(text, "after")})
    repo.write({"src/Case.sol": version(text, "before")})
    found = repo.report("--changed-since=HEAD")["findings"]
    new = [f"{f['rule']}:{f['location']['line']}" for f in found if f["tier"] == "alert" and f["state"] == "new"]
    verdict = "blocked" if repo.run("audit", "--changed-since=HEAD").status else "reported" if new else "quiet"
    assert [verdict, *sorted(new)] == text.partition("\n")[0].removeprefix("// expect: ").split()
