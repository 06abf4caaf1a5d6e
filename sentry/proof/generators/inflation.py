"""The first depositor gives the vault a gift, and takes part of the next deposit."""

from collections.abc import Iterator

from sentry.facts.guards import is_open
from sentry.facts.shares import Issue, share_issues
from sentry.facts.tokens import transfers
from sentry.flow.trace.events import Write
from sentry.flow.trace.trace import Trace
from sentry.proof.bench import Bench
from sentry.proof.case import Case
from sentry.proof.errors import UnprovenError
from sentry.proof.generators import rewrite, roles
from sentry.proof.generators.literals import number
from sentry.proof.generators.script import WAIT, Attempt, Script, expect, harm_unless, needed
from sentry.results import Patch
from sentry.rules.engine.locate import node_in
from sentry.solidity.syntax import nodes

_DEAD_SHARES = 1000


def first_deposit(case: Case, bench: Bench) -> Iterator[Attempt]:
    script, entry = Script(case, bench), case.entry
    issue = needed(share_issues(entry), "the entry point issues no shares")
    size = script.amount
    gift = (
        f"_call(STRANGER, address(token), 0, abi.encodeWithSelector(Token.transfer.selector, target, {number(size)}));"
    )
    if roles.takes_ether(entry):
        amount = number(size)
        gift = (
            f"vm.deal(STRANGER, STRANGER.balance - {amount}); vm.deal(target, target.balance + {amount}); // forced in"
        )
    for way_out in _redemptions(entry, issue):
        least, least_now = (script.call("STRANGER", entry, amount=each) for each in (1, _DEAD_SHARES + 1))
        harm = [
            "uint256 before = _worth(STRANGER);",
            f"if (!{least}) {least_now};",
            gift,
            f"{script.call('USER', entry, amount=size * 19 // 10)}; // worth 1.9 shares, and given one",
            *WAIT,
            f"{script.call('STRANGER', way_out, amount=1)};",
            harm_unless("_worth(STRANGER) <= before", "the first depositor leaves with part of the next deposit"),
        ]
        honest = [
            expect(script.call("USER", entry), "a deposit reverts"),
            *WAIT,
            "uint256 before = _worth(USER);",
            f"{script.call('USER', way_out, amount=size // 2)};",
            expect(f"_worth(USER) >= before + {number(size * 2 // 5)}", "half the shares are not worth their price"),
        ]
        yield script.attempt(_dead_shares(entry, issue), set_up=[], harm=harm, honest=honest)


def _redemptions(entry: Trace, issue: Issue) -> list[Trace]:
    """Those that take a number of shares come before those that take an amount of assets."""

    def burns(trace: Trace) -> list[Write]:
        mint = issue.mint
        return [
            w for w in trace.writes if w.value.op == "-" and isinstance(mint, Write) and w.place.overlaps(mint.place)
        ]

    found = [
        trace
        for trace in entry.deployment.transactions
        if any(transfer.is_outgoing and is_open(trace, transfer.call) for transfer in transfers(trace))
        if burns(trace) or any("burn" in call.name.lower() for call in trace.actions)
    ]
    needed(found, "no function turns shares back into assets")
    return sorted(found, key=lambda trace: not any(w.value.args[1].op == "input" for w in burns(trace)))[:2]


def _dead_shares(entry: Trace, issue: Issue) -> Iterator[Patch]:
    own = (frame for frame in reversed(list(issue.mint.frame.stack())) if not frame.function.file.is_dependency)
    for frame in own:
        function, file = frame.function, frame.function.file
        credits = [w for w in entry.writes if issue.ratio.feeds(w.value) and frame in w.frame.stack()]
        homes = [list(rewrite.statements_around(function, node_in(frame, e))) for e in (issue.mint, *credits)]
        mint = homes[0][-1][1] if all(homes) else None
        if not isinstance(mint, nodes.ExpressionStatement) or not (shares := _last_operand(mint.expression)):
            continue
        lock = file.text.slice(mint.start, shares.start) + str(_DEAD_SHARES) + file.text.slice(shares.end, mint.end)
        supply = "totalSupply()"
        if isinstance(call := mint.expression, nodes.Call) and len(call.arguments) == 2:
            lock = f"{rewrite.source(file, call.callee)}(address(0xdead), {_DEAD_SHARES});"
        has_getter = function.contract and isinstance(function.contract.member("totalSupply"), list)
        if isinstance(issue.mint, Write) and not has_getter:
            supply = issue.mint.place.name
        lines = [
            f"if ({supply} == 0) {{",
            f"    require({shares.name} > {_DEAD_SHARES});",
            f"    {shares.name} -= {_DEAD_SHARES};",
            f"    {lock}",
            "}",
        ]
        start = min((home[-1][1] for home in homes), key=lambda statement: statement.start)
        yield Patch(f"lock the first {_DEAD_SHARES} shares for good", (rewrite.before(file, start, lines),))
        return
    raise UnprovenError("the shares are not issued by a plain statement of the project's, so it needs a patch by hand")


def _last_operand(expression: nodes.Expression) -> nodes.Identifier | None:
    """`shares` in `supply += shares`, `supply = supply.add(shares)` and `_mint(to, shares)`."""
    match expression:
        case nodes.Assignment(value=inner) | nodes.Binary(right=inner) | nodes.Call(arguments=[*_, inner]):
            return _last_operand(inner)
    return expression if isinstance(expression, nodes.Identifier) else None
