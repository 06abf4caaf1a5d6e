"""What the name of a modifier or function says about it, when its code is not on disk."""

from sentry.support.lazy import pattern

GUARD_NAME = pattern(
    r"(?i)^_*(?:(?:check|require)?only(?!init|proxy|delegatecall|when)|\w+only$|restricted$|(?:requires?|check)?auth|check(?:owner|role|can))"
)
PAUSE_NAME = pattern(r"(?i)(?:when|not|require|check)\w*(?:paused|stopped|frozen)")
PAUSE_GETTER_NAME = pattern(r"(?i)paused|stopped|frozen")
CLOSES_INITIALIZERS_NAME = pattern(r"^_disableInitializers$")
ONCE_NAME = pattern(r"(?i)^_*(?:onlyInit|(?:re)?initiali[sz]er)\b")
SETUP_PHASE_MODIFIERS = {"onlyInitializing"}
TRANSFER_CALLS = {"transfer", "transferFrom", "safeTransfer", "safeTransferFrom"}
UPGRADE_FUNCTIONS = {"upgradeTo", "upgradeToAndCall", "_authorizeUpgrade", "diamondCut"}
NUMBER_METHOD = pattern(
    r"(?:[gl]te?|n?eq|isZero|abs|neg|sign|min|max|unwrap|(?:mul|div|muldiv|unsafe(?:Add|Sub|Mul|Div))(?:Up|Down|Out)?)$"
)
