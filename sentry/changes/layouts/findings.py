"""The findings of the class upgrade_safety that come from comparing layouts: one for each edit."""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from sentry.changes.layouts import contracts, predecessors
from sentry.changes.layouts.faults import LEAD_REASONS, MALFORMED, Fault, Row
from sentry.changes.layouts.fields import Types
from sentry.changes.layouts.initializers import initializer_faults, may_be_set_up_otherwise
from sentry.changes.layouts.keys import hashes_otherwise, key_faults
from sentry.findings import Finding, Location, Severity, Site, Subject, Tier
from sentry.flow.trace.deployment import Flow
from sentry.rules.catalogue import KINDS
from sentry.rules.engine import fingerprints
from sentry.solidity.program.project import Program
from sentry.solidity.program.symbols import Contract
from sentry.solidity.storage.namespaces import namespaces_of
from sentry.solidity.storage.proxies import Proxies, is_initializable
from sentry.solidity.storage.shapes import Field
from sentry.solidity.syntax import nodes

_MOST_ROWS = 6
_MOST_NAMED = 3
_LONGEST_SLOT = 10**9
_LABELS = {
    "lost_upgrade": "no upgradeToAndCall",
    "namespace_reused": "the same slot",
    "stored_function": "a position in this version's code",
    "key_changed": "the key is derived here",
    "unset_variable": "does not run again on a live proxy",
    "open_reinitializer": "open to whoever calls first",
    "reinitializer_version": "the version is chosen here",
}


class Version(NamedTuple):
    program: Program
    proxies: Proxies


class _Harm(NamedTuple):
    fault: Fault
    victim: Contract
    evidence: str
    compared: bool = False  # with another commit


def layout_findings(
    new: Version,
    paths: Collection[str],
    old: Version | None,
    compared: Collection[str],
    advice: str,
    covers: Callable[[Contract], bool] = bool,
) -> list[Finding]:
    """`paths` are judged on their own, and `compared` against the old version, as far as that `covers` their contracts.

    `advice` ends the fix for the latter.
    """
    types = Types()
    harms = [
        *_alone(new, paths, types),
        *(_since(old, new, filter(covers, _deployed(new.program, compared)), types) if old else ()),
    ]
    edits: dict[tuple[nodes.Node, str], list[_Harm]] = {}
    for harm in harms:
        fault = harm.fault
        if fault.scope.file.is_dependency:  # point at what the project can change
            fault = fault._replace(scope=harm.victim, node=harm.victim.node)
        edits.setdefault((fault.node, fault.kind * (fault.kind == "lost_upgrade")), []).append(
            harm._replace(fault=fault)
        )
    return [_finding(each, advice) for each in edits.values()]


def _deployed(program: Program, paths: Iterable[str]) -> Iterator[Contract]:
    """An abstract contract is judged in its heirs, and alone only if the project has none."""
    for file in filter(None, map(program.file, sorted(paths))):
        for contract in file.contracts:
            if contract.is_deployable or (contract.node.kind == "contract" and not any(program.heirs(contract))):
                yield contract


def _is_whole(contract: Contract) -> bool:
    """A syntax error can hide a variable, and has a warning of its own."""
    outside_bodies = (
        not any(function.node.body_start < error < function.node.end for function in base.functions)
        for base in contract.order
        for error in base.file.unit.syntax_errors
        if base.node.start <= error < base.node.end
    )
    return not any(outside_bodies)


def _since(old: Version, new: Version, compared: Iterable[Contract], types: Types) -> Iterator[_Harm]:
    for contract in compared:
        earlier = predecessors.earlier_version(contract, old.program)
        if not (followed := earlier or _followed(contract, old, new)):
            continue
        faults = list(contracts.between(followed, contract, types))
        if not (faults or _needs_traces(followed, contract)) or not (evidence := old.proxies.evidence(followed)):
            continue
        doubt = "" if _is_whole(followed) and _is_whole(contract) else MALFORMED
        for fault in _with_uses(faults, followed, contract, types):
            if not earlier:  # it may be meant for a proxy of its own, so nothing blocks
                fault = fault._replace(severity=Severity.MEDIUM)
                evidence = f"is new beside the upgradeable {followed.name}, whose proxy it may take over"
            yield _Harm(fault._replace(doubt=fault.doubt or doubt), contract, evidence, True)


def _followed(contract: Contract, old: Version, new: Version) -> Contract | None:
    """The contract of which a new one is, by its name, the next version."""
    earlier = predecessors.numbered_predecessor(contract, old.program)
    if not earlier or predecessors.annotated_predecessor(contract):
        return None
    return earlier if new.proxies.evidence(contract) or not contract.constructor else None


def _needs_traces(old: Contract, new: Contract) -> bool:
    return may_be_set_up_otherwise(old, new) or hashes_otherwise(old, new)


def _with_uses(faults: list[Fault], old: Contract, new: Contract, types: Types) -> Iterator[Fault]:
    """Where variables move, how they are set up and looked up is beside the point."""
    yield from faults
    if not any(_severity(fault) is Severity.HIGH and not fault.doubt for fault in faults):
        before, after = (Flow(each.file.program).deployment(each) for each in (old, new))
        if may_be_set_up_otherwise(old, new):
            yield from initializer_faults(before, after, types.renamed)
        if hashes_otherwise(old, new):
            yield from key_faults(before, after)


def _severity(fault: Fault) -> Severity:
    return fault.severity or KINDS[f"upgrade_safety/{fault.kind}"].severity


def _alone(version: Version, paths: Collection[str], types: Types) -> Iterator[_Harm]:
    facets: dict[Contract, None] = {}
    for contract in _deployed(version.program, paths):
        if earlier := predecessors.annotated_predecessor(contract):
            faults = _with_uses(list(contracts.between(earlier, contract, types)), earlier, contract, types)
            yield from (_Harm(fault, contract, f"upgrades {earlier.name}") for fault in faults)
        elif is_initializable(contract) and (earlier := predecessors.numbered_predecessor(contract, version.program)):
            yield from (
                _Harm(f, contract, f"follows {earlier.name}") for f in contracts.lost_upgrade(earlier, contract)
            )
        namespaces = namespaces_of(contract)
        for fault in (*contracts.collisions(namespaces), *contracts.clashes(contract)):
            yield _Harm(fault, contract, "uses both")
        for fault in contracts.stored_functions(contract):
            if evidence := version.proxies.evidence(contract):
                yield _Harm(fault, contract, evidence)
        if namespaces and version.proxies.is_facet(contract):
            facets[contract] = None
    if facets:
        used = {each: facet for facet in version.proxies.facets for each in namespaces_of(facet)}
        # A project can have several diamonds, so only its own namespaces are weighed against each other.
        for fault in contracts.collisions([each for each in used if not each.file.is_dependency]):
            yield _Harm(fault, next(facet for each, facet in used.items() if each.name == fault.name), "is a facet")


def _finding(harms: list[_Harm], advice: str) -> Finding:
    def weight(harm: _Harm) -> tuple[bool, bool, bool]:
        return bool(harm.fault.doubt), _severity(harm.fault) is not Severity.HIGH, harm.fault.kind != "storage_moved"

    harms = sorted(harms, key=weight)
    fault, victim, evidence, compared = harms[0]
    kind = KINDS[f"upgrade_safety/{fault.kind}"]
    others = list(dict.fromkeys(harm.victim.name for harm in harms if harm.victim is not victim))
    more = f" and {len(others) - _MOST_NAMED} more" * (len(others) > _MOST_NAMED)
    also = f"; the same goes for {', '.join(others[:_MOST_NAMED])}{more}" * bool(others)
    owner = fault.scope.name if isinstance(fault.scope, Contract) else ""
    place = _location(fault)
    return Finding(
        rule=kind.id,
        severity=_severity(fault),
        tier=Tier.LEAD if fault.doubt else Tier.ALERT,
        rank=40.0 if fault.doubt else 95.0 if _severity(fault) is Severity.HIGH else 75.0,
        message=f"{fault.says} ({victim.name} {evidence}{also})",
        label=fault.doubt or _LABELS.get(fault.kind, "the layout changes here"),
        sites=(Site(place, fingerprints.digest(kind.id, owner, fault.name)),),
        evidence=(),
        fix=kind.fix + advice * compared,
        subject=Subject(owner, "", place),
        lead_reason=LEAD_REASONS.get(fault.doubt),
        table=_table(fault.rows),
    )


def _location(fault: Fault) -> Location:
    file, node = fault.scope.file, fault.node
    end = node.end
    if isinstance(node, nodes.Contract | nodes.Struct | nodes.Function):
        end = node.start + len(file.text.data[node.start : node.end].partition(b"{")[0].rstrip())
    return Location(file.path, *file.text.position(node.start), *file.text.position(end))


def _table(rows: Iterable[Row]) -> tuple[tuple[str, ...], ...]:
    lines = [(field.name, _cell(was), _cell(now)) for was, now in rows if (field := was or now)]
    if len(lines) > _MOST_ROWS:
        lines[_MOST_ROWS - 1 :] = [(f"{len(lines) - _MOST_ROWS + 1} more", "...", "...")]
    return (("variable", "before", "after"), *lines) if lines else ()


def _cell(field: Field | None) -> str:
    """`n` stands for the slots of code that is not on disk."""
    if field is None:
        return "-"
    position, digits = field.position, f"{field.position.slot:064x}"
    slot = str(position.slot) if position.slot < _LONGEST_SLOT else f"0x{digits[:6]}..{digits[-4:]}"
    unknown = {0: "", 1: "n+"}.get(len(position.after), f"n{len(position.after)}+")
    offset = f", byte {position.offset}" if position.offset else ""
    return f"slot {unknown}{slot}{offset}" + ("" if field.room else f": {field.shape.label}")
