"""The patterns by which settings pick files."""

import re


def compile_glob(glob: str) -> re.Pattern[str]:
    """As in .gitignore: a pattern with no inner slash matches at any depth, and a folder covers all below it."""
    glob = glob.replace("\\", "/").rstrip("/")
    anywhere = "" if "/" in glob else "(?:.*/)?"
    wildcards = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    parts = re.split(r"(\*\*/|\*\*|\*|\?)", glob.removeprefix("./").removeprefix("/"))
    return re.compile(anywhere + "".join(wildcards.get(part) or re.escape(part) for part in parts) + "(?:/|$)", re.S)
