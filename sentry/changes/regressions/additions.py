"""A new entry point is a way round what the old ones demand."""

from collections.abc import Iterator

from sentry.changes.regressions.entries import ContractChange
from sentry.changes.regressions.losses import Loss, deed, weightiest
from sentry.changes.regressions.reserved import reserved_writes
from sentry.changes.regressions.siblings import unlike_siblings
from sentry.facts.summary.forms import SENDER, THIS
from sentry.facts.summary.habits import Practice, habits, writers_of
from sentry.facts.summary.model import CALLER, TIME, Action, Condition, Effect, Purpose, Summary
from sentry.findings import Severity
from sentry.solidity.program.symbols import Function

_NO_BARRIER = (Purpose.LOCK, Purpose.RESULT)


def addition_losses(new: Summary, contract: ContractChange) -> Iterator[Loss]:
    if not new.changes or new.always_reverts or new.runs_once or _moves_on_a_stage(new):
        return
    if internal_self(new, contract) and _open_effects(new):
        yield from filter(None, [_made_public(new, contract)])
    elif loss := _way_round(new, contract) or _speaks_as_contract(new, contract):
        yield loss
    elif losses := list(reserved_writes(None, new, contract)):
        yield from losses
    else:
        yield from _skipped_habits(new, contract)


def _moves_on_a_stage(new: Summary) -> bool:
    """It needs a version or a stage to be one number, and sets another, so it does its work once."""
    for write in new.changes:
        stage = write.operands[0].number if write.action is Action.WRITE and not write.keys else None
        for test in (test for each in new.conditions if len(each.clause) == 1 for test in each.clause):
            if stage is not None and test.relation == "==" and test.subjects == {f"storage:{write.target}"}:
                return True
    return False


def _open_effects(new: Summary) -> list[Effect]:
    return [effect for effect in new.changes if effect.may_be_open]


def _barriers(summary: Summary) -> list[Condition]:
    return [condition for condition in summary.conditions if condition.purpose not in _NO_BARRIER]


def internal_self(new: Summary, contract: ContractChange) -> Function | None:
    """What a newly public function was in the base."""
    spelled, earlier = contract.versions.spelled, contract.before.contract
    internal = (f for base in (earlier.order if earlier else ()) for f in base.functions if not f.is_entry)
    signature = spelled(new.identity.routine.signature)
    return next((f for f in internal if f.has_body and spelled(f.signature) == signature), None)


def _made_public(new: Summary, contract: ContractChange) -> Loss | None:
    """An internal function was reached with checks, arguments or payments that its callers saw to."""
    spelled, effects = contract.versions.spelled, _open_effects(new)
    signature = spelled(new.identity.routine.signature)
    callers = [
        old for old in contract.before.summaries if any(spelled(r.signature) == signature for r in old.identity.runs)
    ]
    if any(_offered_the_same(old, new, effects) for old in callers):
        return None
    names = sorted({f"{old.identity.routine.name}()" for old in callers})
    through = (
        f"could be reached only through {', '.join(names[:3])}{' and others' * (len(names) > 3)}"
        if names
        else "was internal"
    )
    effect = weightiest(effects)
    return Loss("new_open_entry", f"{through}, and now anyone can {deed(effect)} directly", (), effect)


def _is_about_caller(condition: Condition) -> bool:
    """Whatever the arguments: unlike a sufficient balance, nobody can meet it by asking for nothing."""
    return CALLER in condition.subjects and not any(subject[0] == "$" for subject in condition.subjects)


def _offered_the_same(old: Summary, new: Summary, effects: list[Effect]) -> bool:
    """Anyone could already have these effects, on their own terms."""
    if not all(any(twin.is_open for twin in old.like(effect)) for effect in effects) or old.runs_once:
        return False
    if any(map(_is_about_caller, _barriers(old))) and not any(map(_is_about_caller, _barriers(new))):
        return False
    if (
        not any(operand.is_from_arguments for effect in effects for operand in (*effect.keys, *effect.operands))
        and len(new.identity.parameters) == 0
    ):
        return True  # upkeep, which any open function that calls it triggers
    same = [(e.target, e.keys, e.operands) for e in old.changes] == [
        (e.target, e.keys, e.operands) for e in new.changes
    ]
    return (same and len(_barriers(old)) <= len(_barriers(new))) or _is_upkeep(effects)


def _is_upkeep(effects: list[Effect]) -> bool:
    """The caller picks whose entry is brought up to date, and none of the amounts."""
    return all(
        effect.action is Action.WRITE and all(_is_worked_out(effect, operand.subjects) for operand in effect.operands)
        for effect in effects
    )


def _is_worked_out(effect: Effect, subjects: frozenset[str]) -> bool:
    keys = frozenset().union(*(key.subjects for key in effect.keys))
    return any(subject == TIME or subject.startswith("call:") for subject in subjects) and not any(
        subject[0] == "$" for subject in subjects - keys
    )


def _way_round(new: Summary, contract: ContractChange) -> Loss | None:
    for effect in sorted(_open_effects(new), key=lambda each: each is not weightiest(new.changes)):
        ways = [
            (old, twin) for old in contract.before.summaries for twin in old.like(effect) if _is_same_deed(twin, effect)
        ]
        ways = [(old, twin) for old, twin in ways if not old.runs_once]
        if not ways or effect.who or new.is_paid:
            continue
        guards = [next((guard for guard in twin.who if guard.is_privileged), None) for _, twin in ways]
        name = ways[0][0].identity.routine.name
        if all(guards) and guards[0] and (_is_steered(effect) or not _barriers(new)):
            says = f"is new, and lets anyone {deed(effect)}, which {name}() allows only to {guards[0].text}"
            return Loss("new_open_entry", says, (), effect, witness=_in_head(contract, ways[0][0], effect))
        if _is_steered(effect) and not _barriers(new) and all(_barriers(old) or old.is_paid for old, _ in ways):
            says = f"is new, and lets anyone {deed(effect)} with none of the checks or payments that {name}() demands"
            severity = Severity.MEDIUM if _is_upkeep(_open_effects(new)) else None
            return Loss("new_open_entry", says, (), effect, severity, witness=_in_head(contract, ways[0][0], effect))
    return None


def _speaks_as_contract(new: Summary, contract: ContractChange) -> Loss | None:
    """It calls its own contract with the caller's data, and so passes each check that the caller is the contract."""
    for effect in _open_effects(new):
        if effect.target == "call" and effect.keys[0].form is THIS and effect.operands[-1].is_from_arguments:
            for other in contract.after.summaries:
                if any(each.text == "this" for guard in other.who for each in guard.principals):
                    name = other.identity.routine.name
                    says = f"is new, and lets anyone call {name}() in the contract's own name"
                    return Loss("new_open_entry", says, (), effect)
    return None


def _is_same_deed(old: Effect, new: Effect) -> bool:
    """A call counts as the same if it goes to the same account, or to one that the caller names in both."""
    if not new.is_external:  # granting is another deed than renouncing
        return not (new.action is Action.WRITE and old.operands[0].number == 0 and new.operands[0].number)
    return old.keys == new.keys or all(each.keys[0].is_from_arguments for each in (old, new))


def _is_steered(effect: Effect) -> bool:
    """The caller chooses what is written or sent, and not for their own account alone."""
    own = effect.action is Action.WRITE and any(key.form is SENDER for key in effect.keys)
    chosen = any(operand.is_from_arguments for operand in effect.operands)
    return chosen and not own


def _in_head(contract: ContractChange, old: Summary, effect: Effect) -> tuple:  # type: ignore[type-arg]
    twins = (each for each in contract.after.summaries if each.identity.routine.name == old.identity.routine.name)
    return next((twin.site for each in twins for twin in each.like(effect)), ())


def _skipped_habits(new: Summary, contract: ContractChange) -> Iterator[Loss]:
    others = [each for each in contract.after.summaries if each.identity.routine != new.identity.routine]
    for write in new.changes:
        writers = writers_of(write, others) if write.action is Action.WRITE else []
        is_admin = any(guard.is_privileged for guard in write.who)
        for habit in habits(write, writers):
            # The privileged are often meant to act during a pause, and call no stranger.
            excused = (habit.practice is Practice.PAUSE and is_admin) or (
                habit.practice is Practice.LOCK and is_admin and not new.hands_over
            )
            excused |= habit.practice is Practice.GUARD and any(map(_is_about_caller, _barriers(new)))
            if not excused and not habit.is_kept_by(new, write):
                others_do = f"what each of its {len(writers)} other writers does: it {habit.text}"
                says = f"is new, and changes {write.text} without {others_do}"
                yield Loss("habit_skipped", says, (), write, witness=habit.site)
                return
    yield from unlike_siblings(new, others)
