"""Which statements of a function bear on a candidate."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from sentry.review.mentions import CALLER, Path, mentions, overlap
from sentry.review.needs import Need
from sentry.review.outlines import WHOLE, Cuts, Wanted, outline, passed_on
from sentry.review.parts import Body, Part
from sentry.solidity import nodes as n

MOST_PARTS = 80
_MOST_USES = 3
_NOT_ZERO = re.compile(r"require ?\((?:[\w$]+ != address\(0\)(?: && )?)+\);")


class Slice(NamedTuple):
    kept: dict[Part, Cuts]  # the most needed first; more than `MOST_PARTS` means that it was cut short
    operands: set[Path]  # the values that the cited code depends on


def slice_of(body: Body, cited: Sequence[Part], callees: Mapping[str, Wanted], need: Need) -> Slice:
    """`callees` lead on to cited code, and say which of their arguments matter."""
    reached = {name for part in cited for name in part.calls}
    passing = [part for part in body.parts if not part.calls.isdisjoint(callees.keys() - reached)]
    slicer = _Slicer(body, need, [*cited, *passing])
    reads = {part: part.reads for part in cited}
    for part in passing:
        if part not in reads:
            slicer.kept[part], traced = passed_on(part, callees)
            reads[part] = mentions(traced).reads
    slicer.keep(slicer.seeds[: len(cited)])
    slicer.keep(outer for seed in slicer.seeds for outer in seed.enclosing())
    operands = slicer.define(reads, need.depth) - {CALLER}
    conditions = {outer: outer.reads for seed in cited[:MOST_PARTS] for outer in seed.enclosing()}
    slicer.define(conditions, min(need.depth, 1), among=slicer.locals)
    producers = slicer.seeds if need.result else cited
    slicer.keep_checks(operands | {path for part in cited for path in part.sets}, producers)
    slicer.keep(part for part in body.parts if part.role == "unreadable" or isinstance(part.node, n.Placeholder))
    if need.words:
        slicer.keep(part for part in body.parts if part.role != "event" and re.search(need.words, part.code, re.I))
    for part in cited[:MOST_PARTS]:
        slicer.keep_contents(part)
    for part in producers[:MOST_PARTS]:
        slicer.keep_uses(part)
    if need.sequel:
        slicer.keep_sequel(reads)
    if need.upkeep:
        slicer.keep(part for part in body.parts if overlap(body.state_set_by(part), operands))
    if need.effects:
        slicer.keep_effects()
    return Slice(slicer.kept, operands)


class _Slicer:
    def __init__(self, body: Body, need: Need, seeds: Sequence[Part]) -> None:
        self.body, self.need, self.seeds = body, need, seeds
        self.kept = dict.fromkeys(seeds, WHOLE)
        self.locals: set[Path] = {(name,) for name in body.locals}
        self._callers = self._derived({CALLER}, copies_only=True)
        # For each seed, the branch that it takes at each `if` around it.
        self._routes = [
            {part.parent: part.branch for part in (seed, *seed.enclosing()) if _chooses(part.parent)}
            for seed in seeds[:MOST_PARTS]
        ]

    @property
    def _full(self) -> bool:
        return len(self.kept) > MOST_PARTS

    def keep(self, parts: Iterable[Part], outlined: bool = False) -> None:
        for part in parts:
            if self._full:
                return
            cuts = outline(self.body, part, self._callers if self.need.checks else None) if outlined else WHOLE
            self.kept[part] = cuts & self.kept.get(part, cuts)
            self.kept |= dict.fromkeys(part.enclosing(), WHOLE)
            self.kept |= {self.body.helpers[name]: WHOLE for name in sorted(part.calls & self.body.helpers.keys())}

    def define(self, reads: Mapping[Part, set[Path]], depth: int, among: Collection[Path] | None = None) -> set[Path]:
        """Keeps what sets the values that are read, and returns all those values."""
        values, seen = set().union(*reads.values()), set()
        for _ in range(depth):
            if self._full or not reads:
                break
            reads = {
                part: part.reads
                for part in self.body.parts
                if part.sets
                and part not in seen
                and (among is None or overlap(part.sets, among))
                and any(overlap(part.sets, paths) and _can_precede(part, user) for user, paths in reads.items())
                and self._on_a_route(part)
            }
            seen.update(reads)
            self.keep(reads)
            values.update(*reads.values())
        return values

    def keep_checks(self, watched: set[Path], producers: Sequence[Part]) -> None:
        """Those on the caller, on `watched`, and on whatever is derived from what is produced."""
        body, need = self.body, self.need
        derived = self._derived({path for part in producers for path in part.sets} | (watched if need.bounds else set()))
        callers = self._derived({CALLER}) if need.checks and need.effects else self._callers
        if need.effects:  # a lock is a flag that is tested and then set
            watched = watched | {path for part in body.parts for path in body.state_set_by(part)}
        last = max(self.seeds, key=lambda seed: seed.node.end, default=None)
        for part in body.parts:
            if self._full:
                return
            if part.role not in ("check", "abort", "exit") or self._rejects_only_zero(part):
                continue
            # Leaving after the last seed undoes nothing.
            if part.role == "exit" and last and not _can_precede(part, last):
                continue
            tests = {part: part.reads} if part.role == "check" else {each: each.reads for each in part.enclosing()}
            reads = set().union(*tests.values())
            bears = overlap(reads, watched) or overlap(reads, derived) or overlap(reads, callers)
            opaque = part.role == "check" and part.calls.isdisjoint(("require", "assert"))
            if (bears or opaque or need.checks) and (self._on_a_route(part) or (need.checks and need.effects)):
                self.keep([part], outlined=part.role == "exit")
                self.define(tests, MOST_PARTS if need.depth else 0, among=derived | callers)
                self.define(tests, min(need.depth, bears or not need.effects), among=self.locals)

    def keep_contents(self, cited: Part) -> None:
        """What a cited condition decides; what a round of a cited loop costs, and what can end it."""
        if isinstance(cited.node, n.Loop):
            inside = [part for part in self.body.parts if cited.holds(part.node.start)]
            self.keep(part for part in inside if overlap(part.sets, cited.reads))
            self.keep((part for part in inside if part.role == "exit" or self._has_effect(part)), outlined=True)
        else:
            self.keep((part for branch in cited.branches for part in branch.parts if part.role != "event"), True)

    def keep_uses(self, producer: Part) -> None:
        made = producer.sets - self.body.state_set_by(producer)
        if isinstance(producer.node, n.Loop) or not made:
            return
        uses = [part for part in self._after(producer) if overlap(part.reads, made)]
        for part in uses[: _MOST_USES if self.need.result else 1]:
            self.keep([part])
            self.keep((inner for branch in part.branches for inner in branch.parts if _acts(inner)), outlined=True)

    def keep_sequel(self, reads: Mapping[Part, set[Path]]) -> None:
        for seed, paths in reads.items():
            given = {path for path in paths if path[0] in self.body.locals}
            later = (part for part in self._after(seed) if overlap(part.reads, given) and not part.branches)
            self.keep([part for part in later if self._on_a_route(part)][:_MOST_USES])

    def keep_effects(self) -> None:
        for part in self.body.parts:
            if self._has_effect(part) and self._on_a_route(part) and not self._full:
                self.keep([part], outlined=True)
                # Whose account it is may show only where the pointer, or the copy of the caller, is made.
                pointers = {path[:1] for path in self.body.state_set_by(part)} & self.locals
                self.define({part: pointers | (part.reads & self._callers)}, 1, among=self._callers)
                self.keep(each for each in self.body.parts if pointers and each.declares and each.sets & pointers)

    def _after(self, first: Part) -> list[Part]:
        return [part for part in self.body.parts if part.node.start > first.node.start and part.role != "event"]

    def _has_effect(self, part: Part) -> bool:
        return part.role == "act" or bool(self.body.state_set_by(part)) or self.body.may_act(part.calls)

    def _rejects_only_zero(self, part: Part) -> bool:
        """A test of parameters against the zero address stops no attacker."""
        given = {(each.name,) for each in self.body.function.node.parameters}
        return not self.need.zero and part.reads <= given and bool(_NOT_ZERO.fullmatch(part.code))

    def _derived(self, sources: set[Path], copies_only: bool = False) -> set[Path]:
        """`sources`, and the locals that are computed from them."""
        found = set(sources)
        for part in self.body.parts if sources else ():
            if part.sets and overlap(part.reads, found) and (not copies_only or len(part.reads) == 1):
                found |= part.sets - self.body.state_set_by(part)
        return found

    def _on_a_route(self, part: Part) -> bool:
        """False in a branch that excludes every seed."""
        taken = [(each.parent, each.branch) for each in (part, *part.enclosing())]
        return not self._routes or any(
            all(route.get(parent, branch) == branch for parent, branch in taken) for route in self._routes
        )


def _chooses(part: Part | None) -> bool:
    """In a loop, another round can take the other branch."""
    return part is not None and isinstance(part.node, n.If | n.Switch) and not part.in_loop


def _acts(part: Part) -> bool:
    return part.role in ("act", "exit", "abort")


def _can_precede(part: Part, other: Part) -> bool:
    return part.node.start < other.node.start or (part.in_loop is not None and part.in_loop is other.in_loop)
