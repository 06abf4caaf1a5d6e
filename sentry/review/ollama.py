"""Ollama's own chat API. Its OpenAI-compatible one takes no context size, and cuts a long prompt without a word."""

import json
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from dspy import lm15  # type: ignore[import-untyped, unused-ignore]

from sentry.review.budget import ANSWER_TOKENS, LONGEST_CALL, estimate_tokens

_ADDRESS = "http://localhost:11434"
_LEAST_CONTEXT = 16_384
_ERRORS = {400: lm15.InvalidRequestError, 401: lm15.AuthError, 403: lm15.AuthError, 404: lm15.InvalidRequestError}


class Ollama:
    def __init__(self, address: str | None, key: str | None) -> None:
        self._url, self._key = f"{(address or _ADDRESS).removesuffix('/v1')}/api/chat", key
        self._context = _LEAST_CONTEXT

    def complete(self, request: Any) -> Any:
        sent = Request(self._url, json.dumps(self._body(request)).encode(), {"Content-Type": "application/json"})
        if self._key:
            sent.add_unredirected_header("Authorization", f"Bearer {self._key}")
        try:
            with urlopen(sent, timeout=LONGEST_CALL) as stream:
                answer = json.load(stream)
        except HTTPError as error:
            said = error.read().decode(errors="replace").removeprefix('{"error":"').removesuffix('"}')
            raise _ERRORS.get(error.code, lm15.ServerError)(said, status=error.code) from None
        message = lm15.Message("assistant", (lm15.TextPart(answer["message"]["content"]),))
        usage = lm15.Usage(answer.get("prompt_eval_count"), answer.get("eval_count"))
        return lm15.Response(
            None, request.model, message, "length" if answer["done_reason"] == "length" else "stop", usage
        )

    def _body(self, request: Any) -> dict[str, Any]:
        config, turns = request.config, [(each.role, each.parts[0].text) for each in request.messages]
        turns[:0] = [("system", request.system)] if request.system else []
        # Each new size loads the model again, so it grows in few steps. Ollama lowers it to what the model can take.
        while self._context < sum(estimate_tokens(text) for _, text in turns) + ANSWER_TOKENS:
            self._context *= 2
        options = {"num_ctx": self._context, "num_predict": config.max_tokens}
        options |= {"temperature": config.temperature, "top_p": config.top_p, "seed": config.seed}
        return {
            "model": request.model.partition(":")[2],
            "messages": [{"role": role, "content": text} for role, text in turns],
            "options": {name: value for name, value in options.items() if value is not None},
            "stream": False,
            "truncate": False,
            "shift": False,
        } | ({"format": config.response_format["schema"]} if config.response_format else {})
