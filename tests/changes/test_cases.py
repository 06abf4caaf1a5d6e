"""Each file holds two versions: a line that ends in `// before` or `// after` is in only one."""

from pathlib import Path

import pytest

CASES = sorted((Path(__file__).parent / "cases").glob("*.change"))


def version(text, without):
    return "".join(line for line in text.splitlines(keepends=True) if not line.rstrip().endswith(f"// {without}"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_a_change_gets_its_verdict(repo, case):
    text = case.read_text()
    repo.commit({"src/Case.sol": version(text, "after")})
    repo.write({"src/Case.sol": version(text, "before")})
    new = [alert for alert in repo.alerts("--changed-since=HEAD") if alert[2] == "new"]
    verdict = "blocked" if repo.run("audit", "--changed-since=HEAD").status else "reported" if new else "quiet"
    assert verdict == text.partition("\n")[0].removeprefix("// expect: ")
