"""Names that standards and common usage fix, for the checks of consistency and units."""

from sentry.support.lazy import pattern

PAUSE_FLAG = pattern(r"(?i)paused|^_?pause$")
OWNER_VARIABLE = pattern(r"(?i)_*(?:owner|admin|governance|governor)$")
WRAPPED_ETHER = pattern(r"(?i)^_*i?w(?:rapped)?_?(?:eth|avax|matic|bnb|ftm|native)9?(?:token)?_?$")
FUNGIBLE_TYPE = pattern(r"(?i)[eb]rc20|bep20|weth")
APPROVING_CALLS = {"approve", "forceApprove", "increaseAllowance"}
PERMIT_CALLS = {"permit", "safePermit"}
SIDE = pattern(r"(?:[01ABXY]|In|Out|(?i:from|to|left|right|sender|recipient|receiver))_?$")  # of a symmetric pair
AMOUNT = pattern(r"(?i)amount|amt|assets|share|value")
