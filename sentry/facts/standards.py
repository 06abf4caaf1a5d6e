"""What ERC-20, ERC-721, ERC-165, ERC-4626 and Chainlink's feeds demand of an implementation."""

from collections.abc import Iterator

from sentry.facts.guards import guards
from sentry.facts.siblings.changes import operands, reads_of_slot
from sentry.facts.source.function import Source, code_of
from sentry.facts.switches import is_switch
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Check, Read
from sentry.flow.trace.places import Slot
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.uses import writes_over
from sentry.flow.trace.values import ARGUMENT, SENDER
from sentry.solidity.program.symbols import Function
from sentry.solidity.syntax import nodes
from sentry.solidity.tables import names
from sentry.support.lazy import pattern
from sentry.support.records import Record

_INTERFACE_ID = pattern(rb"type\s*\(\s*I?(\w+?)(?:Upgradeable)?\s*\)\s*\.\s*interfaceId|(0x[0-9a-fA-F]{8})\b")


class Standard(Record):
    name: str
    marks: tuple[str, ...]  # functions by which an implementation is known
    results: dict[str, str]  # by signature


_NUMBER = "uint256"
# A vault is a token too, and an NFT shares names with one, so the first that fits counts.
STANDARDS = (
    Standard(
        "ERC-721",
        ("ownerOf", "balanceOf", "transferFrom", "setApprovalForAll"),
        {
            "balanceOf(address)": _NUMBER,
            "ownerOf(uint256)": "address",
            "getApproved(uint256)": "address",
            "isApprovedForAll(address,address)": "bool",
            "supportsInterface(bytes4)": "bool",
        },
    ),
    Standard(
        "ERC-4626",
        ("asset", "totalAssets", "convertToShares", "maxDeposit"),
        {
            "deposit(uint256,address)": _NUMBER,
            "mint(uint256,address)": _NUMBER,
            "withdraw(uint256,address,address)": _NUMBER,
            "redeem(uint256,address,address)": _NUMBER,
            **{f"{name}(address)": _NUMBER for name in ("maxDeposit", "maxMint", "maxWithdraw", "maxRedeem")},
        },
    ),
    Standard(
        "ERC-20",
        ("transfer", "transferFrom", "balanceOf", "approve"),
        {
            "transfer(address,uint256)": "bool",
            "transferFrom(address,address,uint256)": "bool",
            "approve(address,uint256)": "bool",
            "allowance(address,address)": _NUMBER,
            "balanceOf(address)": _NUMBER,
            "totalSupply()": _NUMBER,
        },
    ),
)
_NAMES = {signature.partition("(")[0] for standard in STANDARDS for signature in standard.results}
_LIMITS = {"deposit": "maxDeposit", "mint": "maxMint", "withdraw": "maxWithdraw", "redeem": "maxRedeem"}


def wrong_result(function: Function) -> tuple[Standard, str] | None:
    """The standard that gives this function another result, and that result."""
    contract = function.contract
    if not (contract and function.is_entry and function.name in _NAMES):
        return None
    for standard in STANDARDS:
        if all(map(contract.has_function, standard.marks)):
            wanted, given = standard.results.get(function.signature), function.return_types[:1]
            kinds = [{"contract": "address", "uint": _NUMBER}.get(each.kind, each.name) for each in given]
            if wanted and kinds != [wanted] and not any(each.kind == "unknown" for each in given):
                return standard, wanted
            if standard.name == "ERC-721":
                return None
    return None


def timeless_round(source: Source) -> nodes.Node | None:
    """A feed's answer whose `updatedAt` is the literal zero."""
    for statement in source.all(nodes.Return) if source.function.name in names.FEED_ROUNDS else ():
        items = statement.value.items if isinstance(statement.value, nodes.Tuple) else []
        if len(items) == 5 and isinstance(items[3], nodes.Number) and items[3].value == 0:
            return None if isinstance(items[1], nodes.Number) else statement
    return None


def hidden_interfaces(trace: Trace) -> Iterator[Function]:
    """A base's `supportsInterface` that the deployed one never runs, though it knows ids that the others do not."""
    contract = trace.deployment.contract
    if trace.function.name != "supportsInterface" or not contract or contract.has_missing_base:
        return
    ran = {frame.function for frame in trace.frames}
    known = {each for function in ran for each in _ids(function)} | {b"ERC165", b"0x01ffc9a7"}
    for function in contract.definitions_of("supportsInterface"):
        if function.has_body and function not in ran:
            trace.deployment.note_read(function)
            if _ids(function) - known and not _may_be_same(_ids(function) - known, known):
                yield function


def _ids(function: Function) -> set[bytes]:
    return {name or number.lower() for name, number in _INTERFACE_ID.findall(code_of(function))}


def _may_be_same(hidden: set[bytes], known: set[bytes]) -> bool:
    """One function names an id that another gives as a number."""
    forms = [{each.startswith(b"0x") for each in ids - {b"ERC165", b"0x01ffc9a7"}} for ids in (hidden, known)]
    return bool(forms[1] - forms[0])


class IgnoredLimit(Record):
    action: Trace
    limit: Trace
    check: Check
    read: Read


def ignored_limits(trace: Trace) -> Iterator[IgnoredLimit]:
    """A pause or a cap stops a vault's action, and its `max` function does not read it.

    Each is told once: of the first `max` function if that is the project's own, and else of its action.
    """
    if trace.is_entry and trace.function.signature in STANDARDS[1].results:
        for found in _ignored_limits(trace.deployment):
            if trace is (found.action if found.limit.function.file.is_dependency else found.limit):
                yield found


@remembered
def _ignored_limits(deployment: Deployment) -> list[IgnoredLimit]:
    entries = {
        each.function.name: each for each in deployment.entries if each.function.signature in STANDARDS[1].results
    }
    found: dict[Slot, IgnoredLimit] = {}
    for action, limit in ((entries.get(one), entries.get(other)) for one, other in _LIMITS.items()):
        if not (action and limit) or limit.opaque or all(result.number == 0 for result in limit.root.results):
            continue
        for check in action.requirements:
            always = check not in guards(action) and action.always_before(action.events[0], check.bit)
            for read in action.among(operands(action)(check.condition), Read) if always else ():
                if not reads_of_slot(limit, read.place.slot) and _stops(action, check, read):
                    found.setdefault(read.place.slot, IgnoredLimit(action, limit, check, read))
    return list(found.values())


def _stops(action: Trace, check: Check, read: Read) -> bool:
    condition = check.condition
    if is_switch(action.deployment, read.place):
        return not condition.deps & (SENDER | ARGUMENT)
    is_cap = (
        condition.op in ("<", "<=")
        and condition.args[1] is read.value
        and condition.args[0].deps & action.inputs[0].bit
    )
    return bool(is_cap and not read.place.keys and not writes_over(action, read.place))
