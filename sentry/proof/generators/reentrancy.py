"""A nested call gains more than the same two calls made one after the other."""

from collections.abc import Iterator

from sentry.facts.locks import mutexes
from sentry.facts.stale import late_writes, other_ways_in
from sentry.facts.untrusted_calls import UntrustedCall, untrusted_calls
from sentry.flow.trace.events import Call, Input, Write
from sentry.flow.trace.trace import Trace
from sentry.proof.bench import Bench
from sentry.proof.case import Case
from sentry.proof.generators import guards, layout, rewrite
from sentry.proof.generators.literals import string
from sentry.proof.generators.script import Attempt, Script, expect, harm_unless, needed
from sentry.results import Patch
from sentry.rules.engine.locate import node_in
from sentry.solidity.syntax import nodes

_LOCK = """bool private {flag};

modifier {name}() {{
    require(!{flag});
    {flag} = true;
    _;
    {flag} = false;
}}"""


def reenter(case: Case, bench: Bench) -> Iterator[Attempt]:
    script, entry, facts = Script(case, bench), case.entry, case.finding.facts
    ways_out = sorted(untrusted_calls(entry), key=lambda each: not _late(case, each.call))
    untrusted = needed(ways_out, "the entry point hands control to nobody that a test could play")
    late = _late(case, untrusted.call) or late_writes(entry, untrusted.call)
    others = list(dict.fromkeys(other for write in late for other, _ in other_ways_in(entry, set(), write.place)))
    seconds = [entry, *(other for other in others if other is not script.deposit)]
    seconds.sort(key=lambda second: second.function.signature != facts.get("other"))
    measures = ["_worth({})", *_getters(script)]
    if not entry.actions or not any(call.sends_ether or call.name.startswith("transfer") for call in entry.actions):
        measures = measures[1:] or measures
    for measure, second in [*((measures[0], each) for each in seconds[:3]), *((m, seconds[0]) for m in measures[1:3])]:
        yield _attempt(script, untrusted, second, measure, _patches(entry, untrusted.call, late, others))


def _late(case: Case, call: Call) -> list[Write]:
    wanted = case.finding.facts.get("late_write")
    return [write for write in late_writes(case.entry, call) if f"{write.node.start}:{write.node.end}" == wanted]


def _getters(script: Script) -> Iterator[str]:
    """Views of an account's holdings in the contract itself, such as its shares."""
    raised = {w.place.name.strip("_") for w in script.case.entry.writes if w.value.op == "+" and w.place.keys}
    for item in script.artifact.abi if raised else ():
        shape = [[each["type"] for each in item.get(side, ())] for side in ("inputs", "outputs")]
        if shape == [["address"], ["uint256"]] and item["name"] in (*raised, "balanceOf"):
            yield f"_read(abi.encodeWithSignature({string(item['name'] + '(address)')}, {{}}))"


def _attempt(
    script: Script, untrusted: UntrustedCall, second: Trace, measure: str, patches: Iterator[Patch]
) -> Attempt:
    entry, name = script.case.entry, script.case.entry.function.name
    called = dict.fromkeys(entry.among(untrusted.account.deps, Input), "attacker") if untrusted.way == "direct" else {}
    outer = script.message(entry, "attacker", given=called)
    # In another function, the attacker passes on to an accomplice what is about to be written off.
    inner = script.data(entry, "attacker", given=called) if second is entry else script.data(second, "STRANGER")
    first, then = f"_call(attacker, target, {outer});", "_call(attacker, target, 0, second);"
    play = [
        "uint256 snapshot = vm.snapshotState();",
        f"bytes memory second = {inner};",
        "if (order == Order.Nested) Reenterer(payable(attacker)).arm(target, second);",
        f"if (order == Order.Before) {then}",
        first,
        f"if (order == Order.After) {then}",
        *([] if second is entry else [f"{script.call('STRANGER', entry)};"]),
        f"gain = {measure.format('attacker')} + {measure.format('STRANGER')};",
        "vm.revertToState(snapshot);",
    ]
    set_up = ["attacker = address(new Reenterer());", '_account(attacker, "attacker");']
    set_up += script.approval("attacker") + script.funded("USER", "attacker")
    hooked = script.has_token and untrusted.way in ("token", "erc777")
    if hooked:
        script.on_stand_ins("the test needs a token with hooks")
    set_up += ["token.hook(attacker);"] * hooked
    harm = harm_unless(
        "nested <= _play(Order.Before) || nested <= _play(Order.After)",
        f"calling {second.function.name}() during {name}() gains more than calling it before or after"
        + ", if the token has hooks" * hooked,
    )
    user = "address(new Reenterer())" if untrusted.call.how == "function" and untrusted.way == "direct" else "USER"
    honest = [
        f"address user = {user};",
        f"uint256 before = {measure.format('user')};",
        f"_call(user, target, {script.message(entry, 'user', given=dict.fromkeys(called, 'user'))});",
        expect(f"{measure.format('user')} > before", f"{name}() gives a user nothing"),
    ]
    helpers = [
        "    enum Order { Before, After, Nested }",
        layout.function("_play(Order order) internal returns (uint256 gain)", play),
    ]
    return script.attempt(
        patches, set_up=set_up, harm=["uint256 nested = _play(Order.Nested);", harm], honest=honest, helpers=helpers
    )


def _patches(entry: Trace, call: Call, late: list[Write], others: list[Trace]) -> Iterator[Patch]:
    deployment = entry.deployment
    own = [trace for trace in (entry, *others) if not trace.function.file.is_dependency]
    contracts = [guards.holder_of(trace.function) for trace in own] or [guards.holder_of(entry.function)]
    base = min(contracts, key=lambda contract: len(contract.order))
    for lock in [each for each in guards.plain_modifiers(base) if mutexes(deployment.trace(each))][:1]:
        if unlocked := _to_lock([trace for trace in own if all(frame.function is not lock for frame in trace.frames)]):
            edits = tuple(rewrite.with_modifier(trace.function, lock.name) for trace in unlocked)
            yield Patch(f"add {lock.name} to {_names(unlocked)}", edits)
    yield from _update_first(entry, call, late)
    name, flag, unlocked = rewrite.fresh_name(base, "nonReentrant"), rewrite.fresh_name(base, "entered"), _to_lock(own)
    edits = tuple(rewrite.with_modifier(trace.function, name) for trace in unlocked)
    yield Patch(f"lock {_names(unlocked)}", (*edits, rewrite.with_members(base, _LOCK.format(name=name, flag=flag))))


def _to_lock(traces: list[Trace]) -> list[Trace]:
    """Of two functions where one calls the other, only one can take the lock."""
    chosen: list[Trace] = []
    for trace in [*traces[:1], *sorted(traces[1:], key=lambda each: len(each.frames))]:
        if not any(_runs(trace, other) or _runs(other, trace) for other in chosen):
            chosen.append(trace)
    return chosen


def _runs(outer: Trace, inner: Trace) -> bool:
    return any(frame.function is inner.function for frame in outer.frames)


def _names(traces: list[Trace]) -> str:
    return ", ".join(f"{trace.function.name}()" for trace in traces)


def _update_first(entry: Trace, call: Call, late: list[Write]) -> Iterator[Patch]:
    """Move the writes up, where all that follow the call are plain statements beside it and need nothing from it."""
    writes = late_writes(entry, call)
    frame = next((f for f in call.frame.stack() if all(f in write.frame.stack() for write in writes)), None)
    if not late or frame is None or frame.function.file.is_dependency or any(map(call.feeds, writes)):
        return
    # What is read between the call and a write would see the new value.
    earlier = (read for read in entry.reads if call.precedes(read) or read.feeds(call))
    function, file = frame.function, frame.function.file
    around = list(rewrite.statements_around(function, node_in(frame, call)))
    homes = [list(rewrite.statements_around(function, node_in(frame, write)))[-1:] for write in writes]
    if not around or not all(homes):
        return
    block, statement = around[-1]
    moved = list(dict.fromkeys(home[0][1] for home in homes))
    plain = all(each in block.statements and isinstance(each, nodes.ExpressionStatement) for each in moved)
    if not plain or statement in moved:
        return
    passed = [read for read in earlier if statement.start <= node_in(frame, read).start < moved[-1].start]
    stays = [read for read in passed if not any(m.start <= node_in(frame, read).start < m.end for m in moved)]
    skippable = any(not entry.always_before(call, write.bit) for write in writes)
    if not skippable and not any(read.place.overlaps(write.place) for read in stays for write in writes):
        lines = [rewrite.source(file, each) for each in moved]
        edits = (rewrite.before(file, statement, lines), *(rewrite.without(file, each) for each in moved))
        yield Patch("update the state before the call", edits)
