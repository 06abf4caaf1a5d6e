"""Value that moves: Ether, fungible tokens and NFTs, and how much is known about each token."""

from enum import IntEnum

from sentry.facts.origins import users_choose
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.contents import Fold
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Call, Event
from sentry.flow.trace.lookup import Lookup, masks_by
from sentry.flow.trace.places import loaded_from
from sentry.flow.trace.trace import Trace, bits, depended_on
from sentry.flow.trace.values import ARGUMENT, Value
from sentry.solidity.program.project import Program
from sentry.solidity.tables import names
from sentry.support.records import Record

THIS_CONTRACT = Value("this")


class Transfer(Record):
    call: Call
    standard: str  # ether, erc20, nft or approval
    source: Value
    recipient: Value
    amount: Value

    @property
    def is_outgoing(self) -> bool:
        return self.source.op == "this"

    @property
    def is_incoming(self) -> bool:
        return self.recipient.op == "this" and not self.is_outgoing


class Token(IntEnum):
    OWN = 0  # the project's own
    PLAIN = 1  # a well-known one, or a fixed address
    FIXED = 2  # one token, chosen at deployment or by the owner
    LISTED = 3  # one of many that the owner admits
    ANY = 4  # whatever a user names


@remembered
def transfers(trace: Trace) -> list[Transfer]:
    found = []
    for call in trace.actions:
        given = call.arguments
        if call.how == "delegatecall":
            continue  # whatever the function's name, it runs here
        if call.sends_ether:
            found.append(Transfer(call, "ether", THIS_CONTRACT, call.target, call.sent))
        elif call.name == "transfer" and len(given) == 2:
            found.append(Transfer(call, "nft" if is_nft(call) else "erc20", THIS_CONTRACT, given[0], given[1]))
        elif call.name == "transferFrom" and len(given) == 3:
            found.append(Transfer(call, "nft" if is_nft(call) else "erc20", given[0], given[1], given[2]))
        elif call.name in names.SAFE_NFT_TRANSFERS and len(given) >= 3:
            found.append(Transfer(call, "nft", given[0], given[1], given[2]))
    return found


@remembered
def transfer_bits(trace: Trace) -> int:
    return bits([transfer.call for transfer in transfers(trace)])


@remembered
def transfer_by_call(trace: Trace) -> dict[Call, Transfer]:
    return {transfer.call: transfer for transfer in transfers(trace)}


@remembered
def paid_out(trace: Trace) -> int:
    """What the amounts of the outgoing transfers depend on."""
    return depended_on([transfer.amount for transfer in transfers(trace) if transfer.is_outgoing])


def is_nft(call: Call) -> bool:
    receiver, declaration = call.message.receiver, call.message.declaration
    if call.message.wrapper:
        return False
    if receiver.contract and receiver.contract.has_function(*names.NFT_FUNCTIONS):
        return True
    if declaration and not declaration.node.returns and declaration.node.parameters:
        return declaration.node.parameters[-1].name.lower().endswith("id")
    return not declaration and bool(names.NFT_TYPE.search(receiver.name))


def name_of(token: Value) -> str:
    if place := loaded_from(token):
        return place.name.rpartition(".")[2]
    if isinstance(token.event, Call):
        return token.event.name
    return token.label or (token.data if token.op == "input" else "")


def token_of(trace: Trace, call: Call) -> Token:
    """How much is known about the contract that a token call goes to."""
    target = call.target
    # A declared type proves nothing about an address that a user supplies.
    if trace.deployment.behind(call) and not (trace.is_entry and users_choose(trace, target)):
        return Token.OWN
    return max(_token(trace, call, choice) for choice in target.choices())


def _token(trace: Trace, call: Call, token: Value) -> Token:
    name = name_of(token)
    if token.op == "this" or token.key in _own_tokens(trace.deployment):
        return Token.OWN
    if isinstance(token.event, Call) and token.event.how == "create":
        return Token.OWN
    if token.is_constant or any(names.PLAIN_TOKEN_NAME.match(n) for n in (name, call.message.receiver.name)):
        return Token.PLAIN
    if users_choose(trace, token):
        return Token.ANY if trace.is_entry else Token.LISTED
    place = loaded_from(token)
    if token.deps & ARGUMENT or (place and place.keys) or token.op in ("index", "field", "item"):
        return Token.LISTED
    return Token.OWN if _names_own_contract(trace.deployment, name) else Token.FIXED


@remembered
def _own_tokens(deployment: Deployment) -> set[int]:
    """Tokens that this contract mints, burns or creates."""
    own = set()
    for trace in (*deployment.transactions, *deployment.construction):
        own |= {c.target.key for c in trace.actions if c.name in names.MINTER_CALLS and not c.bit & trace.used}
        own |= {w.place.key for w in trace.writes if isinstance(w.value.event, Call) and w.value.event.how == "create"}
    return own


def _names_own_contract(deployment: Deployment, name: str) -> bool:
    """A variable called `acme` or `acmeToken` beside the project's token contract Acme."""
    program = deployment.flow.program
    stem = name.strip("_").lower().removesuffix("token").removesuffix("address")
    for defined in _names_by_stem(program).get(stem, ()) if len(stem) > 2 else ():
        contract = deployment.contract and program.only_contract_named(defined, deployment.contract.file)
        if contract and contract.node.kind == "contract" and contract.has_function("transferFrom"):
            return True
    return False


@remembered
def _names_by_stem(program: Program) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for name in program.index.definers:
        names.setdefault(name.lower().removesuffix("token").removesuffix("erc20"), []).append(name)
    return names


class Holding(Record):
    """A reading of someone's balance. `token` is None for Ether."""

    event: Event
    value: Value
    token: Value | None
    holder: Value


@remembered
def holdings(trace: Trace) -> list[Holding]:
    found = [
        Holding(c, c.value, c.target, c.arguments[0]) for c in trace.calls if c.name == "balanceOf" and c.arguments
    ]
    found += [Holding(note, note.value, None, note.operands[0]) for note in trace.noted("balance")]
    return sorted(found, key=lambda holding: holding.event.index)


@remembered
def own_balances(trace: Trace) -> int:
    """The bits of the readings of this contract's balances, which anyone can raise with a gift."""
    return bits(holding.event for holding in holdings(trace) if holding.holder.op == "this")


@remembered
def own_holdings(trace: Trace) -> int:
    """The readings of what the contract holds, also of its own token: a caller may have sent that just before."""
    return own_balances(trace) | bits(r for r in trace.reads if any(key.op == "this" for key in r.place.keys))


def measured_around(trace: Trace, event: Event, within: int = -1) -> tuple[Holding, Holding] | None:
    """The closest readings of one balance, before the event and `within` those after it, that are set side by side."""
    if len(holdings(trace)) < 2:
        return None
    later = trace.following(event, within)
    if found := _compared(trace).first(later, event.past):
        before, met = found
        return before, _readings(trace)[next(trace.among(met & later, Event))]
    return None


def is_measured(trace: Trace, event: Event) -> bool:
    return measured_around(trace, event) is not None


@remembered
def _readings(trace: Trace) -> dict[Event, Holding]:
    return {holding.event: holding for holding in holdings(trace)}


@remembered
def _compared(trace: Trace) -> Lookup[tuple[Holding, int]]:
    """Each reading, the last first, with the bits of those of its balance that it meets in a computation or a check."""
    met, every = dict.fromkeys(_readings(trace), 0), bits(_readings(trace))
    widest: dict[Event, int] = {}
    groups = {use.deps & every for use in (*trace.computations, *trace.checks)} - {0}
    for group in sorted(groups, key=int.bit_count, reverse=True):
        if group & ~widest.get(trace.last(group), 0):  # or it lies inside a group that is done
            for event in trace.among(group, Event):
                met[event] |= group
                widest.setdefault(event, group)
    alike = masks_by((holding.value.key, holding.event.bit) for holding in holdings(trace))
    pairs = [(holding, met[holding.event] & alike[holding.value.key]) for holding in reversed(holdings(trace))]
    return Lookup((pair, pair[1], pair[0].event.bit) for pair in pairs)


def is_generic(call: Call) -> bool:
    """The code calls its token by a role, not by a name, so it is written to be deployed for any token."""
    return bool(names.GENERIC_TOKEN_NAME.match(name_of(call.target)))


def is_meant_to_be_own(trace: Trace, call: Call) -> bool:
    """Its declared type or its name is that of one of the project's tokens, whoever supplies the address."""
    deployment = trace.deployment
    return bool(deployment.behind(call)) or _names_own_contract(deployment, name_of(call.target))


def token_transfers(trace: Trace) -> list[Transfer]:
    return [transfer for transfer in transfers(trace) if transfer.standard == "erc20"]


def only_balance_in(trace: Trace, one: Value, other: Value) -> Value | None:
    """Of two values that hold just one reading of this contract's balances, the one that holds it."""
    readings = _own_readings(trace)(one), _own_readings(trace)(other)
    return None if (readings[0] | readings[1]).bit_count() != 1 else one if readings[0] else other


@remembered
def _own_readings(trace: Trace) -> Fold:
    own = own_balances(trace)
    return Fold(lambda part: part.event.bit & own if part.event else 0, own)
