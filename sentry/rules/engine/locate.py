"""A claim becomes a finding: in which function it sits, and on which lines."""

from collections.abc import Iterable

from sentry.findings import Finding, Location, Site, Step, Subject, Tier, Way
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.events import Event, Frame
from sentry.flow.trace.trace import Trace
from sentry.rules.claims import Claim, Kind
from sentry.rules.engine import fingerprints, ranking
from sentry.solidity.program.symbols import Contract, File, Function
from sentry.solidity.syntax import nodes

_MOST_RELATED = 6
_HELPER_STATEMENTS = 4


def holder(claim: Claim) -> tuple[Frame, Event] | None:
    """The project's deepest function that holds the whole fault, and the event to point at there."""
    common = claim.frame or _common([claim.at.frame, *(event.frame for event in claim.within)])
    own = [frame for frame in common.stack() if _is_own(frame)]
    if own:
        return next((frame for frame in own if claim.frame or not _is_helper(frame)), own[-1]), claim.at
    # The entry point is inherited from a dependency, and the project supplies a part of it.
    for event in (claim.at, *claim.within):
        if own := [frame for frame in event.frame.stack() if _is_own(frame)]:
            return own[-1], event
    return None


def _is_own(frame: Frame) -> bool:
    return not (frame.function.file.is_dependency or frame.foreign or frame.function.in_assembly)


def _is_helper(frame: Frame) -> bool:
    """A few lines of pure arithmetic, such as a home-made `mul`: the fault is in what it is given."""
    node = frame.function.node
    small = len(frame.body.instructions) <= 4 + 2 * _HELPER_STATEMENTS and len(node.parameters) <= 2
    return frame.parent is not None and small and node.mutability == "pure" and node.visibility != "public"


def _common(frames: list[Frame]) -> Frame:
    shared = set(frames[0].stack()).intersection(*(frame.stack() for frame in frames[1:]))
    return max(shared, key=lambda frame: frame.depth)


def node_in(frame: Frame, event: Event) -> nodes.Node:
    """The event itself, or the call in this frame that leads to it."""
    node = event.node
    for inner in event.frame.stack():
        if inner is frame:
            return node
        node = inner.node
    return frame.function.node


def location(file: File, node: nodes.Node) -> Location:
    end = node.end
    if isinstance(node, nodes.Function):
        end = node.header_end
    elif isinstance(node, nodes.Loop) and node.tests_first:
        end = node.start + len(file.text.data[node.start : node.body.start].rstrip())
    return Location(file.path, *file.text.position(node.start), *file.text.position(end))


def subject(function: Function, contract: Contract | None) -> Subject:
    return Subject(contract.name if contract else "", function.name, _extent(function))


@remembered
def _extent(function: Function) -> Location:
    text, node = function.file.text, function.node
    return Location(function.file.path, *text.position(node.start), *text.position(node.end))


def step(event: Event, label: str) -> Step | None:
    frame = next((frame for frame in event.frame.stack() if not frame.function.file.is_dependency), None)
    return Step(location(frame.function.file, node_in(frame, event)), label) if frame else None


def finding(kind: Kind, trace: Trace, claim: Claim, frame: Frame, at: Event) -> Finding:
    function = frame.function
    node = node_in(frame, at)
    primary = location(function.file, node)
    reached = trace.is_entry and not trace.function.file.is_dependency and function is not trace.function
    entered = [Step(location(trace.function.file, trace.function.node), "the entry point")] if reached else []
    steps = (
        [*claim.steps]
        if any(event is at for event, _ in claim.steps)
        else [*claim.steps, (at, claim.label if at.frame is frame else "it comes down to this")]
    )
    evidence = {each.location: each for event, label in steps if (each := step(event, label))}
    involved = (each.function.contract for each in (*trace.frames, *(event.frame for event, _ in steps)))
    by_heir = {"by_heir": "yes"} if any(each and function.contract in each.order[1:] for each in set(involved)) else {}
    tier = Tier.LEAD if claim.lead else Tier.ALERT
    features = ranking.features(kind, trace, claim, frame)
    fingerprint = fingerprints.of_site(kind.id, frame, node)
    return Finding(
        rule=kind.id,
        severity=claim.severity or kind.severity,
        tier=tier,
        rank=ranking.rank(tier, features),
        message=f"{function.name}() {claim.says}",
        label=claim.label,
        sites=(Site(primary, fingerprint),),
        evidence=(*entered, *evidence.values()),
        fix=claim.fix or kind.fix,
        subject=subject(function, function.contract),
        entry=subject(trace.function, trace.deployment.contract) if trace.is_entry else None,
        related=_related(trace, function, [event for event, _ in steps]),
        facts={**claim.facts, "entry_signature": trace.function.signature, "signals": " ".join(features), **by_heir},
        rejected=claim.rejected,
        lead_reason=claim.lead,
        choice=claim.choice,
        ways=(Way(fingerprint, trace.function.signature, fingerprints.about(kind.id, at)),),
    )


def _related(trace: Trace, own: Function, events: Iterable[Event]) -> tuple[Subject, ...]:
    functions = [frame.function for event in events for frame in event.frame.stack()]
    functions += _modifiers(trace)
    chosen = [f for f in dict.fromkeys(functions) if f not in (own, trace.function) and not f.file.is_dependency]
    return tuple(subject(function, function.contract) for function in chosen[:_MOST_RELATED])


@remembered
def _modifiers(trace: Trace) -> list[Function]:
    return [frame.function for frame in trace.frames if frame.is_modifier and frame.depth == 1]
