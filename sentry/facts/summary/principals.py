"""Who a guard lets in."""

from collections.abc import Iterator

from sentry.facts.guards import Access
from sentry.facts.summary.forms import ORIGIN, SENDER
from sentry.facts.summary.model import CALLER, CALLVALUE, SIGNER, Clause, Comparison, Expression, Principal, Standing
from sentry.support.lazy import pattern

_CALLERS = (SENDER, ORIGIN)
_ROLE = pattern(r"[\w$.]+\[([A-Z_][A-Z\d_]*)(?: \(0\))?\][\w$.]*\[msg\.sender\]")  # a table by constant and caller


def guard_clauses(clauses: list[Clause]) -> Iterator[Clause]:
    """Of a guard's clauses, those that are about the caller. The others are ordinary conditions."""
    about = [clause for clause in clauses if all(map(_restricts, clause))]
    partly = [clause for clause in clauses if any(test.subjects & {CALLER, SIGNER} for test in clause)]
    yield from about or [clause for clause in partly or clauses if not (partly and any(map(_can_be_bought, clause)))]


def _can_be_bought(test: Comparison) -> bool:
    """Anyone passes it with the right payment."""
    return CALLVALUE in test.subjects and not test.subjects & {CALLER, SIGNER}


def _restricts(test: Comparison) -> bool:
    excludes = test.relation == "!=" and test.right.number is None
    return bool(test.subjects & {CALLER, SIGNER}) and not excludes


def principal(test: Comparison, level: Access) -> Principal:
    if SIGNER in test.subjects or level is Access.SIGNED:
        return Principal(Standing.SIGNER, test, "a signer" if SIGNER in test.subjects else "the holder of a proof")
    named = _compared_with_caller(test)
    subject = named or test.left
    if level is Access.UNSURE:
        return Principal(Standing.UNKNOWN, test, f"whoever passes {subject.text}")
    if level is Access.HOLDER and subject.is_from_arguments:
        return Principal(Standing.HOLDER, test, subject.text)
    standing = Standing.HOLDER if level is Access.HOLDER else Standing.ACCOUNT if named else Standing.ROLE
    if standing is Standing.ROLE and test.is_order:  # a threshold, such as a stake, names nobody
        return Principal(standing, test, f"anyone with {test.text}")
    role = _ROLE.fullmatch(subject.text) if standing is Standing.ROLE else None
    return Principal(standing, test, f"the role {role[1]}" if role else subject.text)


def _compared_with_caller(test: Comparison) -> Expression | None:
    for one, other in ((test.left, test.right), (test.right, test.left)):
        is_caller = one.form in _CALLERS or (CALLER in one.subjects and CALLER not in other.subjects)
        if test.relation == "==" and is_caller and (other.number is None or (other.number and one.form in _CALLERS)):
            return other
    return None
