"""A call that the base refused now goes through. The patch puts back what the base had."""

from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from itertools import chain

from sentry.findings import Location
from sentry.proof.bench import Bench
from sentry.proof.case import Case
from sentry.proof.generators import access, guards, layout, rewrite, roles, upgrades
from sentry.proof.generators.differing import replay
from sentry.proof.generators.literals import exact_values
from sentry.proof.generators.script import Attempt, Script, expect, harm_unless
from sentry.results import Edit, Patch

Generator = Callable[[Case, Bench], Iterator[Attempt]]

_UNUSUAL = 7
_SIZES = ("uint256(1)", "0", "1000", "1 ether", "block.timestamp + 1 days")
_MOST_PARTIES = 8
_HUGE = 10**26  # within what the test's accounts hold


def restoring(generator: Generator) -> Generator:
    """The test of a fault in the code, with the base's code as its patch."""

    def attempts(case: Case, bench: Bench) -> Iterator[Attempt]:
        return (each._replace(patches=_restorations(case)) for each in generator(case, bench))

    return attempts


def opened(case: Case, bench: Bench) -> Iterator[Attempt]:
    if upgrades.is_upgrade(case):
        yield from restoring(upgrades.open_upgrade)(case, bench)
        return
    script, entry = Script(case, bench, with_authorities=True), case.entry
    has_base = "base_code" in case.finding.facts

    def patches() -> Iterator[Patch]:
        return _restorations(case) if has_base else guards.restrictions(entry)

    if script.fixture:
        yield _any_call(script, patches(), has_control=True)
        if has_base:
            # The role may be one that nobody in the fixture has, and the base's own code needs no control.
            yield _any_call(script, patches(), has_control=False)._replace(repeats_harm=True)
        # The function may need something to act on, which the set-up does not make.
        for test in script.fixture.tests_preparing(entry):
            yield _any_call(script, patches(), has_control=not has_base, after=test)
        return
    call = f"target, {script.message(entry, 'USER', other=_UNUSUAL)})"
    harm = [harm_unless(f"!_takesEffect(STRANGER, {call}", f"a stranger can use {entry.function.name}()")]
    honest = [expect(f"_takesEffect(OWNER, {call}", "the owner's call does nothing")]
    yield script.attempt(patches(), set_up=script.funded("USER"), harm=harm, honest=honest)


def _any_call(script: Script, patches: Iterator[Patch], *, has_control: bool, after: str = "") -> Attempt:
    """Real contracts are particular about their arguments, so the test looks for some that they take."""
    entry = script.case.entry
    message = script.message(entry, "party", amount="size", other="size")
    found = [exact_values(each.input) for each in script.case.differences if each.kind == "accepts"][:1]
    parties = f"i < accounts.length && i < {_MOST_PARTIES}" if layout.uses(message, "party") else "i < 1"
    sizes = _SIZES if layout.uses(message, "size") else _SIZES[:1]
    search = [
        *(f"if (_goesThrough(anyone, {script.message(entry, 'USER', exact=each)})) return true;" for each in found),
        f"uint256[{len(sizes)}] memory sizes = [{', '.join(sizes)}];",
        f"for (uint256 i; {parties}; i++) {{",
        "    for (uint256 j; j < sizes.length; j++) {",
        "        if (_callWith(anyone, accounts[i], sizes[j])) return true;",
        "    }",
        "}",
        "return false;",
    ]
    one = ["return _succeeds(anyone ? _able(target, value, data) : STRANGER, target, value, data);"]
    helpers = [
        layout.function("_canCall(bool anyone) internal returns (bool)", search),
        layout.function(
            "_callWith(bool anyone, address party, uint256 size) internal returns (bool)",
            ["(party, size);", f"return _goesThrough(anyone, {message});"],
        ),
        layout.function("_goesThrough(bool anyone, uint256 value, bytes memory data) internal returns (bool)", one),
    ]
    harm = harm_unless("!_canCall(false)", f"a stranger can call {entry.function.name}()")
    honest = [expect("_canCall(true)", "none of the fixture's accounts can call it")] * has_control
    set_up = script.funded("USER")
    attempt = script.attempt(patches, set_up=set_up, harm=[harm], honest=honest, helpers=helpers, after=after)
    return attempt._replace(demands=attempt.demands._replace(honest_use=has_control))


def newly_open(case: Case, bench: Bench) -> Iterator[Attempt]:
    """A function that was internal is so again, which leaves no honest use of it to test."""
    for attempt in opened(case, bench):
        was_internal = "base_code" in case.finding.facts
        yield attempt._replace(
            demands=attempt.demands._replace(honest_use=attempt.demands.honest_use and not was_internal)
        )


def run_again(case: Case, bench: Bench) -> Iterator[Attempt]:
    if case.holder.node.kind == "constructor":
        yield from restoring(access.initializer)(case, bench)
        return
    script, entry = Script(case, bench), case.entry
    script.on_stand_ins("the test must make the first call")
    first = expect(script.call("OWNER", entry), "the set-up does not run at all")
    second = harm_unless(f"!{script.call('OWNER', entry)}", f"{entry.function.name}() runs a second time")
    yield script.attempt(_restorations(case), set_up=[], harm=[first, second], honest=[first])


def unpaused(case: Case, bench: Bench) -> Iterator[Attempt]:
    script, entry = Script(case, bench, with_authorities=True), case.entry
    use = script.call("OWNER", entry)
    for switch in roles.switches(case.deployment):
        pause = expect(script.call("OWNER", switch), f"the owner cannot call {switch.function.name}()")
        harm = harm_unless(f"!{use}", f"{entry.function.name}() goes on after {switch.function.name}()")
        honest = [expect(use, "it reverts though nothing is paused")]
        yield script.attempt(_restorations(case), set_up=script.funded("OWNER"), harm=[pause, harm], honest=honest)


def unbounded(case: Case, bench: Bench) -> Iterator[Attempt]:
    """With the input that the comparison found, then the largest amounts, then the smallest."""
    yield from replay(case, bench, list(_restorations(case)), ["accepts"])
    script, entry = Script(case, bench, with_authorities=True), case.entry
    honest = [expect(script.call("OWNER", entry), "an ordinary call reverts")]
    for size, word in ((_HUGE, "huge"), (1, "tiny")):
        call = f"_call(OWNER, target, {script.message(entry, 'OWNER', amount=size, other=size)})"
        harm = [harm_unless(f"!{call}", f"{entry.function.name}() takes a {word} value that the base refused")]
        yield script.attempt(_restorations(case), set_up=script.funded("OWNER"), harm=harm, honest=honest)


def differs(*kinds: str) -> Generator:
    return lambda case, bench: replay(case, bench, list(_restorations(case)), kinds)


def _restorations(case: Case) -> Iterator[Patch]:
    """Each difference of the edited function alone, the nearest to the alert first, and then all of them."""
    function, earlier = case.holder, case.finding.facts.get("base_code")
    if earlier is None:
        return _undoing(case)
    file, node = function.file, function.node
    start = file.text.data.rfind(b"\n", 0, node.start) + 1
    first, lines = file.text.position(start)[0], file.text.slice(start, node.end).split("\n")
    old = earlier.split("\n")
    edits = []
    for tag, begin, end, old_begin, old_end in SequenceMatcher(None, lines, old, autojunk=False).get_opcodes():
        if tag != "equal" and end < len(lines):
            place = Location(file.path, first + begin, 1, first + end, 1)
            edits.append(Edit(place, "".join(f"{line}\n" for line in old[old_begin:old_end])))
    edits.sort(key=lambda edit: abs(edit.location.line - case.finding.location.line))
    whole = Patch(f"restore {function.name}() as the base has it", (rewrite.replace(file, start, node.end, earlier),))
    parts = (Patch(f"restore what the base had in {function.name}()", (edit,)) for edit in edits[:3])
    return chain(parts, [whole])


def _undoing(case: Case) -> Iterator[Patch]:
    """Of the edits that the comparison blames. Removed code goes back before the line that followed it."""
    edits = []
    for place, was, now in dict.fromkeys(edit for each in case.differences for edit in each.edits):
        start = place._replace(end_line=place.line, end_column=place.column)
        edits.append(Edit(place, was) if now else Edit(start, f"{was}\n{' ' * (place.column - 1)}"))
    if edits:
        yield Patch("restore what the base had", tuple(edits))
