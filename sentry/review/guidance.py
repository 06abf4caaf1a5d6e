"""The part of a class's skill that a model needs."""

import posixpath
import re
from collections.abc import Callable, Collection

from sentry.errors import UsageError
from sentry.rules.catalogue import KINDS
from sentry.skills import skill_of
from sentry.sources import Sources
from sentry.workspace.tree import read_text

OVERRIDES = ".sol-sentry/skills"
_LONGEST = 12_000  # characters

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
    """Without examples, advice on fixes, and the sections of kinds that are not in question."""
    skill = re.sub(r"(?ms)^```.*?^```[ \t]*$|\A---$.*?^---$", "", skill)
    kept = []
    for section in re.split(r"(?m)^(?=## )", skill):
        title = section.partition("\n")[0].removeprefix("## ").strip("` ")
        rule = f"{class_name}/{title}"
        if rule in rules or (rule not in KINDS and not re.search(r"(?i)\bfix(es)?\b", title)):
            kept += [" ".join(paragraph.split()) for paragraph in section.split("\n\n") if paragraph.strip()]
    return "\n".join(kept)[:_LONGEST]
