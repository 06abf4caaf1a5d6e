"""Ask the person, through the protocol. No argument that an agent can pass stands in for their answer."""

from mcp.server.mcpserver import AcceptedElicitation, Context, Elicit, ElicitationResult
from pydantic import BaseModel, Field

from sentry.support.errors import UsageError
from sentry.support.terminal import printable


class Consent(BaseModel):
    allow: bool = Field(title="Allow")


def question(context: Context, *lines: str) -> Elicit[Consent]:
    capabilities = context.client_capabilities
    asks = capabilities.elicitation if capabilities else None
    if asks is None or (asks.form is None and asks.url is not None):
        raise UsageError("refused: this needs the person's confirmation, and this client cannot ask for it")
    return Elicit("\n".join(printable(line.expandtabs(4)) for line in lines), Consent)


def require(answer: ElicitationResult[Consent]) -> None:
    if not (isinstance(answer, AcceptedElicitation) and answer.data.allow):
        raise UsageError("the person did not allow this, so nothing was done")
