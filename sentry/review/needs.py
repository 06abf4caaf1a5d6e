"""What a verdict on each kind needs beyond the basic slice. Most kinds claim that something is absent, and whatever
could be that thing must be shown."""

from typing import Literal, NamedTuple

_ALL_THE_WAY = 8
_LIMITS = r"(?<!ad)min(?!t)|slippage|deadline"
_ETHER = r"msg\.value|callvalue|\.(?:transfer|send)\(|value ?[:(]|eth|native|refund"


class Need(NamedTuple):
    arguments: Literal["none", "accounts", "all"] = "accounts"  # which are followed back into the callers
    depth: int = 1  # how many definitions deep the cited statements' values are followed back
    bounds: bool = False  # a check on a value derived from an operand can bound it, in the callers too
    result: bool = False  # what callers do with the result counts
    uses: int = 1  # how many later uses of a result are shown, beside the checks on it
    checks: bool = False  # any check could be the missing one
    effects: bool = False  # every write and call counts, and their order
    payments: bool = False  # whatever moves tokens counts
    modifiers: bool = False  # the guard or the lock could be in any modifier
    parameters: bool = False  # a parameter counts even if nothing reads it
    types: bool = False  # even `uint` and `address` are named in headers
    version: bool = False  # the compiler's version decides what the code does
    sequel: bool = False  # what else is done with the cited statements' operands counts
    upkeep: bool = False  # every write to an operand counts, since it may keep the operands in order
    zero: bool = False  # a test against the zero address counts
    measures: str = ""  # a pattern: checks on values that such statements produce are kept
    words: str = ""  # a pattern: statements that match it are kept

    def in_callee(self) -> "Need":
        """In what the faulty function calls. Only a question of who may act needs all that a callee does."""
        return self._replace(effects=self.effects and self.checks, parameters=False)

    def elsewhere(self) -> "Need":
        """In another transaction's code, such as what relies on a variable: who can run it, and on what terms."""
        return Need(depth=0, checks=True)


_GUARD = Need(arguments="all", checks=True, effects=True, modifiers=True, words=r"recover|verify|signature|proof")
_ARITHMETIC = Need(arguments="none", depth=2)
_BOUNDED = Need(arguments="all", depth=_ALL_THE_WAY, bounds=True)
_PRICE = Need(arguments="none", result=True, checks=True, measures=r"twap|oracle|feed")
_TRADE = Need(arguments="all", depth=2, result=True, checks=True, parameters=True, words=_LIMITS)
_SIGNATURE = Need(
    arguments="all", uses=_ALL_THE_WAY, depth=_ALL_THE_WAY, result=True, checks=True, modifiers=True, zero=True
)

_CLASSES = {
    "reentrancy": Need(effects=True, modifiers=True, words=r"= \S*balanceOf\(address\(this"),
    "access_control": _GUARD,
    "unchecked_external_call": Need(result=True, uses=_ALL_THE_WAY),
    "arithmetic_rounding": _ARITHMETIC,
    "integer_overflow": _BOUNDED._replace(types=True),
    "denial_of_service": Need(),
    "oracle_integrity": _PRICE._replace(uses=_ALL_THE_WAY, words=r"sequencer|uptime|decimals|block\.timestamp|\bnow\b"),
    "slippage": _TRADE,
    "flashloan_manipulation": _PRICE,
    "insecure_randomness": _GUARD._replace(depth=_ALL_THE_WAY, result=True),
    "tx_origin": _GUARD,
    "selfdestruct": _GUARD,
    "delegatecall": _GUARD._replace(depth=_ALL_THE_WAY, bounds=True),
    "timestamp_dependence": Need(depth=_ALL_THE_WAY, result=True, effects=True),
    "front_running": Need(checks=True, modifiers=True),
    "uninitialized_storage": Need(),
    "signature_replay": _SIGNATURE,
    "token_handling": Need(),
}
_KINDS = {
    "reentrancy/balance_diff": Need(effects=True, modifiers=True, words=r"balance"),
    "access_control/arbitrary_from": _GUARD._replace(depth=_ALL_THE_WAY, bounds=True),
    "access_control/arbitrary_call": _GUARD._replace(depth=_ALL_THE_WAY, bounds=True),
    "unchecked_external_call/erc20_return": Need(result=True, uses=_ALL_THE_WAY, measures=r"balanceOf"),
    "unchecked_external_call/no_code_check": Need(checks=True, modifiers=True, words=r"code|isContract"),
    "arithmetic_rounding/share_inflation": _ARITHMETIC._replace(result=True, checks=True, bounds=True, words=r"mint\("),
    "arithmetic_rounding/rounding_direction": _ARITHMETIC._replace(result=True),
    "arithmetic_rounding/rounds_to_zero": _ARITHMETIC._replace(result=True),
    "arithmetic_rounding/decimals_mismatch": _ARITHMETIC._replace(arguments="all", words=r"decimals"),
    "arithmetic_rounding/division_by_zero": _BOUNDED._replace(depth=2, payments=True),
    "integer_overflow/wraps": _BOUNDED._replace(types=True, version=True),
    "integer_overflow/needs_unchecked": _ARITHMETIC._replace(version=True),
    "integer_overflow/reverts_on_underflow": _BOUNDED._replace(depth=2, upkeep=True, types=True, version=True),
    "denial_of_service/unbounded_loop": Need(arguments="all", depth=2, bounds=True, words=r"\.pop\(|gasleft"),
    "denial_of_service/strict_balance": Need(depth=_ALL_THE_WAY),
    "denial_of_service/locked_ether": _GUARD,
    "denial_of_service/dust_griefing": _GUARD,
    "slippage/missing_min_out": _TRADE._replace(payments=True),
    "slippage/zero_min_out": _TRADE._replace(measures=r"balance"),
    "slippage/onchain_min_out": _TRADE._replace(depth=_ALL_THE_WAY),
    "oracle_integrity/short_twap": _BOUNDED,
    "delegatecall/msg_value_reuse": _GUARD._replace(words=r"msg\.value"),
    "front_running/permit_griefing": Need(modifiers=True, words=r"allowance"),
    "front_running/claim_race": _GUARD._replace(depth=_ALL_THE_WAY),
    "front_running/open_initializer": Need(checks=True, modifiers=True, words=r"= true"),
    "uninitialized_storage/storage_pointer": Need(effects=True, version=True),
    "uninitialized_storage/memory_copy": Need(effects=True, result=True, uses=_ALL_THE_WAY),
    "signature_replay/no_nonce": _SIGNATURE._replace(effects=True, words=r"nonce"),
    "signature_replay/malleable": _SIGNATURE._replace(effects=True, words=r"nonce"),
    "signature_replay/no_domain": _SIGNATURE._replace(words=r"domain|chainid"),
    "signature_replay/cached_chain_id": _SIGNATURE._replace(words=r"domain|chainid"),
    "token_handling/approve_nonzero": Need(sequel=True, words=r"approve|allowance"),
    "token_handling/msg_value_unchecked": Need(arguments="all", bounds=True, modifiers=True, words=_ETHER),
    "token_handling/fee_on_transfer": Need(sequel=True, words=r"balanceOf"),
    "token_handling/rebasing": Need(depth=2, words=r"balanceOf"),
    "token_handling/unsafe_nft_transfer": Need(words=r"received|isContract|code\.length"),
}
EVERYTHING = Need(checks=True, parameters=True, words=".")


def need_of(rule: str) -> Need:
    """A class that is not listed, such as one about the shape of a function, gets whole functions."""
    return _KINDS.get(rule) or _CLASSES.get(rule.partition("/")[0], EVERYTHING)
