"""What all the functions that write some state have in common."""

from collections.abc import Iterator, Sequence
from enum import StrEnum

from sentry.facts import habits as shared
from sentry.facts.summary.model import CALLVALUE, Action, Effect, Purpose, Site, Summary, overlap
from sentry.support.records import Record


class Practice(StrEnum):
    GUARD = "guard"
    LOCK = "lock"
    PAUSE = "pause"
    STEP = "step"


class Habit(Record):
    practice: Practice
    about: str  # the storage that is tested or updated, if any
    text: str
    site: Site  # of one writer that keeps it

    def is_kept_by(self, summary: Summary, write: Effect) -> bool:
        if self.practice is Practice.GUARD:
            return bool(write.who)
        if self.practice is Practice.LOCK:
            return bool(summary.locks)
        if self.practice is Practice.PAUSE:
            return any(self.about in condition.subjects for condition in summary.conditions)
        return any(overlap(self.about, path) for path in summary.written)


def writers_of(write: Effect, summaries: Sequence[Summary]) -> list[Summary]:
    """The set-up is free to do things its own way."""
    return [summary for summary in summaries if summary.has(write) and not summary.runs_once]


def habits(write: Effect, writers: Sequence[Summary]) -> list[Habit]:
    candidates = list(dict.fromkeys(_practices(writers[0], next(writers[0].like(write))))) if writers else []

    def kept(writer: Summary) -> Iterator[Habit]:
        for habit in candidates:
            is_kept = all(habit.is_kept_by(writer, each) for each in writer.like(write))
            if is_kept and (habit.practice is not Practice.STEP or _belongs(habit, writer, write)):
                yield habit

    return [each.practice for each in shared.habits(writers, kept)]


def _belongs(habit: Habit, writer: Summary, like: Effect) -> bool:
    """The step is one piece of code that runs first, as an accrual does, or it moves by the same amount."""
    for write in writer.like(like):
        amounts = {
            subject
            for operand in write.operands
            for subject in operand.subjects
            if subject[0] == "$" or subject == CALLVALUE
        }
        for step in (each for each in writer.changes if overlap(habit.about, each.target)):
            runs_first = (
                step.site[-1] == habit.site[-1]
                and step.precedes(write)
                and step.site[-1].routine != write.site[-1].routine
            )
            if runs_first or any(amounts & operand.subjects for operand in step.operands):
                return True
    return False


def _practices(summary: Summary, write: Effect) -> Iterator[Habit]:
    for guard in sorted(write.who, key=lambda guard: guard.text):
        if not guard.is_doubtful:
            yield Habit(Practice.GUARD, "", "checks its caller", guard.site)
    for lock in summary.conditions_for(Purpose.LOCK)[:1]:
        yield Habit(Practice.LOCK, "", "holds a lock", lock.site)
    for pause in summary.conditions_for(Purpose.PAUSE):
        for subject in sorted(pause.subjects)[:1]:
            yield Habit(Practice.PAUSE, subject, f"requires {pause.text}", pause.site)
    for step in {each.target: each for each in summary.changes if each.action is Action.WRITE}.values():
        if not step.is_like(write):
            yield Habit(Practice.STEP, step.target, f"updates {step.text}", step.site)
