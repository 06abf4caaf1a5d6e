"""A contract for a task and a seed."""

import re
from random import Random
from typing import NamedTuple

from sentry.evaluation.environment.names import BUGS_IN
from sentry.evaluation.parts import Bug, contract, parts

_NAMES = ("Club", "Guild", "Commons", "Society", "League", "Union")
_WITH_HERRINGS = "advanced_audit"


class Puzzle(NamedTuple):
    source: str
    bugs: dict[str, Bug]  # by function

    @property
    def functions(self) -> dict[str, range]:
        """The lines of each."""
        found = re.finditer(r"(?ms)^    function (\w+)[^;{]*\{(?:\}|.*?^    \})", self.source)
        return {each[1]: range(self._line(each.start()), self._line(each.end()) + 1) for each in found}

    def function_at(self, location: str) -> str | None:
        """From a function's name, else a line number. A location that names several functions names none."""
        functions = self.functions
        named = set(re.findall(r"\w+", location)).intersection(functions)
        if not named:
            lines = [int(digits) for digits in re.findall(r"\b\d+\b", location)]
            named = {name for name, span in functions.items() if any(line in span for line in lines)}
        return named.pop() if len(named) == 1 else None

    def _line(self, offset: int) -> int:
        return self.source.count("\n", 0, offset) + 1


def puzzle(task: str, seed: int) -> Puzzle:
    random, sound, count = Random(f"{task} {seed}"), parts().sound, BUGS_IN[task]
    herrings = task == _WITH_HERRINGS
    # One red herring is a bug of another type, already mended.
    drawn = {random.choice(bug.names): bug for bug in random.sample(parts().bug, count + herrings)}
    bugs = dict(list(drawn.items())[:count])
    members = [bug.members(name, fixed=name not in bugs) for name, bug in drawn.items()]
    members += random.sample(sound.herrings if herrings else sound.plain, 2)
    random.shuffle(members)
    return Puzzle(contract(random.choice(_NAMES), members, list(drawn.values())), bugs)
