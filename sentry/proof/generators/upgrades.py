"""A stranger replaces a contract's code."""

from collections.abc import Iterator

from sentry.proof.bench import Bench
from sentry.proof.case import Case
from sentry.proof.generators import guards, layout
from sentry.proof.generators.script import Attempt, Script, expect, harm_unless, needed
from sentry.solidity.storage.proxies import upgrades_itself
from sentry.solidity.tables import names


def is_upgrade(case: Case) -> bool:
    return case.entry.function.name in names.UPGRADE_FUNCTIONS and upgrades_itself(case.contract)


def open_upgrade(case: Case, bench: Bench) -> Iterator[Attempt]:
    script, entry = Script(case, bench, with_authorities=True), case.entry
    code = needed((each for each in entry.inputs if each.type.kind == "address"), "it takes no address of new code")
    data = script.data(entry, "USER", given={code: "address(new Successor())"})
    upgrades = layout.function(
        "_upgrades(address account) internal returns (bool)",
        [
            f"_call(account, target, 0, {data});",
            '(bool ok, bytes memory answer) = target.staticcall(abi.encodeWithSignature("isSuccessor()"));',
            'return ok && keccak256(answer) == keccak256(abi.encode(keccak256("successor")));',
        ],
    )
    yield script.attempt(
        guards.restrictions(entry, case.holder),
        set_up=[],
        harm=[harm_unless("!_upgrades(STRANGER)", "a stranger replaces the code behind the proxy")],
        honest=[expect("_upgrades(OWNER)", "the owner cannot upgrade")],
        helpers=[upgrades],
    )
