"""A Solidity security check that needs no compiler."""

import sys

from sentry.support.moved import MovedModules

__version__ = "0.2.0"

sys.meta_path.append(MovedModules())
