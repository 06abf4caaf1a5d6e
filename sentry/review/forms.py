"""Questions with typed answers, laid out and read back by dspy's adapters.

An adapter is never given the model: it would answer a reply that it cannot parse with a second request.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Generic, TypeVar

import dspy  # type: ignore[import-untyped, unused-ignore]
from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, create_model

from sentry.review.messages import Prompt, Reply, Turn

_ADAPTERS = {"chat": "ChatAdapter", "json": "JSONAdapter", "xml": "XMLAdapter"}
_THINKING = re.compile(r"\A\s*<(think|reasoning)>.*?(?:</\1>|\Z)", re.DOTALL)
_MOST_OBJECTS = 500


def _without_titles(schema: dict[str, Any]) -> None:
    for part in (schema, *schema["properties"].values()):
        part.pop("title", None)


class Answer(BaseModel):
    # The schema goes into every prompt, where titles only cost tokens.
    model_config = ConfigDict(json_schema_extra=_without_titles)


T = TypeVar("T")


class Form(Generic[T]):
    """A question whose answer is a list of items of one type, or of a union of types."""

    def __init__(self, adapter: str, instructions: str, inputs: tuple[str, ...], output: str, item: Any) -> None:
        fields: dict[str, Any] = {name: (str, dspy.InputField()) for name in inputs}
        listed: Any = list[item]
        self._signature = dspy.Signature(fields | {output: (listed, dspy.OutputField())}, instructions)
        self._adapter = getattr(dspy, _ADAPTERS[adapter])()
        self._output = output
        self._item: TypeAdapter[T] = TypeAdapter(item)
        whole: dict[str, Any] = {output: (listed, ...)}
        self._schema = (
            create_model("Whole", __base__=Answer, **whole).model_json_schema() if adapter == "json" else None
        )

    def prompt(self, **inputs: str) -> Prompt:
        # Code must not be able to close its field.
        quoted = {name: text.replace("[[ ##", "[ [ ##") for name, text in inputs.items()}
        laid_out = self._adapter.format(self._signature, [], quoted)
        turns = (Turn(message.role, "".join(part.text for part in message.parts)) for message in laid_out.messages)
        return Prompt(laid_out.system, tuple(turns), self._schema)

    def read(self, reply: Reply) -> list[T] | None:
        """The items that are whole and valid. None when the reply is no answer at all."""
        text = _THINKING.sub("", reply.text)
        if not reply.truncated:
            with suppress(dspy.AdapterParseError, ValueError, TypeError, RecursionError):
                return list(self._adapter.parse(self._signature, text)[self._output])
        return list(self._salvage(text)) or None

    def _salvage(self, text: str) -> Iterator[T]:
        decoder = json.JSONDecoder()
        for _, opening in zip(range(_MOST_OBJECTS), re.finditer(r'\{\s*"', text), strict=False):
            with suppress(ValidationError, ValueError, RecursionError):
                yield self._item.validate_python(decoder.raw_decode(text, opening.start())[0])
