"""The manual's links lead somewhere, and its examples are this release's."""

import json
import re
import tomllib
from pathlib import Path

import pytest

from sentry import __version__
from sentry.settings import KEYS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    return {
        re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
        for title in re.findall(r"(?m)^#+ (.*)", page.read_text())
    }


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_pages_that_the_code_names_exist():
    files = [path for folder in ("sentry", "benchmarks") for path in (ROOT / folder).rglob("*.py")]
    named = {page for path in files for page in re.findall(r"\bdocs/[\w./-]+\.(?:md|json)", path.read_text())}
    assert "docs/prove.md" in named
    assert [page for page in named if not (ROOT / page).exists()] == []


def test_the_examples_and_the_environment_have_this_version():
    manual = "".join(page.read_text() for page in PAGES if page.name != "CHANGELOG.md")
    assert set(re.findall(r"(?:@v|rev: v|sol-sentry:)(\d+\.\d+\.\d+)", manual)) == {__version__}
    assert tomllib.loads((ROOT / "environment/pyproject.toml").read_text())["project"]["version"] == __version__


def test_the_reference_has_every_setting():
    reference = (ROOT / "docs/reference.md").read_text()
    assert [key for key in KEYS if f"`{key}`" not in reference] == []


@pytest.mark.parametrize("name", ["accepting", "upgrades", "reference"])
def test_the_settings_that_it_shows_are_valid(repo, name):
    repo.commit({"src/lens/A.sol": "contract Router {}"})
    for tag in ("v2.1.0", "vault-v3", "router-v1"):
        repo.git("tag", tag)
    examples = re.findall(r"(?s)```toml\n(.*?)```", (ROOT / f"docs/{name}.md").read_text())
    assert {repo.write({"sol-sentry.toml": example}).run("audit").status for example in examples} == {0}


def test_the_python_example_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    [example] = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/reference.md").read_text())
    exec(example)
    assert "reentrancy/state_after_call" in {each["rule"] for each in json.loads(capsys.readouterr().out)["findings"]}
