"""The baseline: the whole file in one prompt, with no candidates, skills or tools."""

from collections.abc import Iterable

from pydantic import BaseModel

from sentry.evaluation.subject import Subject
from sentry.review.budget import Budget
from sentry.review.client import Client
from sentry.review.forms import Form, Question
from sentry.review.messages import Sampling
from sentry.rules.secrets.masking import Masked
from sentry.support.text import Text


class Answer(BaseModel):
    category: str
    function: str
    why: str = ""


def ask_plainly(client: Client, budget: Budget, subject: Subject, classes: Iterable[str], cache: bool) -> list[Answer]:
    """A reply that cannot be read has found nothing. Raises `ExhaustedError` or `CallError`."""
    instructions = f"List the security bugs in this Solidity file, if it has any. Categories: {', '.join(classes)}."
    example = '{"category": "...", "function": "its name", "why": "cause and harm, under 50 words"}'
    form: Form[Answer] = Form(client.model.adapter, Question(instructions, ("code",), "bugs", Answer, example))
    code = Text.decode(Masked(subject.disk, fill="0").read(subject.path)).data.decode()
    return form.read(client.ask(form.prompt(code=code), budget, Sampling(cache=cache))) or []
