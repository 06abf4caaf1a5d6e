"""Amounts that grow with time, and the settings that say how fast."""

from collections.abc import Iterator
from typing import cast

from sentry.facts.guards import is_open
from sentry.facts.origins import Writer, who_writes
from sentry.facts.storage_sharing import facets_sharing
from sentry.facts.writes import SETS, Change, changes, operands, reads_of_slot, uncast
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.contents import Fold
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Call, Compute, Read, Write
from sentry.flow.trace.places import Place, loaded_from, per_slot
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.uses import writes_over
from sentry.flow.trace.values import ARGUMENT, NUMBER, RESULT, TIME
from sentry.support.records import Record


class Accrual(Record):
    trace: Trace
    write: Write  # of what has accrued
    clock: Write  # of the time up to which it has


@remembered
def accruals(deployment: Deployment) -> list[Accrual]:
    found: dict[object, Accrual] = {}
    for trace in sorted(deployment.transactions, key=lambda each: len(each.writes)):  # the plainest shows it best
        for clock, spans in _clocks(trace):
            for each in changes(trace).values():
                write = each[0].write
                grows = operands(trace)(write.value) & reads_of_slot(trace, write.place.slot)
                if (
                    write.value.deps & spans
                    and grows
                    and write.place.slot != clock.place.slot
                    and _is_near(write, clock)
                ):
                    found.setdefault((write.node, write.place.slot), Accrual(trace, write, clock))
    return list(found.values())


def _is_near(write: Write, clock: Write) -> bool:
    """One routine does both."""
    return (
        write.frame.function is clock.frame.function
        or write.frame.parent in (clock.frame, clock.frame.parent)
        or clock.frame.parent is write.frame
    )


def _clocks(trace: Trace) -> Iterator[tuple[Write, int]]:
    """Each write of the time, with the bits of the subtractions that measure how long ago the last one was."""
    for each in changes(trace).values():
        write = each[0].write
        if each[0].way == SETS and write.value.origins & (TIME | NUMBER) and uncast(write.value).op != "+":
            spans = sum(
                compute.bit
                for compute in trace.computations
                if compute.operator == "-"
                and compute.left.origins & (TIME | NUMBER)
                and (since := loaded_from(uncast(compute.right)))
                and since.slot == write.place.slot
            )
            if spans:
                yield write, spans


def retroactive_settings(trace: Trace) -> Iterator[tuple[Change, Accrual, Read]]:
    """A privileged setter replaces a factor of an accrual, and neither accrues nor looks at the time."""
    if trace.tested & (TIME | NUMBER) or (trace.opaque and any(not each.is_modifier for each in trace.opaque)):
        return
    for found in changes(trace).values():
        change = found[0]
        given = change.amount or uncast(change.write.value)
        if given.op != "input" or given.event.type.is_reference or is_open(trace, change.write):
            continue
        place = change.write.place
        if change.amount and (place.keys or who_writes(trace.deployment, place) is Writer.ANYONE):
            continue  # a balance, and no setting
        for deployment, home in _homes(trace, place):
            for accrual, read in _growing_with(deployment, home):
                if not any(_updates(trace, each.place) for each in (accrual.clock, accrual.write)):
                    yield change, accrual, read
                    return


@per_slot
def _growing_with(deployment: Deployment, place: Place) -> list[tuple[Accrual, Read]]:
    return [(accrual, read) for accrual in accruals(deployment) if (read := _factor(accrual, place))]


def _updates(trace: Trace, place: Place) -> bool:
    """A new entry brings none of the old ones up to date."""
    return any(write.how != "push" for write in trace.among(writes_over(trace, place), Write))


def can_accrue_all(accrual: Accrual) -> bool:
    """Some transaction runs it in a loop over the contract's own list, as for all the pools of a farm."""
    writes = accrual.trace.deployment.writes_to(accrual.write.place)
    looped = (write for _, write in writes if write.node is accrual.write.node and write.loop)
    return any(not any(key.origins & ARGUMENT for key in write.place.keys) for write in looped)


def _homes(trace: Trace, place: Place) -> Iterator[tuple[Deployment, Place]]:
    yield trace.deployment, place
    if place.variable is None:
        yield from facets_sharing(trace, place)


def _factor(accrual: Accrual, place: Place) -> Read | None:
    """The read of a number that multiplies or divides what accrues, or of the contract that is asked for the rate."""
    trace, value = accrual.trace, accrual.write.value
    if writes_over(trace, place) or not reads_of_slot(trace, place.slot) & value.deps:
        return None
    for product in trace.among(value.deps, Compute):
        for factor in {"*": (product.left, product.right), "/": (product.right,)}.get(product.operator, ()):
            factor = uncast(factor.args[1] if factor.op == "-" and factor.args[0].is_constant else factor)
            if (read := loaded_from(factor)) and read.slot == place.slot:
                return cast(Read, factor.event)
    return next((read for read in trace.among(_sources(trace)(value), Read) if read.place.slot == place.slot), None)


@remembered
def _sources(trace: Trace) -> Fold:
    """Gives the bits of the reads of the contracts that work a number out from what they are told."""
    return Fold(lambda part: _model(trace, part.event) if part.op == "result" else 0, RESULT)


def _model(trace: Trace, call: Call) -> int:
    declared = call.message.declaration
    told = declared and sum(each.is_integer for each in declared.parameter_types) > 1
    return operands(trace)(call.target) if told else 0
