"""A generated test's contracts and accounts, as a fixture has them."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from sentry.flow.trace.trace import Trace
from sentry.proof.calls import rewrites
from sentry.proof.fixtures.bench import FixtureBench
from sentry.proof.generators import layout
from sentry.proof.generators.literals import string
from sentry.support.text import COMMENT, STRING

_MOST_ACCOUNTS = 48
_THEIRS = "$$"  # marks a name of the fixture's, until ours have been told apart from them
_DECLARED = re.compile(r"\b(?:function|enum|struct|contract|interface) (\w+)|(?m:^    \w[\w\[\] ]* (\w+)(?: = .*)?;$)")


class Inherited:
    def __init__(self, bench: FixtureBench) -> None:
        self._site, self._world = bench.site, bench.site.world
        self._target = self._world.instances(bench.choice.called)[0]

    def having(self, functions: Collection[str]) -> str | None:
        """A contract with all of these: one that the target was told of or has called, before any other."""
        found = [
            address
            for address in self._site.variables.values()
            if all(any(each.has_function(name) for each in self._world.running_at(address)) for name in functions)
        ]
        return (
            self._expression(min(found, key=lambda each: (each == self._target, *self._distance(each))))
            if found
            else None
        )

    def tests_preparing(self, entry: Trace) -> list[str]:
        """The fixture's own that write what the entry point reads. One that calls it too may have used that up."""
        writers = {
            other.function.name
            for other in entry.deployment.transactions
            if any(write.place.overlaps(read.place) for write in other.writes for read in entry.reads)
        } - {entry.function.name}
        ranks = {}
        for name, root in self._site.stories.items():
            calls = (call for call in root.walk(lasting=True) if call.address == self._target)
            called = {self._site.signatures.get(call.selector, "").partition("(")[0] for call in calls}
            if called & writers and not any(map(rewrites, root.walk())):
                ranks[name] = entry.function.name in called, -len(called & writers), root.gas
        return sorted(ranks, key=ranks.__getitem__)

    def set_up(self) -> Iterator[str]:
        if helper := self._site.fixture.helper:
            yield f"{_THEIRS}{helper.name}();"
        yield "vm.stopPrank();"
        yield f"target = {self._expression(self._target)};"

    def accounts(self) -> str:
        """Whoever may hold a role, the likeliest first."""
        site, world = self._site, self._world
        acting = [call.caller for call in world.posed]
        known = dict.fromkeys([site.address, *acting, *site.variables.values(), *world.code])
        others = sorted((each for each in known if int(each, 16)), key=self._distance)[:_MOST_ACCOUNTS]
        return f"accounts = [{', '.join(['USER', *map(self._expression, others)])}];"

    def test_file(self, name: str, about: str, functions: Sequence[str], declared: Mapping[str, str]) -> str:
        fixture = self._site.fixture.contract
        imports = f"import {{{_THEIRS}{fixture.name}}} from {string(self._site.import_of(fixture.file.path))};"
        parts = {**declared, "OWNER": "    address OWNER;"}
        text = layout.test_file(name, about, imports, functions, parts, f"{_THEIRS}{fixture.name}")
        ours = {first or second for first, second in _DECLARED.findall(text)}
        taken = {each for each in ours if fixture.member(each) or each == fixture.name}

        def renamed(found: re.Match[str]) -> str:
            word = found[0]
            return word.removeprefix(_THEIRS) if word not in taken else f"{word}_"

        # The functions of the support contracts keep their names.
        members, contracts = text.split("\n}\n", 1)
        types = "|".join(sorted(each for each in taken if each[0].isupper())) or "(?!)"
        members = re.sub(rf"{COMMENT}|{STRING}|(?<![.\w$])[\w$]+", renamed, members)
        return f"{members}\n}}\n" + re.sub(rf"\b(?:{types})\b", renamed, contracts)

    def _distance(self, address: str) -> tuple[bool, bool]:
        calls = (call for root in self._site.set_up for call in root.walk())
        near = (self._target, *self._world.delegates.get(self._target, ()))
        is_known = any(
            (call.address in near and (call.caller == address or address[2:] in call.data))
            or (call.caller == self._target and call.address == address)
            for call in calls
        )
        return not is_known, any(address in each for each in self._world.delegates.values())

    def _expression(self, address: str) -> str:
        if address == self._site.address:
            return "address(this)"
        name = next((name for name, value in self._site.variables.items() if value == address), None)
        return f"address({_THEIRS}{name})" if name else f"address(uint160({int(address, 16)}))"
