"""The part of a class's skill that a model needs."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator

from sentry.rules.catalogue import KINDS
from sentry.rules.skills import skill_of
from sentry.support.errors import UsageError
from sentry.support.sources import Sources
from sentry.workspace.tree import read_text

OVERRIDES = ".sol-sentry/skills"
_LONGEST = 12_000  # characters
_OPTS_IN = re.compile(r"\A---\n(?:(?!---$).*\n)*?triage: *by-kind *\n", re.MULTILINE)
_EXAMPLES_AND_FRONT_MATTER = re.compile(r"(?ms)^```.*?^```[ \t]*$|\A---$.*?^---$")
_FOR_PEOPLE = ("Fix:", "Tier:")
_EXCEPTIONS = "What is not an instance"
_ONLY_FOR = re.compile(r" \(((?:`\w+`(?:, )?)+)\)$")

Skills = Callable[[str], str]  # the skill of a class


def project_skills(trusted: Sources, home: str, warn: Callable[[str], None]) -> Skills:
    """The project's own skills ahead of the built-in ones. In a pull request, `trusted` is the base."""

    def skill(class_name: str) -> str:
        path = posixpath.join(home, OVERRIDES, class_name, "SKILL.md")
        try:
            if trusted.is_file(path):
                return read_text(trusted, path)
        except UsageError as error:
            warn(f"{error}; the built-in skill is used")
        return skill_of(class_name)

    return skill


def guidance(skill: str, class_name: str, rules: Collection[str]) -> str:
    """Without examples, sections on fixes, and the sections of kinds that are not in question."""
    sections = _sections(skill, class_name, rules)
    return "\n".join(_one_line(each) for _, section in sections for each in _paragraphs(section))[:_LONGEST]


def guidance_on_kinds(skill: str, class_name: str, rules: Collection[str]) -> str:
    """Only what decides these kinds, if the skill is laid out for that. skills/README.md gives the layout."""
    if skill != skill_of(class_name) and not _OPTS_IN.match(skill):
        return guidance(skill, class_name, rules)
    kept: list[str] = []
    exceptions: list[str] = []
    for title, section in _sections(skill, class_name, rules):
        if not section.startswith("## "):
            continue
        text = section.partition("\n")[2]
        if title == _EXCEPTIONS:
            items = (_one_line(item) for item in re.split(r"(?m)^[-*] ", text))
            exceptions += [_ONLY_FOR.sub("", item) for item in items if item and _applies(item, class_name, rules)]
        else:
            words = " ".join(_one_line(each) for each in _paragraphs(text) if not each.startswith(_FOR_PEOPLE))
            kept.append(f"{title}: {words}")
    if exceptions:
        kept.append(f"Not an instance: {' '.join(exceptions)}")
    return "\n".join(kept).replace("`", "")[:_LONGEST]


def _sections(skill: str, class_name: str, rules: Collection[str]) -> Iterator[tuple[str, str]]:
    for section in re.split(r"(?m)^(?=## )", _EXAMPLES_AND_FRONT_MATTER.sub("", skill)):
        title = section.partition("\n")[0].removeprefix("## ").strip("` ")
        rule = f"{class_name}/{title}"
        if rule in rules or (rule not in KINDS and not re.search(r"(?i)\bfix(es)?\b", title)):
            yield title, section


def _applies(item: str, class_name: str, rules: Collection[str]) -> bool:
    """An item that names no kind of the class applies to all of them."""
    tail = _ONLY_FOR.search(item)
    named = {f"{class_name}/{kind}" for kind in re.findall(r"\w+", tail[1] if tail else "")} & KINDS.keys()
    return not named or not named.isdisjoint(rules)


def _paragraphs(text: str) -> list[str]:
    return [paragraph.strip() for paragraph in text.split("\n\n") if paragraph.strip()]


def _one_line(text: str) -> str:
    return " ".join(text.split())
