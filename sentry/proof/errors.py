"""Why a finding stays unproven."""


class UnprovenError(Exception):
    """The message is the reason, as the report gives it."""


class CompileError(UnprovenError):
    """The message is the compiler's first error."""


class NeedsStandInsError(UnprovenError):
    """The generator's test cannot be written for a fixture."""
