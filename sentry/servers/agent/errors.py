"""Turn a mistake into a tool error, which the agent can read."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import wraps
from typing import ParamSpec, TypeVar

from mcp.server.mcpserver.exceptions import ToolError

from sentry.rules.secrets.masking import redact
from sentry.support.errors import UsageError

P = ParamSpec("P")
T = TypeVar("T")


def explained(work: Callable[P, T], lock: AbstractContextManager[object] | None = None) -> Callable[P, T]:
    """The SDK keeps the text of any other exception from the client."""

    @wraps(work)
    def run(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            with lock or nullcontext():
                return work(*args, **kwargs)
        except (UsageError, OSError) as error:
            raise ToolError(redact(str(error))) from None

    return run
