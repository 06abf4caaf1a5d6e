"""The prose that defines each class: skills/<class>/SKILL.md."""

import re
from functools import cache
from pathlib import Path

from sentry.rules.catalogue import KINDS
from sentry.rules.names import RETIRED

_HERE = Path(__file__).parents[1]
# A wheel carries the folder inside the package; a checkout has it at the top.
_FOLDERS = (_HERE / "skill_files", _HERE.parent / "skills")


@cache
def skill_of(name: str) -> str:
    """The whole skill of a class. For `class/kind`, that kind's section and then those that all kinds share."""
    if name in RETIRED:
        return f"# {name}\n\nThis kind is no longer reported. Settings and comments that name it can go.\n"
    class_name, _, kind = name.partition("/")
    files = (folder / class_name / "SKILL.md" for folder in _FOLDERS)
    text = next((file.read_text(encoding="utf-8") for file in files if file.is_file()), f"# {class_name}\n")
    if not kind:
        return text
    introduction, *sections = re.split(r"(?m)^(?=## )", text)
    titled = {section.partition("\n")[0].removeprefix("## ").strip("` "): section for section in sections}
    own = titled.get(kind, "").partition("\n")[2].strip()
    shared = [section.strip() for title, section in titled.items() if f"{class_name}/{title}" not in KINDS]
    about = introduction.partition("\n")[2].strip()
    parts = [f"# {name}", f"{KINDS[name].title}.", own, about and f"## About {class_name}\n\n{about}", *shared]
    return "\n\n".join(filter(None, parts)) + "\n"


def description_of(rule: str) -> str:
    """The first paragraph of prose on a kind."""
    _, title, *rest = skill_of(rule).split("\n\n")
    return " ".join(next((part for part in rest if not part.startswith(("#", "```"))), title).split())
