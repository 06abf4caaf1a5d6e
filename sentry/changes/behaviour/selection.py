"""The entry points that a change reaches, paired with their earlier selves."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sentry.changes.behaviour.edits import Hunk, hunks
from sentry.changes.behaviour.executor.entry import Entry
from sentry.changes.behaviour.executor.subject import Subject
from sentry.changes.behaviour.pair import Side
from sentry.changes.behaviour.reach import Declarations, Declared, Header, Reach
from sentry.changes.versions import Versions, is_deployed
from sentry.flow.trace.lookup import grouped
from sentry.solidity.program.graphs import closure
from sentry.solidity.program.symbols import Contract, File, Function, Scope, Struct, Variable
from sentry.solidity.storage.layout import storage_of
from sentry.solidity.storage.proxies import Proxies
from sentry.solidity.storage.shapes import Field, struct_shape
from sentry.solidity.syntax import nodes
from sentry.support.lazy import cached_property, pattern, remembered
from sentry.support.text import words_in

_BYTECODE = pattern(rb"(?:creation|runtime)Code")


class Reached(NamedTuple):
    """With no old side it is added, and with no new one removed."""

    home: Scope  # the deployed contract, in the head if it has one
    signature: str
    old: Side | None
    new: Side | None
    hunks: list[Hunk]
    keys: tuple[str, str] = ("", "")  # equal for entry points of several heirs that run the same code
    size: int = 0  # how many declarations it reaches

    @property
    def latest(self) -> Side:
        side = self.new or self.old
        assert side
        return side


class Selection:
    def __init__(self, versions: Versions) -> None:
        self.versions = versions
        self._declarations = Declarations(), Declarations()
        self._entries: list[tuple[Reach, Iterable[Entry]]] = []  # of each contract, in either version
        self._deployments: list[set[Declared]] = []  # what their constructors reach
        self.unaffected = 0  # entry points of the contracts that the change reaches

    @cached_property
    def hunks(self) -> list[Hunk]:
        return [hunk for old, new in self.versions.file_pairs for hunk in hunks(old, new)]

    @cached_property
    def _spans(self) -> dict[File, list[range]]:
        spans: dict[File, list[range]] = {}
        for hunk in self.hunks:
            for file in filter(None, (hunk.old, hunk.new)):
                spans.setdefault(file, []).extend(filter(None, [hunk.span(file)]))
        return spans

    def reached(self) -> Iterator[Reached]:
        versions = self.versions
        for path in versions.affected:
            file = versions.head.program.file(path)
            for contract in filter(self._may_reach_edit, file.contracts) if file else ():
                earlier = versions.earlier(contract)
                earlier = earlier if earlier and earlier.node.kind == "contract" else None
                if is_deployed(contract):
                    yield from self._in_contract(earlier, contract)
                elif earlier and contract.node.kind != "contract" and is_deployed(earlier):
                    yield from self._in_contract(earlier, None)
        for contract in filter(is_deployed, versions.removed_contracts):
            yield from self._in_contract(contract, None)
        yield from self._apart()

    def _may_reach_edit(self, scope: Scope) -> bool:
        return self._leads(scope) != set()

    def _leads(self, scope: Scope) -> set[str] | None:
        """The names of the functions from which a chain of names leads to an edit. None if any may reach one.

        Where only the bodies of contracts' functions are edited, such a chain stays among one contract's bases.
        """
        edited = self.versions.edited_bodies
        if edited is None or any(each.in_library for each in edited) or scope.file.path in self._near_bytecode:
            return None
        order = scope.order if isinstance(scope, Contract) else ()
        found = {each.name for each in edited if each.contract in order}
        users = grouped((w, f.name) for base in order for f in base.functions for w in _words(f)) if found else {}
        return closure(found, lambda name: users.get(name, ()))

    @cached_property
    def _near_bytecode(self) -> set[str]:
        """Code that takes a contract's bytecode sees every edit to it."""
        index = self.versions.head.program.index
        takers = {path for path in self.versions.affected if _BYTECODE.search(index.outline(path).raw)}
        return closure(takers, index.importers_of)

    @cached_property
    def _covered(self) -> set[Declared]:
        """In either version, by some entry point."""
        found: set[Declared] = set()
        for reach, entries in self._entries:
            found |= reach.closure_of(each for each in entries if not isinstance(each, Contract))
        return found.union(*self._deployments)

    def subjects(self, old: Scope, new: Scope) -> tuple[Subject, Subject]:
        is_relinked = new.file.path in self.versions.relinked
        ours, theirs = (
            Reach(declarations, scope if isinstance(scope, Contract) else None, scope.file, salt * is_relinked)
            for declarations, scope, salt in zip(self._declarations, (old, new), ("old", "new"), strict=True)
        )
        if isinstance(old, Contract) and isinstance(new, Contract):
            self._match_storage(ours, theirs, old, new)
        subjects = Subject(ours, self.versions.naming.of), Subject(theirs, self.versions.naming.of)
        for subject in subjects:
            subject.edited = self._spans
        identity, earlier = subjects[0].identity, self.versions.earlier
        subjects[1].identity = lambda each: identity((not each.file.is_dependency and earlier(each)) or each)
        return subjects

    def _match_storage(self, ours: Reach, theirs: Reach, old: Contract, new: Contract) -> None:
        name = self.versions.naming.of
        before, after = storage_of(old), storage_of(new)
        places = {(name(field.owner), name(field.name)): field.position for field in before}
        has_moved = any(places.get((name(f.owner), name(f.name)), f.position) != f.position for f in after)
        ours.layout, theirs.layout = ("old", "new") if has_moved else ("", "")
        if (has_moved or self._has_moved_members) and any(map(Proxies.evidence, self._proxies, (old, new))):
            for reach, fields in ((ours, before), (theirs, after)):
                reach.by_slot, reach.slots = True, _slots(reach, fields)

    @cached_property
    def _has_moved_members(self) -> bool:
        name = self.versions.naming.of

        def places(scope: Scope) -> dict[tuple[str, str], object]:
            structs = [each for each in scope.declared.values() if isinstance(each, Struct)]
            sizes: dict[tuple[str, str], object] = {(name(s.node.name), ""): struct_shape(s).size for s in structs}
            return sizes | {
                (name(s.node.name), name(f.name)): f.position for s in structs for f in struct_shape(s).fields
            }

        pairs = ((places(old), places(new)) for old, new in self.versions.scopes)
        return any(ours.get(member, place) != place for ours, theirs in pairs for member, place in theirs.items())

    @cached_property
    def _proxies(self) -> tuple[Proxies, Proxies]:
        """The head may be the first to show that the slots of a contract matter."""
        return Proxies(self.versions.base.program, self.versions.scripts), Proxies(self.versions.head.program)

    def _in_contract(self, old: Contract | None, new: Contract | None) -> Iterator[Reached]:
        home = new or old
        assert home
        subjects = self.subjects(old or home, home)
        before, after = (
            _entries(each, subject) if each else {} for each, subject in zip((old, new), subjects, strict=True)
        )
        self._entries += [(subjects[0].reach, before.values()), (subjects[1].reach, after.values())]
        found, unaffected, leads = [], 0, None if subjects[0].reach.layout else self._leads(home)
        for selector in before | after:
            was, now = before.get(selector), after.get(selector)
            if was and now:
                is_apart = leads is not None and not isinstance(now, Contract) and now.name not in leads
                reached = None if is_apart else self._paired(home, subjects, was, now)
                found += [reached] if reached else []
                unaffected += not reached
            elif not isinstance(entry := now or was, Contract | None):
                sides = Side(subjects[0], was) if was else None, Side(subjects[1], now) if now else None
                found.append(Reached(home, signature_of(entry), *sides, self._hunks_in([entry])))
        self.unaffected += unaffected if found else 0
        yield from found

    def former(self, old: Scope, was: Function, home: Scope, now: Function, positions: list[int]) -> Reached | None:
        """For a function whose signature has changed. `positions` are those that its parameters had."""
        reached = self._paired(home, self.subjects(old, home), was, now)
        return reached and reached._replace(new=reached.latest._replace(positions=positions))

    def _paired(self, home: Scope, subjects: tuple[Subject, Subject], was: Entry, now: Entry) -> Reached | None:
        ours, theirs = (subject.reach for subject in subjects)
        self._deployments += [ours.closure(was), theirs.closure(now)] if isinstance(was, Contract) else []
        if (keys := (ours.key(was), theirs.key(now)))[0] == keys[1]:
            return None
        old, new = (
            {reach.sign(each): each for each in reach.closure(entry)} for reach, entry in ((ours, was), (theirs, now))
        )
        changed = [*(old[sign] for sign in old.keys() - new.keys()), *(new[sign] for sign in new.keys() - old.keys())]
        for subject in subjects:
            subject.changed = {*subject.changed, *changed}
        edits = self._hunks_in(
            [*changed, *(base for each in (was, now) if isinstance(each, Contract) for base in _deployment(each))]
        )
        return Reached(home, signature_of(now), Side(subjects[0], was), Side(subjects[1], now), edits, keys, len(new))

    def _hunks_in(self, declarations: list[Declared | tuple[File, nodes.Node]]) -> list[Hunk]:
        places = [place for each in declarations for place in self._places(each)]
        return [
            hunk
            for hunk in self.hunks
            if any(
                (span := hunk.span(file)) and span.start < node.end and node.start < span.stop for file, node in places
            )
        ]

    def _places(self, declared: Declared | tuple[File, nodes.Node]) -> list[tuple[File, nodes.Node]]:
        declared = declared.of if isinstance(declared, Header) else declared
        if isinstance(declared, nodes.Enum | nodes.ValueType):
            scopes = ((file, scope.definitions) for file in self._spans for scope in (file, *file.contracts))
            return [(file, declared) for file, own in scopes if declared in (*own.enums, *own.value_types)]
        if isinstance(declared, Contract):
            return []
        return [
            (declared[0].file, declared[1]) if isinstance(declared, tuple) else (declared.scope.file, declared.node)
        ]

    def _apart(self) -> Iterator[Reached]:
        """Functions that only code outside the project can call, such as those of a library that nothing here uses."""
        versions = self.versions
        for file in filter(None, map(versions.head.program.file, versions.affected)):
            scopes = [
                (versions.base.program.file(file.path), file),
                *((versions.earlier(c), c) for c in file.contracts),
            ]
            for old, new in scopes:
                is_open = not isinstance(new, Contract) or not (new.is_deployable or new.node.kind == "interface")
                if old and is_open and (old.functions or new.functions) and self._may_reach_edit(new):
                    yield from self._uncovered(old, new)

    def _uncovered(self, old: Scope, new: Scope) -> Iterator[Reached]:
        subjects, name = self.subjects(old, new), self.versions.naming.of
        before, after = (
            {_selector(f, subject, name(f.name)): f for f in scope.functions if _is_for_others(f)}
            for scope, subject in zip((old, new), subjects, strict=True)
        )
        leads = self._leads(new)
        for selector in before | after:
            was, now = before.get(selector), after.get(selector)
            if was and now and leads is not None and now.name not in leads:
                continue
            if was in self._covered or now in self._covered:
                continue
            if was and now:
                yield from filter(None, [self._paired(new, subjects, was, now)])
            elif was and (_is_exposed(was) or any(name(f.name) == name(was.name) for f in after.values())):
                yield Reached(new, was.signature, Side(subjects[0], was), None, self._hunks_in([was]))


@remembered
def _words(function: Function) -> set[str]:
    return words_in(function.file.text.slice(function.node.start, function.node.end))


def _slots(reach: Reach, fields: list[Field]) -> dict[nodes.Node | str, object]:
    """A base that is missing or only modelled has a place, and its variables lie somewhere from there."""
    slots: dict[nodes.Node | str, object] = {
        field.name if field.room else field.node: field.position for field in fields
    }
    for base in reach.contract.order if reach.contract else ():
        if base.name in slots:
            slots |= {each.node: (slots[base.name], each.name) for each in base.variables if not each.node.mutability}
    return slots


def _is_exposed(function: Function) -> bool:
    return (
        function.node.visibility in ("public", "external") and function.has_body and function.node.kind != "constructor"
    )


def _is_for_others(function: Function) -> bool:
    node = function.node
    return function.has_body and node.kind == "function" and node.visibility != "private" and not function.is_entry


def _selector(function: Function, subject: Subject, name: str) -> str:
    kinds = [subject.types.of(each.type, function.scope) for each in function.node.parameters]
    # Internal functions can differ in no more than the name of a struct or an enum.
    written = [
        kind.abi_name() if _is_exposed(function) else f"{subject.earlier_name(kind.name)} {kind.length}"
        for kind in kinds
    ]
    return f"{name}({','.join(written)})" if function.node.kind == "function" else name


def _entries(contract: Contract, subject: Subject) -> dict[str, Entry]:
    """By what a caller names them."""
    found: dict[str, Entry] = {"constructor": contract}
    for base in contract.order:
        for variable in base.variables:
            if variable.node.visibility == "public":
                kind, keys = subject.types.of(variable.node.type, base), []
                while kind.kind in ("mapping", "array"):
                    keys.append(kind.parts[0].abi_name() if kind.kind == "mapping" else "uint256")
                    kind = kind.element
                found.setdefault(f"{variable.name}({','.join(keys)})", variable)
        for function in base.functions:
            # A base that is not on disk may call whatever overrides it, which before 0.6 takes no keyword.
            is_hook = base.has_missing_base and (function.node.overrides or subject.version < (0, 6))
            is_hook = is_hook and function.has_body and function.node.visibility == "internal"
            if _is_exposed(function) or is_hook:
                found.setdefault(_selector(function, subject, function.name), function)
    return found


def _deployment(contract: Contract) -> Iterator[tuple[File, nodes.Node]]:
    for base in contract.order:
        yield from ((base.file, each) for each in base.node.bases)
        yield from ((base.file, each) for each in base.node.variables if each.value and each.mutability != "constant")


def signature_of(entry: Entry) -> str:
    if isinstance(entry, Contract):
        return "constructor"
    return f"{entry.name}()" if isinstance(entry, Variable) else entry.signature
