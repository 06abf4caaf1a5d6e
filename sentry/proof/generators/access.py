"""A stranger does what only some should: open functions and initializers, tx.origin, selfdestruct."""

import re
from collections.abc import Iterator
from itertools import chain, product

from sentry.facts.guards import CALLER
from sentry.facts.initializers import runs_once
from sentry.facts.origins import guarding_places
from sentry.findings import Tier
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import ORIGIN
from sentry.proof.bench import Bench
from sentry.proof.case import Case
from sentry.proof.errors import UnprovenError
from sentry.proof.generators import guards, layout, rewrite, upgrades
from sentry.proof.generators.script import Attempt, Script, expect, harm_unless
from sentry.results import Patch

_MOST_PROBES = 6
_UNUSUAL = 7  # a number that no setting is likely to hold already


def open_function(case: Case, bench: Bench) -> Iterator[Attempt]:
    if upgrades.is_upgrade(case):
        yield from upgrades.open_upgrade(case, bench)
        return
    script, entry = Script(case, bench, with_authorities=True), case.entry
    use = f"(OWNER, target, {script.message(entry, 'USER', other=_UNUSUAL)})"
    appoints_caller = any(write.value.op == "sender" or write.place.is_callers for write in entry.writes)
    honest = [expect(f"{'_call' if appoints_caller else '_takesEffect'}{use}", "the owner's call does nothing")]
    for harm, helpers in _harms(script):
        patches = chain(_turned_round(case), guards.restrictions(entry))
        yield script.attempt(patches, set_up=script.funded("USER"), harm=harm, honest=honest, helpers=helpers)


def initializer(case: Case, bench: Bench) -> Iterator[Attempt]:
    script, entry, function = Script(case, bench), case.entry, case.entry.function
    script.on_stand_ins("the test must come before the deployer's call")
    by_owner = script.call("OWNER", entry)
    misnamed = function.file.version < (0, 5) and not guards.holder_of(function).constructor and not entry.inputs
    constructed = any(frame.function is function for trace in case.deployment.construction for frame in trace.frames)
    at_deployment, once = misnamed or constructed, runs_once(entry)
    proxied = once and case.contract.has_function("_disableInitializers")
    # The stranger comes after the deployer if the function can run again; failing that, before.
    for (harm, helpers), again in product(_harms(script), (False,) if once else (True, False)):
        honest = ["target = _proxy(target);"] * proxied
        honest.append(f"{by_owner};" if at_deployment else expect(by_owner, "the deployer cannot set the contract up"))
        if helpers:
            honest.append(expect("_powers(OWNER) != 0", "the deployer is not in control"))
        elif at_deployment:
            continue  # nothing would show that the constructor did its work
        yield script.attempt(
            chain(guards.made_internal(function) if constructed else (), _initializer_patches(case, misnamed, proxied)),
            set_up=script.funded(),
            harm=[f"{by_owner};"] * again + harm,
            honest=honest,
            helpers=helpers,
            initialise=False,
            keeps_entry=not at_deployment,
        )


def origin(case: Case, bench: Bench) -> Iterator[Attempt]:
    script, entry = Script(case, bench), case.entry
    value, _, data = script.message(entry, "STRANGER", other=_UNUSUAL).partition(", ")
    lured = f'abi.encodeWithSignature("open(address,bytes)", target, {data})'
    harm = [
        expect(f"!_takesEffect(STRANGER, target, {value}, {data})", "the function is open to anyone anyway"),
        harm_unless(
            f"!_takesEffect(OWNER, address(new Lure()), {value}, {lured})",
            f"a contract that the owner calls can use {entry.function.name}() in the owner's name",
        ),
    ]
    honest = [expect(f"_takesEffect(OWNER, target, {value}, {data})", "the owner's call does nothing")]
    yield script.attempt(_to_sender(case), set_up=script.funded("OWNER"), harm=harm, honest=honest)


def destruction(case: Case, bench: Bench) -> Iterator[Attempt]:
    script, entry = Script(case, bench), case.entry
    harm = [
        f"{script.call('STRANGER', entry)};",
        harm_unless("target.balance != 0", "a stranger runs selfdestruct, and all the Ether leaves"),
    ]
    honest = [f"{script.call('OWNER', entry)};", expect("target.balance == 0", "the owner cannot end the contract")]
    yield script.attempt(guards.restrictions(entry), set_up=script.funded("USER"), harm=harm, honest=honest)


def _harms(script: Script) -> Iterator[tuple[list[str], list[str]]]:
    """Assertions, the strongest first, each with its helpers."""
    case, call = script.case, f"{script.call('STRANGER', script.case.entry)};"
    facts, name = case.finding.facts, case.entry.function.name
    probes = _guarded_by_its_writes(case)
    if probes:
        tries = [
            f"if (_takesEffect(account, target, {script.message(probe, 'USER', other=_UNUSUAL)})) powers |= {1 << at};"
            for at, probe in enumerate(probes)
        ]
        harm = harm_unless("_powers(STRANGER) & ~before == 0", f"after {name}(), a stranger passes the access checks")
        powers = layout.function("_powers(address account) internal returns (uint256 powers)", tries)
        yield ["uint256 before = _powers(STRANGER);", call, harm], [powers]
    if facts.get("impact") == "funds":
        harm = harm_unless("_worth(STRANGER) <= before", f"a stranger takes the contract's funds with {name}()")
        yield ["uint256 before = _worth(STRANGER);", call, harm], []
    elif "variable" in facts and case.finding.tier is Tier.ALERT:
        # Any open function changes state, so this counts only where the audit showed that the variable is privileged.
        attack = script.message(case.entry, "USER" if facts.get("impact") == "debit" else "STRANGER", other=_UNUSUAL)
        harm = harm_unless(f"!_takesEffect(STRANGER, target, {attack})", f"a stranger changes {facts['variable']}")
        yield [harm], []
    elif not probes:
        raise UnprovenError(f"a test could show that {name}() is open, but not that this does harm")


def _guarded_by_its_writes(case: Case) -> list[Trace]:
    """The functions that check their caller against something that the entry point sets."""
    named = case.finding.facts.get("impact") == "guard" and case.finding.facts.get("variable")
    found = [
        other
        for write in case.entry.writes
        if write.place.name == named or write.place.slot in guarding_places(case.deployment)
        for other, read in case.deployment.reads_of(write.place)
        if other is not case.entry and other.changes_state
        if any(check.deps & CALLER and read.feeds(check) for check in other.checks)
    ]
    return sorted(dict.fromkeys(found), key=lambda other: len(other.inputs))[:_MOST_PROBES]


def _initializer_patches(case: Case, misnamed: bool, proxied: bool) -> Iterator[Patch]:
    if proxied:
        yield guards.without_initializers(case.contract)
        return
    if misnamed:
        yield guards.as_constructor(case.entry.function)
    if not runs_once(case.entry):
        yield from guards.run_once(case.entry)
    yield from guards.restrictions(case.entry)


def _turned_round(case: Case) -> Iterator[Patch]:
    for check in case.entry.requirements if case.finding.rule.endswith("wrong_check") else ():
        file, node = check.frame.function.file, check.node
        signs = list(re.finditer(rb"[!=]=", file.text.data[node.start : node.end]))
        if check.condition.op == "!=" and check.deps & CALLER and len(signs) == 1:
            opposite = "==" if signs[0][0] == b"!=" else "!="
            edit = rewrite.replace(file, node.start + signs[0].start(), node.start + signs[0].end(), opposite)
            yield Patch("turn the check round", (edit,))


def _to_sender(case: Case) -> Iterator[Patch]:
    """In the faulty statement if that is enough, else wherever the entry point uses it."""
    own = [frame.function for frame in case.entry.frames if not frame.function.file.is_dependency]
    uses = [
        rewrite.replace(function.file, found.start(), found.end(), "msg.sender")
        for function in dict.fromkeys(own)
        for found in re.compile(rb"\btx\s*\.\s*origin\b").finditer(
            function.file.text.data, function.node.start, function.node.end
        )
        if not any(start <= found.start() < end for start, end in function.file.text.comments())
    ]
    site = case.finding.location
    near = [use for use in uses if use.location.path == site.path and site.line <= use.location.line <= site.end_line]
    keyed = any(key.deps & ORIGIN for write in case.entry.writes for key in write.place.keys)
    for edits in dict.fromkeys((tuple(uses if keyed else near), tuple(uses))):
        if edits:
            yield Patch("use msg.sender in place of tx.origin", edits)
