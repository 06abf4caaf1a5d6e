"""Faults in one external call: whose tokens it moves, whose code it runs, and whether it may fail unnoticed."""

from collections.abc import Iterator

from sentry.facts.guards import is_open
from sentry.facts.tokens import transfers
from sentry.flow.trace.events import Call, Input
from sentry.flow.trace.places import loaded_from
from sentry.flow.trace.trace import Trace
from sentry.proof.bench import Bench
from sentry.proof.case import Case
from sentry.proof.errors import UnprovenError
from sentry.proof.generators import guards, rewrite, roles
from sentry.proof.generators.script import Attempt, Script, expect, harm_unless, needed
from sentry.results import Patch
from sentry.rules.engine.locate import node_in
from sentry.solidity.program.symbols import Function
from sentry.solidity.syntax import nodes


def arbitrary_from(case: Case, bench: Bench) -> Iterator[Attempt]:
    script, entry = Script(case, bench), case.entry
    sources = [transfer.source for transfer in transfers(entry) if not transfer.is_outgoing]
    payers = (each for source in sources for each in entry.among(source.deps, Input) if each.type.is_account)
    payer = needed(payers, "the account that pays is not a plain argument")
    message = script.message(entry, "STRANGER", given={payer: "USER"})
    before = "uint256 before = token.balanceOf(USER);"
    harm = harm_unless("token.balanceOf(USER) >= before", "a stranger spends the tokens that a user approved")
    honest = expect("token.balanceOf(USER) < before", "a user cannot move their own tokens")
    yield script.attempt(
        _from_caller(entry, payer),
        set_up=[],
        harm=[before, f"_call(STRANGER, target, {message});", harm],
        honest=[before, f"_call(USER, target, {message});", honest],
    )


def delegation(case: Case, bench: Bench) -> Iterator[Attempt]:
    script, entry = Script(case, bench), case.entry
    call = needed((c for c in entry.calls if c.how == "delegatecall"), "the entry point makes no delegatecall")
    steps = [entry]
    if place := loaded_from(call.target):
        setters = (t for t, w in case.deployment.writes_to(place) if t.is_entry and is_open(t, w))
        steps = list(dict.fromkeys([needed(setters, f"no open function sets {place.name}"), entry]))
    chosen = {each: "implant" for step in steps for each in step.inputs}

    def run_by(caller: str) -> list[str]:
        return [f"_call({caller}, target, {script.message(step, 'implant', given=chosen)});" for step in steps]

    mark = 'vm.load(target, keccak256("implant"))'
    yield script.attempt(
        guards.restrictions(steps[0]),
        set_up=["implant = address(new Implant());", 'vm.label(implant, "implant");'],
        harm=[*run_by("STRANGER"), harm_unless(f"{mark} == 0", "a stranger's code writes to the contract's storage")],
        honest=[*run_by("OWNER"), expect(f"{mark} != 0", "the owner cannot delegate")],
    )


def unchecked(case: Case, bench: Bench) -> Iterator[Attempt]:
    script, entry = Script(case, bench), case.entry
    script.on_stand_ins("the test must make the callee fail")
    sites = list(_calls_at_sites(case))
    call = needed(sites, "the call is never made, so no test can make it fail")[0]
    caller = "USER" if is_open(entry, call) else "OWNER"
    if call.how == "function" or roles.are_token_calls([call]):
        refusal = ["token.refuse();" if call.how == "function" else 'vm.etch(address(token), hex"60006000fd");']
    else:
        fixed = roles.fixed_number(case.deployment, call.target)
        payees = [f"address({fixed})"] if fixed else dict.fromkeys((caller, "OWNER"))
        refusal = [f'vm.etch({payee}, hex"60006000fd"); // reverts on any call' for payee in payees]
    use = script.call(caller, entry)
    yield script.attempt(
        _checked(sites),
        set_up=script.funded(caller),
        harm=[*refusal, harm_unless(f"!{use}", f"{entry.function.name}() succeeds although its call failed")],
        honest=[expect(use, "the function reverts although its call succeeds")],
    )


def _from_caller(entry: Trace, payer: Input) -> Iterator[Patch]:
    check = f"{payer.name if payer.type.kind == 'address' else f'address({payer.name})'} == msg.sender"
    yield Patch(f"require {check}", (rewrite.at_start(entry.function, f"require({check});"),))


def _calls_at_sites(case: Case) -> Iterator[tuple[Call, Function, nodes.Node]]:
    """Each call, with the function and the expression in which its result is dropped."""
    places = {site.location[:3] for site in case.finding.sites}
    for call in case.entry.calls:
        for frame in call.frame.stack():
            node, file = node_in(frame, call), frame.function.file
            if (file.path, *file.text.position(node.start)) in places:
                yield call, frame.function, node


def _checked(sites: list[tuple[Call, Function, nodes.Node]]) -> Iterator[Patch]:
    edits = []
    for call, function, node in sites:
        file = function.file
        block, statement = list(rewrite.statements_around(function, node))[-1]
        text, kept = rewrite.source(file, node), statement.variables if isinstance(statement, nodes.Declaration) else []
        if kept and kept[0]:
            edits.append(rewrite.after(file, statement, f"require({kept[0].name});"))
        elif not file.text.data[node.end :].lstrip().startswith(b";") or kept:
            raise UnprovenError("the call is part of a larger expression, which needs a patch by hand")
        elif call.how in ("function", "send") or file.version < (0, 5):
            edits.append(rewrite.replace(file, node.start, node.end, f"require({text})"))
        else:
            name = rewrite.fresh_name(guards.holder_of(function), "succeeded" + str(len(edits) or ""))
            check = f"(bool {name},) = {text};{rewrite.gap(file, node)}require({name});"
            end = file.text.data.index(b";", node.end) + 1
            alone = any(each.start == node.start for each in block.statements)
            edits.append(rewrite.replace(file, node.start, end, check if alone else f"{{ {check} }}"))
    yield Patch("require that the call succeeded", tuple(edits))
