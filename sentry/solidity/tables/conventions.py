"""Names that standards and common usage fix, for the checks of consistency and units."""

from sentry.support.lazy import pattern

PAUSE_FLAG = pattern(r"(?i)paused|^_?pause$")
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
MUST_ROUND_DOWN = {"previewDeposit", "previewRedeem", "convertToShares", "convertToAssets"}  # ERC-4626
