"""Names that standards and common usage fix, for the checks of consistency and units."""

from sentry.support.lazy import pattern

PAUSE_FLAG = pattern(r"(?i)paused|^_?pause$")
OWNER_VARIABLE = pattern(r"(?i)_*(?:owner|admin|governance|governor)$")
WRAPPED_ETHER = pattern(r"(?i)^_*i?w(?:rapped)?_?(?:eth|avax|matic|bnb|ftm|native)9?(?:token)?_?$")
FUNGIBLE_TYPE = pattern(r"(?i)[eb]rc20|bep20|weth")
APPROVING_CALLS = {"approve", "forceApprove", "increaseAllowance"}
# Of a symmetric pair.
SIDE = pattern(r"(?:[01ABXY]|(?i:from|to|left|right|sender|recipient|receiver))_?$|(?:In|Out|[Bb]uy|[Ss]ell)(?![a-z])")
RECIPIENT = pattern(r"(?i)^_*(?:to|recipient|receiver)_?$")
AMOUNT = pattern(r"(?i)amount|amt|assets|share|value")

# What a name says of its own scale or unit.
SCALED_NAME = pattern(r"[a-z\d_](Wad|Ray|WAD|RAY|E18|E27)_?$|[XQ](64|96|112|128|192)_?$")
NAMED_SCALES = {"wad": 18, "e18": 18, "ray": 27, "e27": 27}
UNIT_NAME = pattern(r"(?:(?:^_*s|S)(hares)|(?:^_*a|A)ssets)(?:Amount|In|Out)?_?$")
RATIO_NAME = pattern(r"(?i)per|to(?:shares|assets)|^_*(?:num|n|max|min)(?:of)?assets")
UNDERLYING = pattern(r"(?i)^_*(?:asset|underlying)(?:token|asset)?_?$")
# ERC-4626, by name and argument count: the unit of the first argument, and of the result.
VAULT_CALLS: dict[tuple[str, int], tuple[str | None, str]] = {
    **dict.fromkeys(
        (("deposit", 2), ("withdraw", 3), ("convertToShares", 1), ("previewDeposit", 1), ("previewWithdraw", 1)),
        ("assets", "shares"),
    ),
    **dict.fromkeys(
        (("mint", 2), ("redeem", 3), ("convertToAssets", 1), ("previewMint", 1), ("previewRedeem", 1)),
        ("shares", "assets"),
    ),
    **dict.fromkeys((("totalAssets", 0), ("maxDeposit", 1), ("maxWithdraw", 1)), (None, "assets")),
    **dict.fromkeys((("maxMint", 1), ("maxRedeem", 1)), (None, "shares")),
}
MUST_ROUND_DOWN = {"previewDeposit", "previewRedeem", "convertToShares", "convertToAssets"}  # ERC-4626
