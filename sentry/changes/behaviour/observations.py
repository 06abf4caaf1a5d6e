"""What an example shows: each way in which the two versions behave differently on its input."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from sentry.changes.behaviour.examples import Example, Examples
from sentry.changes.behaviour.executor.outcome import Check, Effect, Event, Guard, Message, Shown, Write
from sentry.changes.behaviour.executor.state import State
from sentry.changes.behaviour.executor.types import ADDRESS, BYTES, UINT
from sentry.changes.behaviour.executor.values import Ref, Word
from sentry.changes.behaviour.legend import Legend
from sentry.changes.behaviour.terms.logic import all_of
from sentry.changes.behaviour.terms.term import Term
from sentry.solidity.syntax import nodes

_LONGEST_CODE = 120
_MOST_ARGUMENTS = 3


class Observation(NamedTuple):
    kind: str  # accepts, refuses, call, event, write, order or result
    says: str
    terms: tuple[Term, ...]  # that differ, or that decide
    old: Effect | Check | None = None
    new: Effect | Check | None = None
    beside: Message | None = None  # the call that a write has changed places with, in the new version


class Observer:
    def __init__(self, examples: Examples, example: Example) -> None:
        self.examples, self.sample, self.goal = examples, example.sample, example.goal
        self.old, self.new = examples.old, examples.new
        self.before, self.after = ([each for each in o.effects if self.runs(each.guard)] for o in (self.old, self.new))
        shown = [word.term for _, word in (*self.new.parameters, *self.old.parameters) if not word.term.is_text]
        acts = (each.value if isinstance(each, Write) else each.identity for each in (*self.before, *self.after))
        self.legend = Legend(self.sample, [*shown, *example.goal.conditions, *acts, self.old.result, self.new.result])

    def runs(self, guard: Guard) -> bool:
        return all(map(self.sample.value, guard))

    def observations(self) -> list[Observation]:
        if check := self.goal.check:
            return [self._revert(check)]
        found = [*self._acts(), *self._writes(), *self._results()]
        return sorted(found or self._midway(), key=lambda each: each.kind == "event")

    def _revert(self, check: Check) -> Observation:
        why = f"on {check.cause}" if check.cause.startswith(("a ", "an ")) else f"because {check.cause}"
        where = why if check.cause else f"at `{clipped(refusal(check))}`"
        terms = (check.condition, *check.guard[-1:])
        if self.goal.is_old_check:
            return Observation("accepts", f"reverted {where}, and now succeeds", terms, old=check)
        return Observation("refuses", f"succeeded, and now reverts {where}", terms, new=check)

    def _acts(self) -> Iterator[Observation]:
        ours, theirs = ([each for each in side if not isinstance(each, Write)] for side in (self.before, self.after))
        was, now = ([self.sample.value(each.identity) for each in side] for side in (ours, theirs))
        gone: list[Message | Event] = []
        come: list[Message | Event] = []
        for tag, start, end, first, last in SequenceMatcher(None, was, now, autojunk=False).get_opcodes():
            if tag != "equal":
                gone += ours[start:end]
                come += theirs[first:last]
        for old in gone:
            kind = "call" if isinstance(old, Message) else "event"
            same = [each for each in come if self.sample.value(each.identity) == self.sample.value(old.identity)]
            alike = [each for each in come if type(each) is type(old) and each.name == old.name]
            if (new := next(iter(same or alike), None)) is None:
                yield Observation(kind, f"no longer {self._act(old)}", (all_of(old.guard), old.identity), old)
                continue
            come = [each for each in come if each is not new]
            if same:
                yield Observation(
                    "order", f"{self._act(old)} at another point among its calls and events", (), old, new
                )
            else:
                yield self._other_arguments(kind, old, new)
        for new in come:
            kind = "call" if isinstance(new, Message) else "event"
            yield Observation(kind, f"now {self._act(new)}", (all_of(new.guard), new.identity), None, new)

    def _act(self, act: Message | Event, *, is_brief: bool = False) -> str:
        if isinstance(act, Message) and act.target and act.paid and not act.arguments and self.sample.value(act.paid):
            paid = "" if is_brief else f" {self.legend.word(Word(UINT, act.paid))} wei"
            if act.name in ("call", "transfer", "send"):
                return f"pays {self.legend.account(act.target)}{paid}"
        values = [self.legend.word(word) for _, word in act.arguments[: _MOST_ARGUMENTS + 1]]
        shown = "" if is_brief else ", ".join(values[:_MOST_ARGUMENTS] + ["..."] * (len(values) > _MOST_ARGUMENTS))
        if isinstance(act, Event):
            return f"emits {act.name}({shown})"
        if act.is_unread or act.target is None:
            return f"runs {act.name.removesuffix('()')}({shown})"
        return f"calls {clipped(act.callee)}.{act.name}({shown})"

    def _other_arguments(self, kind: str, old: Message | Event, new: Message | Event) -> Observation:
        def parts(act: Message | Event) -> Shown:
            if isinstance(act, Event):
                return act.arguments
            target = (("the target", Word(ADDRESS, act.target)),) if act.target else ()
            return (*target, *((("the payment", Word(UINT, act.paid)),) if act.paid else ()), *act.arguments)

        changes, terms = self._compared(parts(old), parts(new))
        says = f"with {changes}" if changes else "with other data, or another limit of gas"
        return Observation(
            kind, f"{self._act(old, is_brief=True)} {says}", terms or (old.identity, new.identity), old, new
        )

    def _compared(self, ours: Shown, theirs: Shown) -> tuple[str, tuple[Term, ...]]:
        value, word = self.sample.value, self.legend.word
        pairs = [
            (n, was, now)
            for (n, was), (_, now) in zip(ours, theirs, strict=False)
            if value(was.term) != value(now.term)
        ]
        if len(ours) != len(theirs):
            return "", ()
        changes = (f"{name} {word(was)}, now {word(now)}" for name, was, now in pairs[:_MOST_ARGUMENTS])
        return "; ".join(changes), tuple(each.term for _, was, now in pairs for each in (was, now))

    def _stored(self, old: State, new: State) -> Iterator[tuple[Ref, Word, Word, Write | None, Write | None]]:
        seen = set()
        for ours, theirs in self.examples.places:
            was, now = (Word(p.path.type, state.term(p.path, p.keys)) for state, p in ((old, ours), (new, theirs)))
            entry = self.entry(ours)
            if entry not in seen and self.sample.value(was.term) != self.sample.value(now.term):
                seen.add(entry)
                writes = (
                    [w for w in side if isinstance(w, Write) and self.entry(w.place) == entry]
                    for side in (self.before, self.after)
                )
                before, after = (each[-1] if each else None for each in writes)
                yield theirs, was, now, before, after

    def entry(self, place: Ref) -> tuple[object, ...]:
        return (place.path.name, *map(self.sample.value, place.keys))

    def _writes(self) -> Iterator[Observation]:
        assert self.old.final and self.new.final
        for place, was, now, old, new in self._stored(self.old.final, self.new.final):
            name, before, after = self.legend.place(place), self.legend.word(was), self.legend.word(now)
            if old and not new:
                says = f"no longer writes {name}: it became {before}, and now stays {after}"
            elif new and not old:
                says = f"now writes {name}: it stayed {before}, and now becomes {after}"
            else:
                says = f"sets {name} to {before}, now {after}"
            yield Observation("write", says, (was.term, now.term, *place.keys), old, new)

    def _results(self) -> Iterator[Observation]:
        ours, theirs = self.old.result, self.new.result
        if self.sample.value(ours) != self.sample.value(theirs):
            changes, terms = self._compared(self.old.results, self.new.results)
            whole = f"{self.legend.word(Word(BYTES, ours))}, now {self.legend.word(Word(BYTES, theirs))}"
            yield Observation(
                "result", f"returns {changes.removeprefix('the result ') or whole}", terms or (ours, theirs)
            )

    def _midway(self) -> Iterator[Observation]:
        ours, theirs = ([each for each in side if isinstance(each, Message)] for side in (self.before, self.after))
        for was_call, call in zip(ours, theirs, strict=False):
            for place, was, now, old, new in () if call.is_unread else self._stored(was_call.before, call.before):
                name, deed = self.legend.place(place), self._act(call, is_brief=True)
                if (
                    old
                    and new
                    and _position(self.before, old) < _position(self.before, was_call)
                    and _position(self.after, new) > _position(self.after, call)
                ):
                    says = f"wrote {name} before it {deed}, and now only afterwards"
                    yield Observation("order", says, (was.term, now.term), old, new, call)
                else:
                    says = f"{deed} while {name} is {self.legend.word(was)}, now {self.legend.word(now)}"
                    yield Observation("order", says, (was.term, now.term), old, new)


def _position(effects: list[Effect], effect: Effect) -> int:
    return next(at for at, each in enumerate(effects) if each is effect)


def clipped(code: str) -> str:
    return code if len(code) <= _LONGEST_CODE else f"{code[: _LONGEST_CODE - 3]}..."


def refusal(check: Check) -> str:
    """The statement that reverts, with its `if` where it has one."""
    code = check.site.code.rstrip(";")
    return f"if ({check.test.code}) {code}" if check.test and isinstance(check.site.node, nodes.Revert) else code
