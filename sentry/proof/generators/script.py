"""Write a test's calls and its set-up from the contract's real signatures."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from sentry.facts.initializers import runs_once
from sentry.facts.upgrades import is_initializer
from sentry.flow.trace.events import Call, Input
from sentry.flow.trace.places import loaded_from
from sentry.flow.trace.trace import Trace
from sentry.proof.bench import Bench
from sentry.proof.case import Case
from sentry.proof.compiler import Artifact
from sentry.proof.errors import UnprovenError
from sentry.proof.gate import HARM, HARM_TEST, HONEST_TEST, Demands
from sentry.proof.generators import layout, roles
from sentry.proof.generators.literals import Literals, canonical, number, string
from sentry.results import Patch
from sentry.solidity.program.symbols import Function
from sentry.solidity.storage.proxies import upgrades_itself

T = TypeVar("T")

WAIT = ("vm.warp(block.timestamp + 400 days); // past any waiting time", "vm.roll(block.number + 3_000_000);")
_CEILING = 10**30
_LOWEST_ADDRESS = 2**16  # below it lie the precompiles


class Attempt(NamedTuple):
    test: str
    patches: Iterable[Patch]  # the best first
    demands: Demands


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
    """The accounts are OWNER, who deploys, USER and STRANGER. The contract is `target`."""

    def __init__(self, case: Case, bench: Bench, *, with_authorities: bool = False) -> None:
        """`with_authorities`: a contract that is asked who may act speaks for OWNER, and against STRANGER."""
        self._authorities = roles.guarding_calls(case.deployment) if with_authorities else set()
        self.case, self.bench, self.artifact = case, bench, bench.artifact
        self.deposit = roles.deposit_for(case.entry)
        self.amount = roles.amount_for(case.entry, self.deposit)
        self._literals = Literals()

    def message(
        self, trace: Trace, account: str, *, amount: int = 0, other: int = 1, given: Mapping[Input, str] | None = None
    ) -> str:
        """The value and the data of a call. `account` fills each address that need not be a contract."""
        amount = amount or self.amount
        value = number(amount if roles.takes_ether(trace) else 0)
        return f"{value}, {self.data(trace, account, amount=amount, other=other, given=given)}"

    def data(
        self, trace: Trace, account: str, *, amount: int = 0, other: int = 1, given: Mapping[Input, str] | None = None
    ) -> str:
        item = abi_of(self.artifact, trace.function)
        if item is None:
            has_receive = trace.function.node.kind == "fallback" and self.case.contract.has_function("receive")
            return 'hex"ffffffff"' if has_receive else 'hex""'
        arguments = self._arguments(trace, item, account, amount or self.amount, other, given or {})
        return f"abi.encodeWithSignature({', '.join([string(signature_of(item)), *arguments])})"

    def call(self, caller: str, trace: Trace, *, amount: int = 0) -> str:
        """For the caller's own account."""
        return f"_call({caller}, target, {self.message(trace, caller, amount=amount)})"

    def funded(self, *depositors: str) -> list[str]:
        lines = [f"{self.call(who, self.deposit)};" for who in depositors if self.deposit]
        reserve = number(10 * self.amount)
        lines.append(f"vm.deal(target, target.balance + {reserve}); // other people's money")
        lines += [f"token.mint(target, {reserve});"] if self.has_token else []
        return [*lines, *WAIT]

    @property
    def has_token(self) -> bool:
        calls = [call for call in roles.contract_calls(self.case.deployment) if call.target.op != "this"]
        return roles.are_token_calls(calls)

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
    ) -> Attempt:
        tests = [layout.function(f"{HARM_TEST}() public", harm), layout.function(f"{HONEST_TEST}() public", honest)]
        lines = [*self._deployment(initialise), *set_up]
        lines = [*self._accounts("\n".join([*lines, *tests, *helpers])), *lines]
        functions = [layout.function("setUp() public", lines), *tests, *helpers]
        case, bench = self.case, self.bench
        imports = f"import {{{case.contract.name} as Target}} from {string(bench.import_path)};"
        about = f"{case.finding.rule} in {case.contract.name}.{case.entry.function.name}()"
        text = layout.test_file(
            case.name, about, imports * self.artifact.needs_linking, functions, self._literals.members
        )
        selector = selector_of(self.artifact, case.entry.function)
        return Attempt(text, patches, Demands(selector, selector * keeps_entry))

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
            if arguments := self._arguments(trace, item, "OWNER", 1000 * self.amount, 1, {}):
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
        for trace in dict.fromkeys([*first, *self._setters(called)]):
            if trace is not self.case.entry:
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

    def _arguments(
        self, trace: Trace, item: Mapping[str, Any], account: str, amount: int, other: int, given: Mapping[Input, str]
    ) -> list[str]:
        inputs = {each.position: each for each in trace.inputs}
        found = []
        for position, parameter in enumerate(item["inputs"]):
            address, size = account, other
            if each := inputs.get(position):
                calls = roles.calls_on(trace, each)
                address = given.get(each) or (self._collaborator(calls) if calls else account)
                if roles.is_amount(trace, each):
                    size = amount
                elif each.type.kind == "enum" or roles.is_key(trace, each):
                    size = 0
                elif roles.is_ceiling(trace, each):
                    size = _CEILING
            found.append(self._literals.of(parameter, address, size))
        return found

    def _collaborator(self, calls: list[Call]) -> str:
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


def needed(found: Iterable[T], lack: str) -> T:
    for each in found:
        return each
    raise UnprovenError(lack)
