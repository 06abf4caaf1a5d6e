"""Write a test's calls and its set-up from the contract's real signatures."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypedDict, TypeVar, Unpack

from sentry.facts.initializers import runs_once
from sentry.facts.upgrades import is_initializer
from sentry.flow.trace.events import Call, Input
from sentry.flow.trace.places import loaded_from
from sentry.flow.trace.trace import Trace
from sentry.proof.bench import HARM, HARM_TEST, HONEST_TEST, Bench
from sentry.proof.case import Case
from sentry.proof.compiler import Artifact
from sentry.proof.errors import NeedsStandInsError, UnprovenError
from sentry.proof.fixtures.bench import FixtureBench
from sentry.proof.gate import Demands
from sentry.proof.generators import layout, roles
from sentry.proof.generators.inherited import Inherited
from sentry.proof.generators.literals import Literals, canonical, number, string
from sentry.results import Patch
from sentry.solidity.program.symbols import Function
from sentry.solidity.storage.proxies import upgrades_itself

T = TypeVar("T")

WAIT = ("vm.warp(block.timestamp + 400 days); // past any waiting time", "vm.roll(block.number + 3_000_000);")
_CEILING = 10**30
_LOWEST_ADDRESS = 2**16  # below it lie the precompiles
_MOST_ETHER = 10**26
_TOKEN = ("balanceOf", "approve", "transferFrom", "decimals")


class Choices(TypedDict, total=False):
    """For a call's arguments. A number can be the name of a variable."""

    amount: int | str
    other: int | str  # each number that is not an amount
    given: Mapping[Input, str]  # addresses
    exact: Mapping[str, int]  # by the parameter's name


class Attempt(NamedTuple):
    test: str
    patches: Iterable[Patch]  # the best first
    demands: Demands
    repeats_harm: bool = False  # its test of the harm is that of the attempt before


def harm_unless(condition: str, harm: str) -> str:
    return f"require({condition}, {string(f'{HARM} {harm}')});"


def expect(condition: str, failure: str) -> str:
    return f"require({condition}, {string(failure)});"


def abi_of(artifact: Artifact, function: Function) -> Mapping[str, Any] | None:
    """None for a fallback."""
    kind, declared = function.node.kind, function.parameter_types
    if kind not in ("function", "constructor"):
        return None
    found = [
        item
        for item in artifact.abi
        if item["type"] == kind and item.get("name", function.name) == function.name
        if len(item["inputs"]) == len(declared)
    ]
    return max(
        found, key=lambda f: sum(a["type"] == b.name for a, b in zip(f["inputs"], declared, strict=True)), default=None
    )


def signature_of(item: Mapping[str, Any]) -> str:
    return f"{item['name']}({','.join(map(canonical, item['inputs']))})"


def selector_of(artifact: Artifact, function: Function) -> str:
    item = abi_of(artifact, function)
    return artifact.selectors[signature_of(item)] if item else ""


class Script:
    """The accounts are OWNER, who deploys, USER and STRANGER. The contract is `target`.

    In a fixture, OWNER is the first of its accounts that can call the entry point.
    """

    def __init__(self, case: Case, bench: Bench, *, with_authorities: bool = False) -> None:
        """`with_authorities`: a contract that is asked who may act speaks for OWNER, and against STRANGER."""
        self._authorities = roles.guarding_calls(case.deployment) if with_authorities else set()
        self.case, self.bench, self.artifact = case, bench, bench.artifact
        self.deposit = roles.deposit_for(case.entry)
        self.amount = roles.amount_for(case.entry, self.deposit)
        self._literals = Literals()
        self.fixture = Inherited(bench) if isinstance(bench, FixtureBench) else None

    def message(self, trace: Trace, account: str, **choices: Unpack[Choices]) -> str:
        """The value and the data of a call. `account` fills each address that need not be a contract."""
        value = choices.get("exact", {}).get("msg.value", choices.get("amount") or self.amount)
        paid = value if isinstance(value, str) else number(min(value, _MOST_ETHER))
        return f"{paid if roles.takes_ether(trace) else 0}, {self.data(trace, account, **choices)}"

    def data(self, trace: Trace, account: str, **choices: Unpack[Choices]) -> str:
        item = abi_of(self.artifact, trace.function)
        if item is None:
            has_receive = trace.function.node.kind == "fallback" and self.case.contract.has_function("receive")
            return 'hex"ffffffff"' if has_receive else 'hex""'
        arguments = self._arguments(trace, item, account, choices)
        return f"abi.encodeWithSignature({', '.join([string(signature_of(item)), *arguments])})"

    def call(self, caller: str, trace: Trace, *, amount: int = 0) -> str:
        """For the caller's own account."""
        message = self.message(trace, caller, amount=amount)
        if self.fixture and caller == "OWNER" and trace is not self.case.entry:
            caller = f"_able(target, {message})"  # a project has many roles
        return f"_call({caller}, target, {message})"

    def funded(self, *depositors: str) -> list[str]:
        lines = [f"{self.call(who, self.deposit)};" for who in depositors if self.deposit]
        if self.fixture:
            return lines
        reserve = number(10 * self.amount)
        lines.append(f"vm.deal(target, target.balance + {reserve}); // other people's money")
        lines += [f"token.mint(target, {reserve});"] if self.has_token else []
        return [*lines, *WAIT]

    def approval(self, account: str) -> list[str]:
        """It has tokens, and the target may take them."""
        line = f"_fund({account}, {number(100 * self.amount)});" if self.fixture else f"_approve({account});"
        return [line] * self.has_token

    def on_stand_ins(self, because: str) -> None:
        if self.fixture:
            raise NeedsStandInsError(because)

    @property
    def has_token(self) -> bool:
        calls = [call for call in roles.contract_calls(self.case.deployment) if call.target.op != "this"]
        return roles.are_token_calls(calls) and (not self.fixture or bool(self.fixture.having(_TOKEN)))

    def attempt(
        self,
        patches: Iterable[Patch],
        *,
        set_up: Sequence[str],
        harm: Sequence[str],
        honest: Sequence[str],
        helpers: Sequence[str] = (),
        initialise: bool = True,
        keeps_entry: bool = True,
        after: str = "",
    ) -> Attempt:
        """`after` is a test of the fixture's, in whose final state ours start."""
        # A fixture's setUp() need not be virtual.
        first = [*[f"{after}();"] * bool(after), "_prepare();"] if self.fixture else []
        tests = [
            layout.function(f"{name}() public", [*first, *lines])
            for name, lines in ((HARM_TEST, harm), (HONEST_TEST, honest))
        ]
        case, bench = self.case, self.bench
        about = f"{case.finding.rule} in {case.contract.name}.{case.entry.function.name}()"
        if self.fixture:
            lines = [*self._in_fixture(self.fixture, "\n".join([*set_up, *tests, *helpers])), *set_up]
            functions = [*tests, layout.function("_prepare() internal", lines), *helpers]
            text = self.fixture.test_file(case.name, about, functions, self._literals.members)
        else:
            lines = [*self._deployment(initialise), *set_up]
            lines = [*self._accounts("\n".join([*lines, *tests, *helpers])), *lines]
            functions = [layout.function("setUp() public", lines), *tests, *helpers]
            imports = f"import {{{case.contract.name} as Target}} from {string(bench.import_path)};"
            imports *= self.artifact.needs_linking
            text = layout.test_file(case.name, about, imports, functions, self._literals.members)
        selector = selector_of(self.artifact, case.entry.function)
        return Attempt(text, patches, Demands(selector, selector * keeps_entry))

    def _in_fixture(self, fixture: Inherited, code: str) -> Iterator[str]:
        yield from fixture.set_up()
        yield from (f'_account({name}, "{name.lower()}");' for name in ("USER", "STRANGER"))
        yield fixture.accounts()
        if self.has_token:
            yield f"token = Token({fixture.having(_TOKEN)});"
            yield from (line for name in ("USER", "STRANGER") for line in self.approval(name))
        elif layout.uses(code, "token"):
            raise NeedsStandInsError("the fixture has no token")
        if layout.uses(code, "OWNER"):
            yield f"OWNER = _able(target, {self.message(self.case.entry, 'USER')});"
            yield from [f"vm.deal(OWNER, OWNER.balance + {number(_MOST_ETHER)});"] * roles.takes_ether(self.case.entry)

    def _accounts(self, code: str) -> Iterator[str]:
        yield "vm.warp(1_700_000_000);"
        yield "vm.roll(18_000_000);"
        yield from (f'_account({name}, "{name.lower()}");' for name in ("OWNER", "USER", "STRANGER"))
        if layout.uses(code, "token"):
            yield from ("token = new Token();", 'vm.label(address(token), "token");')

    def _deployment(self, initialise: bool) -> Iterator[str]:
        deployment, contract = self.case.deployment, self.case.contract
        called = self._called()
        for calls in called:
            if (address := roles.fixed_number(deployment, calls[0].target) or 0) >= _LOWEST_ADDRESS:
                yield f"vm.etch(address({address}), {self._collaborator(calls)}.code); // a fixed address"
                yield from [f"token = Token(address({address}));"] * roles.are_token_calls(calls)
        code = f"vm.getCode({string(self.bench.code_name())})"
        code, value = "type(Target).creationCode" if self.artifact.needs_linking else code, 0
        if contract.constructor and (item := abi_of(self.artifact, contract.constructor)):
            trace = deployment.trace(contract.constructor)
            value = roles.amount_for(trace) if roles.takes_ether(trace) else 0
            if arguments := self._arguments(trace, item, "OWNER", {"amount": 1000 * self.amount}):
                code = f"abi.encodePacked({code}, abi.encode({', '.join(arguments)}))"
        yield f"target = _deploy({code}, {number(value)});"
        if initialise and upgrades_itself(contract):
            yield "target = address(new UpgradeableProxy(target));"
        elif initialise and any(
            f.function.name == "_disableInitializers" for t in deployment.construction for f in t.frames
        ):
            yield "target = _proxy(target);"
        yield f"vm.label(target, {string(contract.name)});"
        first = [
            trace
            for trace in deployment.transactions
            if initialise and runs_once(trace) and (trace.inputs or is_initializer(trace))
        ]
        constructs = {frame.function for trace in deployment.construction for frame in trace.frames}
        for trace in dict.fromkeys([*first, *self._setters(called)]):
            if trace is self.case.entry:
                continue
            if trace in first[:1] and trace.function not in constructs and _appoints(trace):
                yield expect(self.call("OWNER", trace), f"{trace.function.name}() reverts among stand-ins")
            else:
                yield f"{self.call('OWNER', trace)};"
        if self.has_token:
            yield from (f"_approve({name});" for name in ("OWNER", "USER", "STRANGER"))

    def _called(self) -> list[list[Call]]:
        groups: dict[int, list[Call]] = {}
        for call in roles.contract_calls(self.case.deployment):
            groups.setdefault(call.target.key, []).append(call)
        return list(groups.values())

    def _setters(self, called: list[list[Call]]) -> Iterator[Trace]:
        """For each contract that the target calls and that construction does not name, the function that does."""
        for calls in called:
            place = loaded_from(calls[0].target)
            writes = self.case.deployment.writes_to(place) if place and not place.keys else []
            if not any(trace.is_constructor for trace, _ in writes):
                yield from [trace for trace, write in writes if write.value.op == "input"][:1]

    def _arguments(self, trace: Trace, item: Mapping[str, Any], account: str, choices: Choices) -> list[str]:
        amount, other, given = choices.get("amount") or self.amount, choices.get("other", 1), choices.get("given", {})
        inputs = {each.position: each for each in trace.inputs}
        found = []
        for position, parameter in enumerate(item["inputs"]):
            address, size = account, other
            if each := inputs.get(position):
                calls = roles.calls_on(trace, each)
                address = given.get(each) or (self._collaborator(calls) if calls else account)
                if roles.is_amount(trace, each):
                    size = amount
                elif isinstance(other, str):
                    size = other
                elif each.type.kind == "enum" or roles.is_key(trace, each):
                    size = 0
                elif roles.is_ceiling(trace, each):
                    size = _CEILING
            found.append(self._literals.of(parameter, address, size, choices.get("exact")))
        return found

    def _collaborator(self, calls: list[Call]) -> str:
        if self.fixture:
            return self.fixture.having({call.name for call in calls}) or "address(new Stub())"
        if roles.are_token_calls(calls):
            return "address(token)"
        if asked := [call for call in calls if call in self._authorities]:
            names_account = any(kind.kind == "address" for kind in asked[0].message.returns or ())
            return f"address(new Authority({'OWNER' if names_account else 'address(1)'}, STRANGER))"
        declared = calls[0].message.receiver.contract
        if declared and declared.file is self.case.contract.file and declared is not self.case.contract:
            real = self.bench.compiled({}).contracts[declared.name]
            plain = not any(item["type"] == "constructor" and item["inputs"] for item in real.abi)
            if real.code and plain and not real.needs_linking:
                return f"_deploy(vm.getCode({string(self.bench.code_name(declared.name))}), 0)"
        return "address(new Stub())"


def _appoints(trace: Trace) -> bool:
    """An initializer by its modifier, or by storing an account. The check that read it may be what a change took."""
    stored = (write.place.variable for write in trace.writes if not write.place.keys)
    return is_initializer(trace) or any(each and each.type.is_account for each in stored)


def needed(found: Iterable[T], lack: str) -> T:
    for each in found:
        return each
    raise UnprovenError(lack)
