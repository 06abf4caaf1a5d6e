"""An entry point acts on an account, or pays one, without the say of whoever used to have it."""

from collections.abc import Iterator

from sentry.changes.regressions.entries import Version
from sentry.changes.regressions.losses import Loss, deed, weightiest
from sentry.changes.regressions.matching import EntryChange
from sentry.facts.guards import Access, access, partly_guarded
from sentry.facts.origins import named_by_caller, payments_in
from sentry.facts.summary.forms import SENDER, Form
from sentry.facts.summary.model import CALLER, SIGNER, Action, Comparison, Effect, Expression, Site, Summary
from sentry.findings import Severity
from sentry.flow.trace.trace import Trace, bits
from sentry.flow.trace.values import SIGNED, Value


def consent_losses(change: EntryChange, base: Version, head: Version) -> Iterator[Loss]:
    yield from _grants_ignored(change, base)
    yield from _entries_opened(change)
    yield from _debits_opened(change, base.trace(change.before), head.trace(change.after))
    yield from _debits_dropped(change, base.trace(change.before), head.trace(change.after))
    yield from _payouts_redirected(change)


def _is_grant(entry: Form) -> bool:
    """What an account has granted to the caller, as in `allowance[owner][msg.sender]`."""
    return entry.op == "load" and len(entry.parts) > 1 and entry.parts[-1] is SENDER


def spends_unneeded_grant(step: Effect, change: EntryChange, head: Version) -> bool:
    """Whether it is safe to do without the grant is judged here, and not as a lost step."""
    if not _is_grant(step.entry):
        return False
    is_needed = any(grant.form == step.entry for grant in _grants_needed(change.after))
    return not is_needed and _is_granted_by_its_account(step.target, head)


def _grants_ignored(change: EntryChange, base: Version) -> Iterator[Loss]:
    for grant, site in _grants_needed(change.before).items():
        path, account = grant.form.name, grant.form.parts[-2]
        effects = [each for each in change.after.changes if _acts_on(each, account) and each.target != path]
        if (
            any(each.may_be_open for each in effects)
            and _can_be_avoided(change, grant, account)
            and not _is_asked_otherwise(change, grant)
            and _is_granted_by_its_account(path, base)
        ):
            effect = weightiest(effects)
            says = f"needed {grant.text} to act for another account, and now anyone can {deed(effect)} without it"
            yield Loss("access_opened", says, site, effect)


def _grants_needed(summary: Summary) -> dict[Expression, Site]:
    """By a check, or by a subtraction that reverts."""
    tests = [(test, each.site) for each in summary.conditions for test in each.clause | each.unless]
    tests += [(test, e.site) for test in summary.implied for e in summary.changes if e.entry == test.right.form]
    return {side: site for test, site in reversed(tests) for side in test[1:] if _is_grant(side.form)}


def _acts_on(effect: Effect, account: Form) -> bool:
    named = effect.keys if effect.action is Action.WRITE else effect.operands[1:2] * (effect.target == "transferFrom")
    return any(each.form == account for each in named)


def _can_be_avoided(change: EntryChange, grant: Expression, account: Form) -> bool:
    def ways_round(summary: Summary) -> list[set[Comparison]]:
        clauses = (each.clause | each.unless for each in summary.conditions)
        return [{t for t in clause if grant not in t} for clause in clauses if any(grant in t for t in clause)]

    def is_harmless(test: Comparison) -> bool:
        is_own = {test.left.form, test.right.form} == {account, SENDER}
        return not test.is_up_to_caller or (test.relation == "==" and (is_own or test.right.number == 0))

    if not (now := ways_round(change.after)):
        return not any(grant == test.right for test in change.after.implied)
    known = set[Comparison]().union(*ways_round(change.before))
    return not any(all(map(is_harmless, tests - known)) for tests in now)


def _is_asked_otherwise(change: EntryChange, grant: Expression) -> bool:
    """Something new looks at the caller or at a signature, and is not the same grant read the wrong way round."""
    stored = {subject for subject in grant.subjects if subject.startswith("storage:")}
    tests = [test for each in change.conditions.added for test in each.clause]
    fresh = [test for test in (*tests, *change.after.implied - change.before.implied) if not stored <= test.subjects]
    old = {test for each in change.before.conditions for test in each.clause | each.unless}
    return any(test.subjects & {CALLER, SIGNER} for test in fresh if test not in old) or any(
        CALLER in each.subjects for each in change.effects.added if each.action in (Action.CALL, Action.UNREAD)
    )


def _is_granted_by_its_account(path: str, version: Version) -> bool:
    """Unlike a table by pool and user, whose second key is also the caller."""
    writes = (write for each in version.summaries for write in each.changes if write.target == path)
    return any(len(w.keys) == 2 and w.keys[0].form is SENDER and w.keys[1].is_from_arguments for w in writes)


def _entries_opened(change: EntryChange) -> Iterator[Loss]:
    """Callers set their own entry, and now they pick whose it is."""
    after = change.after
    for old, new in change.effects.pairs if not after.is_paid else ():
        if not (new.action is Action.WRITE and new.is_open and old.keys and new.keys):
            continue
        account = new.keys[0]
        if old.keys[0].form is not SENDER or not account.is_argument:
            continue
        tests = [*after.implied, *(test for each in after.conditions for test in each.clause | each.unless)]
        is_vetted = any(account.form.name in test.subjects and test.subjects & {CALLER, SIGNER} for test in tests)
        is_served = any(account in each.operands for each in after.changes if each.is_external)
        chosen = {subject for part in (*new.keys, *new.operands) for subject in part.subjects if subject[0] == "$"}
        if not (is_vetted or is_served) and chosen - {account.form.name}:
            says = f"changed only the caller's own {old.text}, and now anyone can change that of any `{account.text}`"
            yield Loss("access_opened", says, old.site, new)


def _debits_opened(change: EntryChange, before: Trace, after: Trace) -> Iterator[Loss]:
    """The caller paid from their own entry, and now does so only unless they name another's."""
    own = {write.place.name for write in before.writes if write.taken and write.place.is_callers}
    own -= {write.place.name for write in before.writes if write.taken and any(map(named_by_caller, write.place.keys))}
    for write in (each for each in after.writes if each.taken and each.place.name in own):
        payer = next((key for key in write.place.keys if key.op == "select" and named_by_caller(key)), None)
        is_open = access(after, write) is Access.ANYONE and not partly_guarded(after, write)
        if payer and is_open and not _asks_for_leave(after, payer):
            effect = next(each for each in change.after.changes if each.bit == write.bit)
            says = f"took only from the caller's own {write.place.name}, and now anyone can take from another's"
            yield Loss("access_opened", says, (), effect, added=effect.site)


def _debits_dropped(change: EntryChange, before: Trace, after: Trace) -> Iterator[Loss]:
    """A payout was taken from the caller's entry, and what has come in its place is no record of any account."""
    payout = next((each for each in change.after.changes if each.action is Action.PAY and each.is_open), None)
    added = [each for each in change.effects.added if each.changes_state]
    if (
        not (payout and added)
        or payments_in(after)
        or any(each.keys or each.action is not Action.WRITE for each in added)
    ):
        return
    debits = bits(
        write for write in before.writes if write.place.is_callers and (write.taken or write.value.number == 0)
    )
    for debit in [each for each in change.effects.gone if each.bit & debits][:1]:
        says = f"took what it pays from the caller's {debit.text}, and no longer does"
        yield Loss("step_lost", says, debit.site, payout, Severity.HIGH)


def _asks_for_leave(trace: Trace, payer: Value) -> bool:
    """Something is looked up under both the account and the caller, the two are compared, or a signature is checked."""
    named = {each.key for each in (payer, *payer.choices()) if each.op != "sender"}
    uses = [
        *(read.place.keys for read in trace.reads),
        *(call.arguments for call in trace.calls if call.message.is_view),
    ]
    uses += [part.args for check in trace.requirements for part in check.condition.parts() if part.op == "=="]
    tied = (values for values in uses if any(each.op == "sender" for each in values))
    return any(each.key in named for values in tied for each in values) or bool(trace.tested & SIGNED)


def _payouts_redirected(change: EntryChange) -> Iterator[Loss]:
    """Anyone could trigger a payment to a set account, and now picks who gets it."""
    for old, new in change.effects.pairs:
        is_open = old.is_open and new.is_open
        if old.action is new.action is Action.PAY and is_open and old.operands[-1:] == new.operands[-1:]:
            was, now = old.recipient, new.recipient
            is_set = CALLER not in was.subjects and any(each.startswith(("storage:", "call:")) for each in was.subjects)
            is_picked = now.form is SENDER or now.is_argument
            is_vetted = any(now.subjects & each.subjects for each in change.conditions.added)
            is_still_paid = any(each.recipient == was for each in change.after.changes if each.action is Action.PAY)
            if is_set and is_picked and not (is_vetted or is_still_paid or _are_equal(change.after, was, now)):
                says = f"paid only {was.text}, and now anyone can have it pay {now.text}"
                yield Loss("access_opened", says, old.site, new)


def _are_equal(summary: Summary, one: Expression, other: Expression) -> bool:
    return any(test.relation == "==" and one in test and other in test for c in summary.conditions for test in c.clause)
