"""The code does not do what it is meant to. Only a model finds these, in review mode, so there is no check."""

from sentry.findings import Severity, Tier
from sentry.rules.claims import DECLARED, Kind

CLASS = "logic"
RULE = f"{CLASS}/fault"
OPEN = "open"  # why a claim is a lead when it was neither upheld nor refuted; under this name `facts` has the cause
REPLACEMENT = "replacement"  # in a claim's `facts`: code to put in the place of its statement

DECLARED.append(
    Kind(RULE, "The code does not do what it is meant to", Severity.MEDIUM, Tier.ALERT, fix="make it match its intent")
)
