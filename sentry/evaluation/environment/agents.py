"""The baseline agents. Each reads the contract once, and gives all its findings."""

from collections.abc import Callable

from pydantic import BaseModel

from sentry.evaluation.environment.episode import TYPES
from sentry.evaluation.environment.names import LONGEST_FIELD, SEVERITIES
from sentry.evaluation.parts import parts
from sentry.evaluation.subject import alone
from sentry.review.budget import Budget
from sentry.review.messages import Sampling
from sentry.review.model import Model
from sentry.settings import Settings


class Submission(BaseModel):
    type: str
    location: str | int
    severity: str
    fix: str


Agent = Callable[[str], list[Submission]]

_TYPE_OF = {"insecure_randomness": "timestamp_dependence"} | {bug.classes[0]: bug.type for bug in parts().bug}


def static_agent(source: str) -> list[Submission]:
    """The alerts of a plain `sol-sentry audit`, one for each type and function."""
    with alone(source) as subject:
        alerts = [result.finding for result in subject.audit(Settings()).alerts]
    found: dict[tuple[str, str], Submission] = {}
    for finding in alerts:
        if kind := _TYPE_OF.get(finding.class_name):
            location = finding.subject.function or str(finding.location.line)
            fix = finding.fix[:LONGEST_FIELD]
            found.setdefault(
                (kind, location), Submission(type=kind, location=location, severity=finding.severity, fix=fix)
            )
    return list(found.values())


def model_agent(model: Model, budget: Budget, cache: bool, source: str) -> list[Submission]:
    """One call. Raises `ExhaustedError` or `CallError`."""
    from sentry.review.client import Client
    from sentry.review.forms import Form, Question

    instructions = (
        f"List the security bugs in this Solidity contract, each once. A wrong finding costs points. "
        f"Types: {', '.join(TYPES)}. Severities: {', '.join(SEVERITIES)}."
    )
    example = '{"type": "...", "location": "the function\'s name", "severity": "...", "fix": "one short sentence"}'
    form: Form[Submission] = Form(model.adapter, Question(instructions, ("code",), "findings", Submission, example))
    return form.read(Client(model).ask(form.prompt(code=source), budget, Sampling(cache=cache))) or []
