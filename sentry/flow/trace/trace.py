"""A function's summary: its effects in order, symbolic in its parameters, for one deployed contract."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from sentry.flow.trace.events import (
    Call,
    Check,
    Compute,
    Emit,
    Event,
    Frame,
    Input,
    Loop,
    Note,
    Opaque,
    Passed,
    Read,
    Write,
)
from sentry.flow.trace.lookup import masks_by
from sentry.flow.trace.values import FIRST_EVENT, Value
from sentry.support.lazy import cached_property

if TYPE_CHECKING:
    from sentry.flow.trace.deployment import Deployment

E = TypeVar("E", bound=Event)
Sink = Literal["check", "requirement", "storage", "arithmetic", "result", "effect", "anything"]
_TAINT_OF: dict[Sink, str] = {
    "check": "tested", "requirement": "required", "storage": "stored", "arithmetic": "computed_with",
    "result": "returned", "effect": "acted_on", "anything": "used",
}  # fmt: skip
_FEW_EVENTS = 32  # below this, looking at each is quicker than an index
_FEW_SEARCHES = 8  # of the whole trace, after which one table spares most others


def bits(events: Iterable[Event]) -> int:
    mask = 0
    for event in events:
        mask |= event.bit
    return mask


def bits_by_place(events: Iterable[Read | Write]) -> dict[int, int]:
    return masks_by([(event.place.key, event.bit) for event in events])


class Trace:
    """The lists hold only events on paths that can finish without reverting."""

    def __init__(
        self,
        deployment: Deployment,
        root: Frame,
        events: list[Event],
        frames: list[Frame],
        exits: list[Event],
        consumed: int,
    ) -> None:
        self.deployment, self.root, self.function = deployment, root, root.function
        self.is_entry = root.function.is_entry
        self.is_constructor = root.function.node.kind == "constructor"
        self.events, self.frames, self.exits = events, frames, exits
        self.failure: Exception | None = None  # why the function could not be followed, if it could not
        self.is_bound = False  # to the arguments of another contract's call
        self._consumed = consumed
        for event in exits:
            event.live = True
        self.inputs: list[Input] = []
        self.checks: list[Check] = []
        self.reads: list[Read] = []
        self.writes: list[Write] = []
        self.computations: list[Compute] = []
        self.calls: list[Call] = []
        self.opaque: list[Opaque] = []
        self.emits: list[Emit] = []
        self.loops: list[Loop] = []
        self.notes: list[Note] = []
        lists: dict[type, list[Any]] = {
            Event: [], Input: self.inputs, Check: self.checks, Read: self.reads, Write: self.writes,
            Compute: self.computations, Call: self.calls, Opaque: self.opaque, Emit: self.emits, Loop: self.loops,
            Note: self.notes, Passed: [],
        }  # fmt: skip
        for event in reversed(events):
            if event.live:
                for before in event.predecessors:
                    before.live = True
        for event in events:
            if event.live:
                lists[type(event)].append(event)
        self._reached: dict[int, list[bool]] = {}
        self._finishing: dict[int, list[bool]] = {}
        self._kinds: dict[type, int] = {}

    def within(self, deployment: Deployment) -> Trace:
        """The same events in another contract, where questions may have other answers."""
        return Trace(deployment, self.root, self.events, self.frames, self.exits, self._consumed)

    def noted(self, *names: str) -> list[Note]:
        return [note for note in self.notes if note.name in names]

    def among(self, mask: int, kind: type[E]) -> Iterator[E]:
        """The events of one kind whose bits are in a mask, such as a value's `deps`."""
        if mask.bit_count() > _FEW_EVENTS:
            mask &= self.of_kind(kind)
        mask >>= FIRST_EVENT
        while mask:
            lowest = mask & -mask
            event = self.events[lowest.bit_length() - 1]
            if isinstance(event, kind):
                yield event
            mask ^= lowest

    def of_kind(self, kind: type[Event]) -> int:
        """The bits of all such events, also on paths that revert."""
        if kind not in self._kinds:
            self._kinds[kind] = bits([event for event in self.events if isinstance(event, kind)])
        return self._kinds[kind]

    def first(self, mask: int, kind: type[E]) -> E | None:
        return next(self.among(mask, kind), None)

    def last(self, mask: int) -> Event:
        return self.events[mask.bit_length() - 1 - FIRST_EVENT]

    def following(self, event: Event, within: int = -1) -> int:
        """The bits of the events `within` a mask that can come after it. An empty mask costs no table."""
        return within and self._futures[event.index] & within

    def on_paths_of(self, event: Event) -> int:
        """The bits of the events that share a path with it."""
        return event.past | event.bit | self.following(event)

    def shares_path(self, event: Event, mask: int) -> bool:
        return bool(mask and mask & self.on_paths_of(event))

    def gathered(self, own: Mapping[Event, int], *, always: bool = False) -> list[int]:
        """By each event's index, the union of `own` over the events that can come before it, or that `always` do."""
        masks = [0] * len(self.events)
        for event in self.events[1:] if own else ():
            for before in (self.last(event.dominators),) if always else event.predecessors:
                mask = masks[before.index] | own[before] if before in own else masks[before.index]
                masks[event.index] = masks[event.index] | mask if masks[event.index] else mask
        return masks

    @cached_property
    def _futures(self) -> list[int]:
        futures = [0] * len(self.events)
        for event in reversed(self.events):
            for before in event.predecessors:
                futures[before.index] |= futures[event.index] | event.bit
        return futures

    def always_after(self, event: Event, mask: int) -> bool:
        """Whether every path to the event has passed one of the masked events."""
        if event.dominators & mask:
            return True
        return (event.past & mask).bit_count() > 1 and not self._reach(mask)[event.index]

    def always_before(self, event: Event, mask: int) -> bool:
        """Whether every path that goes on from the event without reverting passes one of the masked events."""
        if not mask >> (event.index + FIRST_EVENT + 1):
            return False
        if len(self._finishing) > _FEW_SEARCHES and event.live:
            if self._unavoidable[event.index] & mask:
                return True
            if (self.following(event) & mask).bit_count() < 2:
                return False
        return not self._finish(mask)[event.index]

    @cached_property
    def _unavoidable(self) -> list[int]:
        """By each live event's index, the bits of the events on all its ways to a finish."""
        masks = [-1] * len(self.events)
        for event in self.exits:
            masks[event.index] = 0
        for event in reversed(self.events):
            for before in event.predecessors if event.live else ():
                masks[before.index] &= masks[event.index] | event.bit
        return masks

    def always_with(self, event: Event, mask: int) -> bool:
        """A later check protects as well as an earlier one, since a revert undoes everything."""
        return bool(mask) and (self.always_after(event, mask) or self.always_before(event, mask))

    def _reach(self, avoided: int) -> list[bool]:
        if avoided not in self._reached:
            reached = [True] + [False] * (len(self.events) - 1)
            for event in self.events:
                for before in event.predecessors:
                    if reached[before.index] and not before.bit & avoided:
                        reached[event.index] = True
            self._reached[avoided] = reached
        return self._reached[avoided]

    def _finish(self, avoided: int) -> list[bool]:
        if avoided not in self._finishing:
            finishes = [False] * len(self.events)
            for event in self.exits:
                finishes[event.index] = True
            for event in reversed(self.events):
                if finishes[event.index] and not event.bit & avoided:
                    for before in event.predecessors:
                        finishes[before.index] = True
            self._finishing[avoided] = finishes
        return self._finishing[avoided]

    @cached_property
    def requirements(self) -> list[Check]:
        return [check for check in self.checks if check.enforced]

    @cached_property
    def actions(self) -> list[Call]:
        """The external calls that can change something."""
        return [call for call in self.calls if not call.message.is_view]

    @cached_property
    def action_bits(self) -> int:
        return bits(self.actions)

    @cached_property
    def changes_state(self) -> bool:
        return not self.function.is_view and bool(self.writes or self.actions or self.opaque)

    @cached_property
    def tested(self) -> int:
        """The bits of everything that a condition depends on. Those below are alike."""
        return depended_on(self.checks)

    @cached_property
    def required(self) -> int:
        return depended_on(self.requirements)

    @cached_property
    def stored(self) -> int:
        return depended_on([write.value for write in self.writes])

    @cached_property
    def computed_with(self) -> int:
        return depended_on(self.computations)

    @cached_property
    def returned(self) -> int:
        return depended_on(self.root.results)

    @cached_property
    def acted_on(self) -> int:
        return depended_on(self.writes) | depended_on(self.actions) | depended_on(self.opaque)

    @cached_property
    def used(self) -> int:
        return (
            self.tested
            | self.returned
            | self.acted_on
            | depended_on(self.emits)
            | depended_on(self.calls)
            | self._consumed
        )

    def flows_to(self, source: Event | int, *sinks: Sink) -> bool:
        """Whether an event's outcome, an origin or one of a set of events reaches one of these sinks."""
        tainted = source if isinstance(source, int) else source.bit
        for sink in sinks:  # noqa: SIM110, as a generator is slow
            if tainted & getattr(self, _TAINT_OF[sink]):
                return True
        return False

    def entry_to(self, frame: Frame) -> Event:
        """The call that starts a frame, as an event to point at."""
        return Event(0, None, frame.parent or frame, frame.node, None)


def depended_on(users: Iterable[Event | Value]) -> int:
    mask = 0
    for user in users:
        mask |= user.deps
    return mask
