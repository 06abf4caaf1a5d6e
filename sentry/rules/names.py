"""The names by which users pick rules: a class, or `class/kind`."""

from collections.abc import Sequence

from sentry.findings import POLICY
from sentry.rules.catalogue import KINDS
from sentry.support.errors import UsageError, nearest
from sentry.support.lazy import pattern

POLICY_NAME = pattern(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")
# Kinds of earlier releases, which stored settings and ignore comments can still name.
RETIRED = frozenset(
    (
        "arithmetic_rounding/mixed_scales",
        "arithmetic_rounding/mixed_units",
        "consistency/cannot_receive",
        "consistency/copy_paste",
        "consistency/double_count",
        "consistency/excluded_caller",
        "consistency/hidden_interface",
        "consistency/ignored_cap",
        "consistency/lax_twin",
        "consistency/missing_function",
        "consistency/never_read",
        "consistency/only_grows",
        "consistency/partial_delete",
        "consistency/stale_accrual",
        "consistency/stale_approval",
        "consistency/standard_signature",
        "consistency/swap_and_pop",
        "consistency/vault_limit",
        "denial_of_service/dust_griefing",
        "flashloan_manipulation/instant_weight",
        "insecure_randomness/retryable",
        "oracle_integrity/assumed_peg",
        "oracle_integrity/short_twap",
        "signature_replay/cached_chain_id",
        "uninitialized_storage/missing_gap",
    )
)


def covers(name: str, rule: str) -> bool:
    return name == rule or name == rule.partition("/")[0]


def check_name(name: str, policies: Sequence[str] | None = None) -> None:
    """Where the ids of the team's rules are not known, any will do."""
    known = {POLICY, *KINDS, *(policies or ()), *(rule.partition("/")[0] for rule in KINDS)}
    if policies is None and name.startswith(f"{POLICY}/") and POLICY_NAME.fullmatch(name.partition("/")[2]):
        return
    if name not in known and name not in RETIRED:
        guess = next((rule for rule in KINDS if rule.endswith(f"/{name}")), None) or nearest(name, sorted(known))
        raise UsageError(f"unknown class or kind '{name}'; did you mean '{guess}'? `sol-sentry classes` lists them")


def chosen_rules(classes: Sequence[str], ignored: Sequence[str], policies: Sequence[str] = ()) -> list[str]:
    """`default` stands for every kind that is on by default, so that one more class can be added to them."""
    wanted = classes or ["default"]
    rules = [
        rule
        for rule, kind in [*KINDS.items(), *((rule, KINDS[rule]) for rule in policies)]
        if any(covers(name, rule) or (name == "default" and kind.default_on) for name in wanted)
        and not any(covers(name, rule) for name in ignored)
    ]
    if not rules:
        retired = "".join(f"; '{name}' is no longer a kind" for name in wanted if name in RETIRED)
        raise UsageError(f"`class` and `ignore` leave no rule to run{retired}")
    return rules
