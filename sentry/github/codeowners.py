"""Who owns a file, by the repository's CODEOWNERS."""

import re
from itertools import takewhile

from sentry.support.sources import Sources
from sentry.workspace.patterns import compile_glob
from sentry.workspace.tree import read_text

_PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")  # GitHub reads the first that exists
_WORD = re.compile(r"(?:\\.|\S)+")


def owners_of(path: str, sources: Sources) -> list[str]:
    """Logins, teams and email addresses, as written. The last line that matches decides, even if it names nobody."""
    file = next(filter(sources.is_file, _PLACES), None)
    for line in reversed(read_text(sources, file).splitlines()) if file else ():
        words = list(takewhile(lambda word: not word.startswith("#"), _WORD.findall(line)))
        if words and _matches(re.sub(r"\\(.)", r"\1", words[0]), path):
            return words[1:]
    return []


def _matches(glob: str, path: str) -> bool:
    """Unlike in .gitignore, `src/*` leaves out what lies in the folders of `src`."""
    found = compile_glob(glob).match(path)
    if found is None:
        return False
    is_the_file = found.end() == len(path)
    return is_the_file if glob.endswith("/*") else not (is_the_file and glob.endswith("/"))
