"""Two roles come to have one value, or a role that a proxy has stored gets another."""

from collections.abc import Iterator

from sentry.changes.regressions.entries import ContractChange, Version
from sentry.changes.regressions.losses import Loss
from sentry.changes.versions import Versions
from sentry.facts.guards import CALLER, Access, guards
from sentry.facts.summary.model import Summary
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.events import Call, Opaque, Read
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.values import Value
from sentry.solidity.program.symbols import Variable
from sentry.solidity.storage.constants import number_of
from sentry.solidity.storage.proxies import is_initializable
from sentry.solidity.syntax import nodes
from sentry.solidity.syntax.code import tokens_of


def confused_roles(contract: ContractChange) -> Iterator[tuple[Summary, Loss]]:
    """Each with the first entry point that asks for the role."""
    old, edited = contract.before.contract, _constants(contract.versions)
    if not (old and edited) or contract.is_new_heir:
        return
    name_of = contract.versions.naming.of
    before = {name_of(label): key for label, (key, _) in _roles_in(contract.before).items()}
    after = _roles_in(contract.after)
    for label, (key, trace) in after.items():
        was = before.get(name_of(label))
        if label not in edited or was == key:
            continue
        twins = [other for other, (same, _) in after.items() if same == key and other != label]
        twins = [other for other in twins if was is None or before.get(name_of(other)) != was]
        is_alias = was is None and isinstance(edited[label].node.value, nodes.Identifier | nodes.Member)
        if twins and not is_alias:
            says = f"needs the role {label}, which has the value of {twins[0]}, so the holders of each have both"
        elif was is not None and is_initializable(old) and _has_another_value(edited[label], contract.versions):
            says = f"needs the role {label}, whose value changes, so its holders on a live proxy lose it"
        else:
            continue
        yield contract.after.summary(trace.function), Loss("access_widened", says, (), None, cause=label)


def _has_another_value(constant: Variable, versions: Versions) -> bool:
    """And is not only written in another way."""
    file = versions.base.program.file(constant.scope.file.path)
    earlier = (
        [v for scope in (file, *file.contracts) for v in scope.variables if v.name == constant.name] if file else []
    )
    now, *before = (number_of(v.node.value, v.scope) if v.node.value else None for v in (constant, *earlier))
    return bool(before) and None not in (now, *before) and now not in before


@remembered
def _constants(versions: Versions) -> dict[str, Variable]:
    program = versions.head.program
    files = filter(None, map(program.file, sorted(versions.changed & program.own_files)))
    scopes = (scope for file in files for scope in (file, *file.contracts))
    return {
        v.name: v
        for scope in scopes
        for v in scope.variables
        if v.node.mutability == "constant" and _is_edited(v, versions)
    }


def _is_edited(constant: Variable, versions: Versions) -> bool:
    """Or defined by another constant, which may be."""
    file, node = constant.scope.file, constant.node
    earlier = versions.base.program.file(file.path)
    words = tokens_of(file.text, node)
    is_derived = any(isinstance(constant.scope.lookup(word), Variable) for word in words if word != constant.name)
    return is_derived or not earlier or file.text.data[node.start : node.end] not in earlier.text.data


def _roles_in(version: Version) -> dict[str, tuple[int, Trace]]:
    """By its name, each role's key, and the first entry point that asks for it."""
    traces = sorted(version.deployment.transactions, key=lambda each: each.function.file.is_dependency)
    return {role.label: (role.key, trace) for trace in reversed(traces) for role in _roles(trace)}


@remembered
def _roles(trace: Trace) -> list[Value]:
    """The named constants that a guard looks the caller up under."""
    found: list[Value] = []
    for guard in (guard for guard, level in guards(trace).items() if level >= Access.UNSURE):
        asked = guard.deps | guard.bit
        found += [key for read in trace.among(asked, Read) if read.place.is_callers for key in read.place.keys]
        found += [given for call in trace.among(asked, Call) if call.deps & CALLER for given in call.arguments]
        found += [given for unread in trace.among(asked, Opaque) for given in unread.arguments]
    return [value for value in found if value.label and value.is_constant]
