"""A change takes a protection away. They are found by comparing two versions in changes/, so these have no check."""

from sentry.findings import REGRESSION, Severity, Tier
from sentry.rules.claims import DECLARED, Kind

_HIGH, _MEDIUM = Severity.HIGH, Severity.MEDIUM

# Where one edit has several consequences, the first of these at the highest severity names it.
DECLARED.extend(
    Kind(f"{REGRESSION}/{name}", title, severity, Tier.ALERT, fix=fix)
    for name, title, severity, fix in (
        ("access_opened", "A restricted function is now open to anyone", _HIGH, "restore the check on the caller"),
        ("new_open_entry", "A new function is a way round the old checks", _HIGH, "restrict it, or keep it internal"),
        ("always_reverts", "A function can no longer succeed", _MEDIUM, "restore a path that can finish"),
        ("runs_again", "The set-up can now be run again", _HIGH, "restore the limit of one run"),
        ("signature_lost", "A signature, nonce or deadline is no longer checked", _HIGH, "restore the check"),
        ("lock_lost", "A function lost its lock against re-entry", _HIGH, "restore the lock"),
        ("access_widened", "A function is open to more, or other, callers", _MEDIUM, "restore the check on the caller"),
        ("condition_reversed", "A condition is turned round", _MEDIUM, "turn the comparison back"),
        ("pause_lost", "A function no longer stops for a pause", _MEDIUM, "restore the check"),
        ("result_unchecked", "A call's result is no longer checked", _MEDIUM, "revert when the call fails"),
        ("step_lost", "A function lost a step of its bookkeeping", _MEDIUM, "restore the step, in its old place"),
        ("condition_lost", "A function lost a condition", _MEDIUM, "restore the check"),
        ("write_after_call", "A write has moved past an external call", _MEDIUM, "write before the call"),
        ("rounding_reversed", "A division rounds the other way", _MEDIUM, "round as before, in the protocol's favour"),
        (
            "wrong_value",
            "A changed value goes against the code around it",
            _MEDIUM,
            "restore the value, or change the rest too",
        ),
        ("refactor_differs", "A refactor changes behaviour", _HIGH, "restore the behaviour, or drop the claim"),
        ("refactor_unknown", "A refactor could not be proved", _MEDIUM, "test it, or make it in smaller steps"),
        ("habit_skipped", "A new function skips what all its siblings do", _MEDIUM, "do as the other writers do"),
    )
)
