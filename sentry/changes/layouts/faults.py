"""What a comparison of layouts finds, before it is worded as a finding."""

from collections.abc import Sequence
from typing import NamedTuple

from sentry.findings import Severity
from sentry.solidity.program.symbols import Scope
from sentry.solidity.storage.shapes import Field
from sentry.solidity.syntax import nodes

Row = tuple[Field | None, Field | None]  # one variable, before and after

NOT_ON_DISK = "the size of code that is not on disk decides"
NO_HEIR = "no variable follows the gap"
MALFORMED = "a syntax error may hide a variable"
LEAD_REASONS = {NOT_ON_DISK: "unread_code", MALFORMED: "unread_code", NO_HEIR: "no_loss_shown"}


class Fault(NamedTuple):
    kind: str  # of the class upgrade_safety
    scope: Scope
    node: nodes.Node  # the edit, in the new version. Every heir that it harms names the same one.
    name: str  # of what was edited
    says: str
    rows: Sequence[Row] = ()
    doubt: str = ""  # why it is only a lead
    severity: Severity | None = None  # if not the kind's usual one
