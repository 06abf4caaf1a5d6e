"""Which statements of a function bear on a candidate."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from sentry.review.mentions import CALLER, Path, Values, mentions, overlap
from sentry.review.needs import Need
from sentry.review.outlines import WHOLE, Cuts, Wanted, outline, passed_on
from sentry.review.parts import Body, Part, moves_value
from sentry.solidity import nodes as n

MOST_PARTS = 80
_MOST_SEQUELS = 3
_MOST_CONDITIONS = 8  # around one exit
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
    slicer.keep_holders(cited)
    if need.bounds or need.checks:
        conditions = {outer: outer.reads for seed in cited[:MOST_PARTS] for outer in seed.enclosing()}
        slicer.define(conditions, min(need.depth, 1), among=slicer.locals)
    producers = slicer.seeds if need.result else cited
    watched = operands if need.bounds else set().union(*reads.values()) - {CALLER}
    slicer.keep_checks(watched.union(*(part.sets for part in cited)), producers)
    slicer.keep(part for part in body.parts if part.role == "unreadable" or isinstance(part.node, n.Placeholder))
    if need.words:
        slicer.keep(part for part in body.parts if part.role != "event" and re.search(need.words, part.code, re.I))
    for part in cited[:MOST_PARTS]:
        slicer.keep_contents(part)
    for part in producers[:MOST_PARTS] if need.result or not need.effects else ():
        slicer.keep_uses(part)
    if need.result and need.checks:
        slicer.keep_outcome(producers)
    if need.sequel:
        slicer.keep_sequel(reads)
    if need.upkeep:
        slicer.keep(part for part in body.parts if overlap(body.state_set_by(part), operands))
    if need.payments:
        slicer.keep((part for part in body.parts if moves_value(part.calls)), outlined=True)
    if need.effects:
        slicer.keep_effects()
    if need.modifiers:
        slicer.keep_ends()
    return Slice(slicer.kept, operands)


class _Slicer:
    def __init__(self, body: Body, need: Need, seeds: Sequence[Part]) -> None:
        self.body, self.need, self.seeds = body, need, seeds
        self.kept = dict.fromkeys(seeds, WHOLE)
        self.locals = Values((name,) for name in body.locals)
        self._callers = self._derived({CALLER}, copies_only=True)
        # For each seed, the branch that it takes at each `if` around it.
        self._routes = [
            {part.parent: part.branch for part in (seed, *seed.enclosing()) if _chooses(part.parent)}
            for seed in seeds[:MOST_PARTS]
        ]

    @property
    def _full(self) -> bool:
        return len(self.kept) > MOST_PARTS

    def keep(self, parts: Iterable[Part], outlined: bool = False, calls: bool = False) -> None:
        callers = self._callers.paths if self.need.checks else None
        for part in parts:
            if self._full:
                return
            cuts = outline(self.body, part, callers, calls) if outlined else WHOLE
            self.kept[part] = cuts & self.kept.get(part, cuts)
            self.kept |= dict.fromkeys(part.enclosing(), WHOLE)
            self.kept |= {self.body.helpers[name]: WHOLE for name in sorted(part.calls & self.body.helpers.keys())}

    def define(self, reads: Mapping[Part, set[Path]], depth: int, among: Values | None = None) -> set[Path]:
        """Keeps what sets the values that are read, and returns all those values."""
        values: set[Path] = set().union(*reads.values())
        seen: set[Part] = set()
        for _ in range(depth):
            if self._full or not reads:
                break
            reads = {
                part: part.reads
                for part in self.body.parts
                if part.sets
                and part not in seen
                and (among is None or among.overlap(part.sets))
                and any(overlap(part.sets, paths) and _can_precede(part, user) for user, paths in reads.items())
                and self._on_a_route(part)
                and self._is_in_scope(part, reads)
            }
            seen.update(reads)
            self.keep(reads)
            values.update(*reads.values())
        return values

    def keep_checks(self, watched: set[Path], producers: Sequence[Part]) -> None:
        """Those on the caller, on `watched`, and on whatever is derived from what is produced."""
        body, need = self.body, self.need
        measures = {part for part in body.parts if need.measures and re.search(need.measures, part.code, re.I)}
        made = {path for part in (*producers, *measures) for path in part.sets}
        derived = self._derived(made | watched if need.bounds else made)
        of_access = need.checks and need.effects
        followed = Values(derived.paths, (self._derived({CALLER}) if of_access else self._callers).paths)
        # A lock is a flag that is tested and then set.
        flags = (path for part in body.parts for path in body.state_set_by(part)) if need.effects else ()
        bearing = Values(watched, followed.paths, flags)
        last = max(self.seeds, key=lambda seed: seed.node.end, default=None)
        for part in body.parts:
            if self._full:
                return
            if part.role not in ("check", "abort", "exit") or self._rejects_only_zero(part):
                continue
            tests = [part] if part.role == "check" else list(islice(part.enclosing(), _MOST_CONDITIONS))
            reads = {path for test in tests for path in test.reads}
            # Leaving after the last seed undoes nothing, but it can discard a result.
            late = part.role == "exit" and last is not None and not _can_precede(part, last)
            if late and not (need.result and need.checks and derived.overlap(reads)):
                continue
            bears = bearing.overlap(reads) or part in measures
            opaque = part.role == "check" and part.calls.isdisjoint(("require", "assert"))
            if (bears or opaque or need.checks) and (of_access or self._on_a_route(part)):
                self.keep([part], outlined=part.role == "exit" and not (need.result and need.checks))
                tested = {test: test.reads for test in tests}
                self.define(tested, MOST_PARTS if need.depth else 0, among=followed)
                if followed.overlap(reads) or (bears and need.bounds):
                    self.define(tested, min(need.depth, 1), among=self.locals)

    def keep_outcome(self, producers: Sequence[Part]) -> None:
        """Where a result ends up: the first effect that it decides, and each helper that could reject it."""
        derived = self._derived({path for part in producers for path in part.sets})
        takers = [part for part in self.body.parts if derived.overlap(part.reads)]
        judges = {part: part.reads for part in takers if part.role == "act" and self.body.may_check(part.calls)}
        self.keep(judges)
        self.define(judges, self.need.depth, among=derived)
        self.keep([part for part in takers if self._has_effect(part) and part not in self.seeds][:1], outlined=True)

    def keep_contents(self, cited: Part) -> None:
        """What a cited condition decides; what a round of a cited loop costs, and what can end it."""
        if isinstance(cited.node, n.Loop):
            inside = [part for part in self.body.parts if cited.holds(part.node.start)]
            self.keep(part for part in inside if overlap(part.sets, cited.reads))
            self.keep((part for part in inside if part.role == "exit" or self._has_effect(part)), outlined=True)
            # A view of another contract costs gas too. One is enough to show that.
            calling = [part for part in inside if part is not cited and part.call_nodes and part.role != "event"]
            if self.kept.keys().isdisjoint(calling):
                self.keep(calling[:1], outlined=True, calls=True)
        else:
            chain = [cited]
            for link in chain:
                inside = [part for branch in link.branches for part in branch.parts if part.role != "event"]
                self.keep(inside, outlined=True)
                chain += [part for part in inside if part.branch and isinstance(part.node, n.If)]

    def keep_uses(self, producer: Part) -> None:
        """The first statements that read the locals which it sets."""
        made = producer.sets - self.body.state_set_by(producer)
        if isinstance(producer.node, n.Loop) or not made:
            return
        uses = [part for part in self._after(producer) if overlap(part.reads, made)]
        for part in uses[: self.need.uses]:
            self.keep([part])
            self.keep((inner for branch in part.branches for inner in branch.parts if _acts(inner)), outlined=True)

    def keep_sequel(self, reads: Mapping[Part, set[Path]]) -> None:
        """What else is done with the same locals, such as booking the amount that was transferred."""
        for seed, paths in islice(reads.items(), MOST_PARTS):
            given = {path for path in paths if path[0] in self.body.locals}
            later = (part for part in self._after(seed) if overlap(part.reads, given) and not part.branches)
            self.keep([part for part in later if self._on_a_route(part)][:_MOST_SEQUELS])

    def keep_effects(self) -> None:
        for part in self.body.parts:
            if self._has_effect(part) and self._on_a_route(part) and not self._full:
                self.keep([part], outlined=True)
                self.keep_holders([part])
                self.define({part: part.reads}, 1, among=self._callers)

    def keep_holders(self, writes: Iterable[Part]) -> None:
        """Whose record is written, and whether it is only a copy, shows where its local is declared."""
        holders = {path[:1] for part in writes for path in part.sets if len(path) > 1 or self.body.state_set_by(part)}
        holders &= self.locals.paths
        self.keep(part for part in self.body.parts if holders and part.declares and part.sets & holders)

    def keep_ends(self) -> None:
        """A branch that leaves the function does not run what follows it."""
        exits = [part for part in self.body.parts if isinstance(part.node, n.Return) and part.parent]
        used = {(part.parent, part.branch) for part in self.kept}
        self.keep((part for part in exits if (part.parent, part.branch) in used), outlined=True)

    def _is_in_scope(self, part: Part, users: Iterable[Part]) -> bool:
        """A local of another block only has the same name. Before 0.5, blocks were not scopes."""
        scope = part if part.branches else part.parent
        if not (part.declares and scope) or self.body.function.file.version < (0, 5):
            return True
        return any(scope.holds(user.node.start) for user in users)

    def _after(self, first: Part) -> list[Part]:
        return [part for part in self.body.parts if part.node.start > first.node.start and part.role != "event"]

    def _has_effect(self, part: Part) -> bool:
        body = self.body
        return part.role == "act" or bool(body.state_set_by(part)) or body.may_act(part.calls) or body.calls_out(part)

    def _rejects_only_zero(self, part: Part) -> bool:
        """A test of parameters against the zero address stops no attacker."""
        given = {(each.name,) for each in self.body.function.node.parameters}
        return not self.need.zero and part.reads <= given and bool(_NOT_ZERO.fullmatch(part.code))

    def _derived(self, sources: set[Path], copies_only: bool = False) -> Values:
        """`sources`, and the locals that are computed from them."""
        found = Values(sources)
        for part in self.body.parts if sources else ():
            if part.sets and found.overlap(part.reads) and (not copies_only or len(part.reads) == 1):
                found.add(part.sets - self.body.state_set_by(part))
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
