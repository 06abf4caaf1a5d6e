"""Two entry points that do the same job, of which one asks or books less than the other."""

from collections.abc import Iterator
from itertools import permutations

from sentry.facts.guards import is_open
from sentry.facts.locks import mutexes
from sentry.facts.siblings.changes import changes, operands, reads_of_slot
from sentry.flow.trace.answers import remembered
from sentry.flow.trace.deployment import Deployment
from sentry.flow.trace.events import Event, Read
from sentry.flow.trace.places import Place
from sentry.flow.trace.trace import Trace
from sentry.flow.trace.uses import writes_over
from sentry.support.records import Record

# By their standards, the members of each group have the same effect.
_STANDARD_TWINS = (
    ("transfer(address,uint256)", "transferFrom(address,address,uint256)"),
    ("deposit(uint256,address)", "mint(uint256,address)"),
    ("withdraw(uint256,address,address)", "redeem(uint256,address,address)"),
    (
        "transferFrom(address,address,uint256)",
        "safeTransferFrom(address,address,uint256)",
        "safeTransferFrom(address,address,uint256,bytes)",
    ),
    (
        "safeTransferFrom(address,address,uint256,uint256,bytes)",
        "safeBatchTransferFrom(address,address,uint256[],uint256[],bytes)",
    ),
)
_SIGNATURES = {signature for group in _STANDARD_TWINS for signature in group}


class Bypass(Record):
    strict: Trace
    lax: Trace
    event: Event  # the requirement or the write that only the strict one has
    place: Place


def bypasses(trace: Trace) -> Iterator[Bypass]:
    """Each is told once: of the lax twin if that is the project's own, and else of the strict one."""
    for found in _bypasses(trace.deployment) if trace.is_entry and trace.function.signature in _SIGNATURES else ():
        if trace is (found.strict if found.lax.function.file.is_dependency else found.lax):
            yield found


@remembered
def _bypasses(deployment: Deployment) -> list[Bypass]:
    usable = (each for each in deployment.transactions if each.function.signature in _SIGNATURES)
    known = {each.function.signature: each for each in usable if changes(each) and not (each.opaque or each.failure)}
    known = {signature: each for signature, each in known.items() if is_open(each, each.writes[-1])}
    found: dict[Trace, Bypass] = {}
    for group in _STANDARD_TWINS:
        for strict, lax in permutations([known[each] for each in group if each in known], 2):
            if lax not in found and (lacking := _lacking(strict, lax)):
                found[lax] = Bypass(strict, lax, *lacking)
    return list(found.values())


def _lacking(strict: Trace, lax: Trace) -> tuple[Event, Place] | None:
    """A variable of the project that one must test or write on every path, and that the other does not touch."""
    start = strict.events[0]
    for check in strict.requirements:
        for read in strict.among(operands(strict)(check.condition), Read):
            if _is_untouched(strict, lax, read) and strict.always_before(start, check.bit):
                return check, read.place
    for change, *_ in changes(strict).values():
        write = change.write
        if write.place.keys and not writes_over(lax, write.place) and _is_own(write) and not _is_allowance(write.place):
            return write, write.place
    return None


def _is_untouched(strict: Trace, lax: Trace, read: Read) -> bool:
    place = read.place
    is_state = place.slot not in mutexes(strict) and not writes_over(strict, place) and not _is_allowance(place)
    return is_state and _is_own(read) and not reads_of_slot(lax, place.slot) and not writes_over(lax, place)


def _is_own(event: Event) -> bool:
    """The project's code makes the access, or asks for it with a modifier."""
    frames = list(event.frame.stack())
    return not frames[0].function.file.is_dependency or any(
        frame.is_modifier and frame.parent and not frame.parent.function.file.is_dependency for frame in frames
    )


def _is_allowance(place: Place) -> bool:
    """What lets the caller act for another account, which only one twin needs."""
    return len(place.keys) > 1 and place.is_callers
