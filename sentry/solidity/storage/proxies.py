"""The evidence that a contract's storage outlives its code: it runs behind a proxy, a beacon or a diamond."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress

from sentry.solidity.program.graphs import closure
from sentry.solidity.program.project import Program
from sentry.solidity.program.symbols import Contract, File, Function
from sentry.solidity.storage.annotations import tags
from sentry.solidity.storage.code import code_of, without_comments
from sentry.solidity.storage.hardhat import Hardhat, may_deploy
from sentry.solidity.storage.layout import lineage, storage_of
from sentry.solidity.storage.namespaces import namespaces_of
from sentry.solidity.tables import names
from sentry.support.lazy import cached_property
from sentry.support.sources import UnreadableError
from sentry.support.text import Text


def base_names(contract: Contract) -> list[str]:
    """Missing ones too."""
    return [base if isinstance(base, str) else base.name for base in lineage(contract)[1:]]


def upgrades_itself(contract: Contract) -> bool:
    """As in UUPS. A proxy, a beacon and their admin have functions of the same names."""
    if contract.has_function(*names.UUPS_FUNCTIONS) or any(map(names.UUPS_BASE.search, base_names(contract))):
        return True
    upgrades = [f for f in contract.entries if f.name in names.UPGRADE_FUNCTIONS]
    return bool(upgrades) and is_initializable(contract) and not contract.has_function("fallback", "implementation")


def is_initializable(contract: Contract) -> bool:
    """It is set up by a call and not by its constructor, as code behind a proxy or a clone must be."""
    bases = [name for name in base_names(contract) if not names.INTERFACE_NAME.match(name)]
    modifiers = (modifier.path[-1] for function in contract.entries for modifier in function.node.modifiers)
    return any(map(names.INITIALIZABLE_BASE.search, bases)) or any(map(names.INITIALIZER_NAME.match, modifiers))


class Proxies:
    def __init__(self, program: Program, scripts: Collection[str] = ()) -> None:
        """`scripts` are further files, among which those that deploy the project's contracts are looked for."""
        self._program, self._scripts = program, scripts
        self._proxied: dict[str, set[str]] = {}  # by the file that says so, as is the next
        self._cloned: dict[str, set[str]] = {}

    def evidence(self, contract: Contract) -> str | None:
        """Why the contract is taken to be upgradeable, in words that follow its name."""
        if contract.node.kind != "contract":
            return None
        if upgrades_itself(contract):
            return "has an upgrade function"
        if {"oz-upgrades", "oz-upgrades-from"} & tags(contract.file, contract.node).keys():
            return "is annotated as upgradeable"
        if self._is_proxied(contract.name):
            return "is deployed behind a proxy"
        if path := self._hardhat.proxying(contract):
            return f"is behind a proxy, by {path}"
        if self._is_cloned(contract) or self._is_used_directly(contract) or _forwards(contract):
            return None
        if is_initializable(contract):
            return "is written to be initialised behind a proxy"
        if _closed_flags(contract) & _assigned_in(_construction(contract)) and not _constructs_state(contract):
            return "closes its own initializer, as an implementation does"
        fields = storage_of(contract)
        if any(field.is_gap for field in fields) and not _constructs_state(contract):
            return "reserves a storage gap"
        if self.is_facet(contract):
            return "is a facet of a diamond"
        shared = {field.scope for field in fields if not any(f.has_body for f in field.scope.functions)}
        for proxy in self._forwarders:
            if shared.intersection(proxy.order):
                return f"shares its storage with the proxy {proxy.name}"
        sets_up = any(names.SET_UP_FUNCTION.match(function.name) for function in contract.entries)
        if sets_up and self._forwarders and not _constructs_state(contract):
            return f"is set up by a call, and the project has the proxy {self._forwarders[0].name}"
        return None

    def _files_with(self, *words: str) -> Iterator[File]:
        for path in sorted(self._program.own_files):
            with suppress(UnreadableError):
                raw = self._program.index.content(path) or self._program.resolver.read(path)
                if (b"\0" in raw or any(word.encode() in raw for word in words)) and (file := self._program.file(path)):
                    yield file

    def _texts_with(self, paths: Collection[str], *words: bytes) -> dict[str, Text]:
        found = {}
        for path in sorted(paths):
            with suppress(UnreadableError):
                raw = self._program.index.content(path) or self._program.resolver.read(path)
                if b"\0" in raw or any(word in raw for word in words):
                    found[path] = Text.decode(raw)
        return found

    @cached_property
    def _deployers(self) -> dict[str, Text]:
        scripts = (path for path in self._scripts if path.endswith(".s.sol"))
        return self._texts_with({*self._program.own_files, *scripts}, b"Proxy", b"Beacon", b"upgradeTo")

    @cached_property
    def _hardhat(self) -> Hardhat:
        return Hardhat(self._texts_with(list(filter(may_deploy, self._scripts)), b"roxy", b"Beacon", b'"impls"'))

    @cached_property
    def _factories(self) -> dict[str, Text]:
        return self._texts_with(self._program.own_files, b"lone")

    def _is_proxied(self, name: str) -> bool:
        """Some statement hands the contract to a proxy or a beacon as its implementation."""
        for path, text in self._deployers.items():
            if path not in self._proxied and name.encode() in text.data:
                self._proxied[path] = set(_implementations(without_comments(text)))
        return any(name in found for found in self._proxied.values())

    def _is_cloned(self, contract: Contract) -> bool:
        """One of its types is given to a clone or to its template."""
        own = [base for base in contract.order if not base.file.is_dependency]
        types = {contract.name, f"I{contract.name}", *(base.name for base in own if _declares_set_up(base))}
        for path, text in self._factories.items():
            if path not in self._cloned and any(name.encode() in text.data for name in types):
                file = self._program.file(path)
                codes = [code_of(file, factory.node) for factory in file.contracts] if file else []
                self._cloned[path] = {name for code in codes for name in _clone_types(code)}
        return any(not types.isdisjoint(found) for found in self._cloned.values())

    def _is_used_directly(self, contract: Contract) -> bool:
        """The project's own code makes it, builds no proxy there, and it does not lock itself as a template does."""
        if not self._program.index.created(
            contract.name, contract.file.path
        ) or "_disableInitializers" in _construction(contract):
            return False
        creation = re.compile(rf"\bnew\s+{re.escape(contract.name)}\b|\btype\({re.escape(contract.name)}\)\.creation")
        codes = (without_comments(file.text) for file in self._files_with(contract.name))
        makers = [code for code in codes if creation.search(code)]
        return bool(makers) and not any(map(names.PROXY_CREATION.search, makers))

    @cached_property
    def _forwarders(self) -> list[Contract]:
        files = self._files_with("delegatecall", "Proxy")
        return [each for file in files for each in file.contracts if _delegates(each) and _can_be_redirected(each)]

    @cached_property
    def _has_diamond(self) -> bool:
        fallbacks = (f for file in self._files_with("msg.sig") for f in file.all_functions if f.name == "fallback")
        if any(function.mentions(b"msg.sig") and function.mentions(b"delegatecall") for function in fallbacks):
            return True
        return any(self._files_with(names.DIAMOND_FUNCTION, "LibDiamond"))

    @cached_property
    def facets(self) -> list[Contract]:
        contracts = (contract for file in self._files_with("contract") for contract in file.contracts)
        return [contract for contract in contracts if contract.is_deployable and self.is_facet(contract)]

    def is_facet(self, contract: Contract) -> bool:
        if not self._has_diamond:
            return False
        kinds = [field.shape.kind for field in storage_of(contract) if not field.room]
        named = bool(names.FACET_NAME.search(contract.name))
        looks_so = named or kinds == ["struct"] or (not kinds and bool(namespaces_of(contract)))
        return looks_so and not _constructs_state(contract)


def _implementations(code: str) -> Iterator[str]:
    for call in names.PROXY_CREATION.finditer(code):
        arguments = code[call.end() : call.end() + 400].partition(";")[0]
        yield from re.findall(r'^\s*"(?:[^"]*[/:])?(\w+)(?:\.sol)?"', arguments)
        if not (first := re.match(r"\s*(?:(?:address|payable)\s*\(\s*)*(new\s+)?(\w+)", arguments)):
            continue
        if first[1]:
            yield first[2]
        else:  # the nearest assignment above
            name = rf"{first[2]}(?<!\w{first[2]})"  # a pattern that starts with a literal is searched for far faster
            yield from re.findall(rf"{name}\s*=\s*(?:address\s*\(\s*)?new\s+(\w+)", code[: call.start()])[-1:]


def _clone_types(code: str) -> Iterator[str]:
    holders: set[str] = set()
    for call in names.CLONE_CALL.finditer(code) if "lone" in code else ():
        statement = code[max(code.rfind(mark, 0, call.start()) for mark in ";{}") + 1 : call.start()]
        if statement.split()[-1:] == ["function"]:
            continue
        yield from re.findall(r"\b([A-Z]\w*)\s*\(", statement)
        holders.update(re.findall(r"(\w+)\s*=", statement), re.findall(r"(\w+)\s*\)?\s*\.\s*$", statement))
        holders.update(re.findall(r"^\s*(?:address\s*\(\s*)?(\w+)", code[call.end() : call.end() + 200]))
    if holders:
        held = f"(?:{'|'.join(sorted(holders))})"
        near = ";".join(each for each in code.split(";") if any(name in each for name in holders))
        near = " ".join(near.split()) + ";"  # the patterns are slow
        yield from re.findall(rf"\b([A-Z]\w*)\s*\(\s*(?:payable\s*\(\s*)?{held}\s*\)", near)
        yield from re.findall(rf"\b{held}\s*=\s*(?:address\s*\(\s*)?new\s+(\w+)", near)
        yield from re.findall(rf"\b([A-Z]\w*)\s+(?:(?:public|private|internal|immutable)\s+)*{held}\s*[;=]", near)


def _declares_set_up(contract: Contract) -> bool:
    return any(names.SET_UP_FUNCTION.match(function.name) for function in contract.functions)


def _fallback(contract: Contract) -> Function | None:
    return next((function for function in contract.entries if function.name == "fallback"), None)


def _delegates(contract: Contract) -> bool:
    fallback = _fallback(contract)
    if fallback and any(b"delegatecall" in base.file.text.data for base in contract.order):
        return "delegate" in code_of(fallback.file, fallback.node) or bool(_delegating(contract))
    return any(map(names.PROXY_BASE.search, base_names(contract)))


def _delegating(contract: Contract) -> list[Function]:
    """The functions that hold a delegatecall, of the fallback and the helpers that it reaches."""
    functions = [function for base in contract.order for function in base.functions if function.has_body]

    def callees(function: Function) -> Iterator[Function]:
        called = set(re.findall(r"([\w$]+)\s*\(", code_of(function.file, function.node)))
        return (each for each in functions if each.name in called)

    reached = closure({fallback}, callees) if (fallback := _fallback(contract)) else set()
    return [function for function in reached if "delegatecall" in code_of(function.file, function.node)]


def _can_be_redirected(proxy: Contract) -> bool:
    """Unlike one whose target is fixed when it is made."""
    fallback = _fallback(proxy)
    fixed = {v.name for base in proxy.order for v in base.variables if v.node.mutability and v.type.is_account}
    forwarding = (fallback, *_delegating(proxy)) if fallback else ()
    used = {word for function in forwarding for word in re.findall(r"\w+", code_of(function.file, function.node))}
    return not fixed & used or bool(fallback and fallback.mentions(b"staticcall"))


def _forwards(contract: Contract) -> bool:
    """It is itself one of the well-known proxies."""
    return any(map(names.PROXY_BASE.search, (contract.name, *base_names(contract))))


def _construction(contract: Contract) -> str:
    own = [base.constructor for base in contract.order if base.constructor and not base.file.is_dependency]
    return " ".join(code_of(constructor.file, constructor.node) for constructor in own)


def _constructs_state(contract: Contract) -> bool:
    """Its constructor sets ordinary variables, which a proxy would never see."""
    assigned = _assigned_in(_construction(contract)) - _closed_flags(contract)
    return any(field.name in assigned for field in storage_of(contract))


def _closed_flags(contract: Contract) -> set[str]:
    """What a set-up function tests and then sets. A constructor that sets it too closes the bare implementation."""
    set_ups = [f for base in contract.order for f in base.functions if names.SET_UP_FUNCTION.match(f.name)]
    code = " ".join(code_of(function.file, function.node) for function in set_ups if function.has_body)
    tested = re.findall(r"\b(?:if|require)\s*\(\s*!?\s*([\w$]+)", code)
    return _assigned_in(code).intersection(tested)


def _assigned_in(code: str) -> set[str]:
    return set(re.findall(r"([\w$]+)\s*(?:\[[^;=]*\])?\s*=(?!=)", code))
