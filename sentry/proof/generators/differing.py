"""Run the inputs on which the comparison found that the base and the head differ."""

from collections.abc import Iterator, Sequence

from sentry.changes.behaviour.verdicts import Difference
from sentry.proof.bench import HARM_TEST, Bench
from sentry.proof.case import Case
from sentry.proof.edits import edited
from sentry.proof.errors import UnprovenError
from sentry.proof.gate import named
from sentry.proof.generators.literals import exact_values
from sentry.proof.generators.script import Attempt, Script, expect, harm_unless
from sentry.results import Patch

_MOST_INPUTS = 2


def replay(case: Case, bench: Bench, patches: Sequence[Patch], kinds: Sequence[str]) -> Iterator[Attempt]:
    """Only the arguments are taken: the state is what real calls have made. The last patch is the whole base."""
    differences = [each for each in case.differences if each.kind in kinds]
    for difference in differences[:_MOST_INPUTS] if patches else ():
        yield _attempt(Script(case, bench, with_authorities=True), difference, patches)


def _attempt(script: Script, difference: Difference, patches: Sequence[Patch]) -> Attempt:
    entry, exact = script.case.entry, exact_values(difference.input)
    name, parameters = entry.function.name, {each.name for each in entry.function.node.parameters}
    given = ", ".join(f"{key} = {value}" for key, value in difference.input if key in parameters and key in exact)
    said = f"{name}() with {given}" if given else f"{name}()"
    message, set_up = script.message(entry, "USER", exact=exact), script.funded("OWNER")
    ordinary = [expect(script.call("OWNER", entry), "an ordinary call reverts")]
    if difference.kind == "accepts":
        harm = harm_unless(f"!_call(OWNER, target, {message})", f"{said} succeeds, where the base refused")
        return script.attempt(patches, set_up=set_up, harm=[harm], honest=ordinary)
    if difference.kind == "refuses":
        harm = harm_unless(f"_call(OWNER, target, {message})", f"{said} reverts, where the base succeeded")
        attempt = script.attempt(patches, set_up=set_up, harm=[harm], honest=[])
        return attempt._replace(demands=attempt.demands._replace(honest_use=False, may_revert=True))
    # The numbers of the comparison's example may be more than any account holds.
    outcomes = f"keccak256(abi.encode(_outcome(OWNER, {message}), _outcome(OWNER, {script.message(entry, 'OWNER')})))"
    asking = script.attempt((), set_up=set_up, harm=[f"revert(vm.toString({outcomes}));"], honest=ordinary)
    base = script.bench.run(asking.test, edited(script.bench.sources, patches[-1].edits))
    if not (digest := named(base, HARM_TEST, "base").reason).startswith("0x") or not digest.isalnum():
        raise UnprovenError(f"the set-up reverts on the base: {digest}")
    harm = harm_unless(f"{outcomes} == {digest}", f"{name}() stores, pays or returns other than the base did")
    return script.attempt(patches, set_up=set_up, harm=[harm], honest=ordinary)
