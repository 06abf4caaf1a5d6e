"""Tests and patches that need no model, by kind of finding."""

from collections.abc import Callable, Iterator

from sentry.proof.bench import Bench
from sentry.proof.case import Case
from sentry.proof.generators import access, calls, inflation, reentrancy, regressions
from sentry.proof.generators.script import Attempt

# A generator yields its likeliest attempt first, and raises `UnprovenError` to say what it lacks.
GENERATORS: dict[str, Callable[[Case, Bench], Iterator[Attempt]]] = {
    "reentrancy/state_after_call": reentrancy.reenter,
    "reentrancy/cross_function": reentrancy.reenter,
    "reentrancy/token_hook": reentrancy.reenter,
    "access_control/missing_check": access.open_function,
    "access_control/wrong_check": access.open_function,
    "access_control/unprotected_initializer": access.initializer,
    "front_running/open_initializer": access.initializer,
    "access_control/arbitrary_from": calls.arbitrary_from,
    "tx_origin/authorization": access.origin,
    "selfdestruct/unprotected": access.destruction,
    "delegatecall/untrusted_target": calls.delegation,
    "unchecked_external_call/low_level_call": calls.unchecked,
    "unchecked_external_call/erc20_return": calls.unchecked,
    "arithmetic_rounding/share_inflation": inflation.first_deposit,
    "regression/access_opened": regressions.opened,
    "regression/new_open_entry": regressions.newly_open,
    "regression/runs_again": regressions.run_again,
    "regression/pause_lost": regressions.unpaused,
    "regression/condition_lost": regressions.unbounded,
    "regression/condition_reversed": regressions.unbounded,
    "regression/signature_lost": regressions.differs("accepts"),
    "regression/always_reverts": regressions.differs("refuses"),
    "regression/step_lost": regressions.differs("write", "call", "result"),
    "regression/rounding_reversed": regressions.differs("write", "call", "result"),
    "regression/refactor_differs": regressions.differs("accepts", "refuses", "write", "call", "result"),
    "regression/lock_lost": regressions.restoring(reentrancy.reenter),
    "regression/write_after_call": regressions.restoring(reentrancy.reenter),
}
