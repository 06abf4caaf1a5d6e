"""Calls to a model through dspy. One call is one HTTP request, and ends by its deadline."""

import atexit
import gc
import logging
import os
import re
import threading
import time
import zlib
from concurrent.futures import Future
from dataclasses import replace
from typing import Any

import dspy  # type: ignore[import-untyped, unused-ignore]
from dspy import lm15

from sentry.review.abilities import (
    BEDROCK_RUNTIME_CLAUDE,
    bedrock_route,
    is_openai_reasoning,
    longest_answer,
    takes_temperature,
)
from sentry.review.budget import LONGEST_CALL, Budget, Grant, estimate_tokens
from sentry.review.messages import CallError, Prompt, Reply, Sampling, one_line
from sentry.review.model import DEFAULT_MAX_TOKENS, Model
from sentry.review.ollama import Ollama
from sentry.review.providers import PROVIDERS
from sentry.rules.secrets.masking import redact

# What a server may call a parameter that it refuses, and what the user can do about it.
_REMEDIES = {
    r"temperature": "temperature; unset SOL_SENTRY_TEMPERATURE",
    r"top_?p": "top_p",
    r"seed": "seed",
    r"max_?(?:completion_?|output_?)?tokens": "max_tokens; lower SOL_SENTRY_MAX_TOKENS",
    r"response_?format|output_(?:config|format)|\w*schema": "the answer's schema; set SOL_SENTRY_ADAPTER=chat",
}
_CONTEXT_FULL = re.compile(r"(?i)context[ _](?:size|length|window)")
_BLOCKED = re.compile(r"(?i)(?:prompt|candidate) blocked|content[ _](?:filter|management policy)|usage polic")
_BUSY = (429, 529)
_BEDROCK_RUNTIME = "https://bedrock-runtime.{region}.amazonaws.com/anthropic/v1"
_DEFAULTS = Sampling()

# Collecting dspy's objects at exit would use up much of the second that a deadline leaves.
atexit.register(gc.freeze)


class Call:
    """A request in flight."""

    def __init__(self, budget: Budget, grant: Grant) -> None:
        self.budget, self.grant = budget, grant
        self.outcome: Future[Reply] = Future()

    def reply(self) -> Reply:
        """Waits. Raises `CallError`."""
        try:
            return self.outcome.result(max(0, self.grant.deadline - time.monotonic()))
        except TimeoutError:
            self.budget.abandon(self.grant)
            raise CallError("no answer came in time", "passing") from None


class _Engine:
    """Sits below dspy's cache, so it sees exactly the requests that leave."""

    def __init__(self, router: Any) -> None:
        self.router, self.used = router, False

    def complete(self, request: Any) -> Any:
        self.used = True
        return self.router.complete(request)


class _OnBedrockRuntime:
    """dspy's route to Claude on bedrock-mantle, with the other endpoint's host and signing name."""

    def __init__(self, router: Any, address: str | None) -> None:
        mantle = router.lm("bedrock-anthropic:any")
        host = replace(mantle.access.host, base_url=_BEDROCK_RUNTIME, sigv4_service="bedrock")
        url = mantle.base_url if address else _BEDROCK_RUNTIME.format(**mantle.settings)
        self.lm = replace(mantle, access=replace(mantle.access, host=host), base_url=url, credential=None)

    def complete(self, request: Any) -> Any:
        return self.lm.complete(replace(request, model=request.model.partition(":")[2]))


class Client:
    def __init__(self, model: Model) -> None:
        # Otherwise dspy downloads a price list.
        os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
        logging.getLogger("dspy").setLevel(logging.ERROR)
        self.model = model
        self._routers: dict[str, Any] = {}

    def ask(self, prompt: Prompt, budget: Budget, sampling: Sampling = _DEFAULTS) -> Reply:
        """Never retries. Raises `ExhaustedError` or `CallError`."""
        return self.start(prompt, budget, sampling).reply()

    def start(self, prompt: Prompt, budget: Budget, sampling: Sampling = _DEFAULTS) -> Call:
        """Raises `ExhaustedError`, having sent nothing."""
        turns = tuple(turn._replace(text=redact(turn.text)) for turn in prompt.turns)
        prompt = prompt._replace(system=redact(prompt.system), turns=turns)
        call = Call(budget, budget.reserve(estimate_tokens(prompt.text), self._max_tokens(sampling)))
        # A socket's timeout starts again with each byte, so the wait is timed from outside. As a daemon, a thread
        # that is still stuck does not hold up the end of the process.
        threading.Thread(target=self._run, args=(call, prompt, sampling), daemon=True).start()
        return call

    def _run(self, call: Call, prompt: Prompt, sampling: Sampling) -> None:
        budget, grant = call.budget, call.grant
        engine = _Engine(None)
        try:
            name = self._name(sampling)
            route = self._route(name)
            engine.router = self._router(route)
            request = self._request(route, name, prompt, sampling, grant.max_tokens)
            lm = dspy.LM(request.model, engine=engine, cache=sampling.cache, num_retries=0)
            with dspy.context(disable_history=True):
                # The address is no part of dspy's cache key.
                response = lm(request, rollout_id=zlib.crc32((self.model.base_url or "").encode()))
            text = "".join(part.text for part in response.message.parts if isinstance(part, lm15.TextPart))
        except Exception as error:  # whatever a server does costs this call only
            if not engine.used:
                budget.refund(grant)
            elif (getattr(error, "status", None) or 0) >= 400:
                budget.settle(grant, 0, 0)
            else:
                budget.abandon(grant)
            call.outcome.set_exception(self._failure(error))
            return
        if engine.used:
            budget.settle(grant, *_usage(response), text)
        else:
            budget.refund(grant)
        refusals = [part.text for part in response.message.parts if isinstance(part, lm15.RefusalPart)]
        if refusals or response.finish_reason == "content_filter":
            call.outcome.set_exception(_declined(self.model.redact(" ".join(refusals))))
            return
        is_cut = response.finish_reason == "length"
        is_early = 0 < (response.usage.output_tokens or 0) < grant.max_tokens
        call.outcome.set_result(Reply(self.model.redact(text), is_cut, is_cut and is_early))

    def _name(self, sampling: Sampling) -> str:
        return (sampling.sub_model and self.model.sub_name) or self.model.name

    def _max_tokens(self, sampling: Sampling) -> int:
        if (given := sampling.max_tokens or self.model.max_tokens) != DEFAULT_MAX_TOKENS:
            return given
        return min(given, longest_answer(self.model.provider, self._name(sampling)) or given)

    def _randomness(self, name: str, sampling: Sampling) -> tuple[float | None, float | None]:
        """The temperature and top_p to send."""
        takes = takes_temperature(self.model.provider, name)
        if sampling.temperature is not None and takes is not False:
            return sampling.temperature, None if "claude-" in name else sampling.top_p  # Claude refuses the pair
        if self.model.temperature is not None and not is_openai_reasoning(name):
            return self.model.temperature, None
        return 0.0 if takes else None, None

    def _route(self, name: str) -> str:
        model = self.model
        if model.provider == "bedrock":
            return bedrock_route(name)
        if model.provider == "openai" and model.base_url and ("/" in name or not is_openai_reasoning(name)):
            return "vllm"  # plain chat completions, with the `max_tokens` that every compatible server obeys
        return PROVIDERS[model.provider].route

    def _router(self, route: str) -> Any:
        if route == BEDROCK_RUNTIME_CLAUDE and route not in self._routers:
            self._routers[route] = _OnBedrockRuntime(self._router("bedrock-anthropic"), self.model.base_url)
        if route == "ollama" and route not in self._routers:
            self._routers[route] = Ollama(self.model.base_url, self.model.api_key)
        if route not in self._routers:
            model = self.model
            signs = bool(model.aws) and not model.api_key
            address = model.base_url
            if address and route == "anthropic" and not address.endswith("/v1"):
                address += "/v1"
            config = lm15.RouterConfig(
                env=dict(model.aws),  # not the process's: only `load_model` decides which key goes where
                api_keys=None if signs else {route: model.api_key or "none"},
                credentials={route: "environment"} if signs else None,  # never a cloud's metadata service
                base_urls={route: address} if address else None,
                timeouts=lm15.Timeouts(read=LONGEST_CALL),
            )
            self._routers[route] = lm15.LMRouter(config)
        return self._routers[route]

    def _request(self, route: str, name: str, prompt: Prompt, sampling: Sampling, max_tokens: int) -> Any:
        temperature, top_p = self._randomness(name, sampling)
        # Bedrock's Messages API has no structured output; the prompt shows the form all the same.
        enforced = None if route in ("bedrock-anthropic", BEDROCK_RUNTIME_CLAUDE) else prompt.schema
        schema = enforced and {"type": "json_schema", "name": "answer", "schema": dict(enforced), "strict": True}
        config = lm15.Config(
            max_tokens=max_tokens, temperature=temperature, top_p=top_p, seed=sampling.seed, response_format=schema
        )
        messages = tuple(lm15.Message(turn.role, (lm15.TextPart(turn.text),)) for turn in prompt.turns)
        return lm15.Request(f"{route}:{name}", messages, system=prompt.system or None, config=config)

    def _failure(self, error: Exception) -> CallError:
        status = getattr(error, "status", None)
        cause = one_line(self.model.redact(str(error)).strip().partition("\n")[0]) or type(error).__name__
        message = f"HTTP {status}: {cause}" if status and str(status) not in cause else cause
        invalid = isinstance(error, dspy.LMInvalidRequestError)
        if isinstance(error, dspy.ContextWindowExceededError) or (invalid and _CONTEXT_FULL.search(cause)):
            return CallError(f"the prompt does not fit the model's context window ({message})", "too long")
        if invalid and _BLOCKED.search(cause):
            return _declined(message)
        if isinstance(error, (dspy.LMAuthError, dspy.LMBillingError, dspy.LMConfigurationError)):
            return CallError(message, "final")
        if invalid or isinstance(error, dspy.LMUnsupportedFeatureError):
            refused = next((what for form, what in _REMEDIES.items() if re.search(rf"(?i)\b(?:{form})\b", cause)), None)
            return CallError(f"{message} (the server refuses {refused})" if refused else message, "refused")
        wait = getattr(error, "retry_after", None)
        return CallError(message, "passing", wait if wait is not None and wait >= 0 else None, status in _BUSY)


def _declined(words: str) -> CallError:
    return CallError(one_line(f"the model refused to answer{words and f': {words}'}"), "declined")


def _usage(response: Any) -> tuple[int | None, int | None]:
    """Tokens read and written. Some servers put zero for a figure that they do not have."""
    prompt = response.usage.input_tokens
    # dspy gives no sum when a server that speaks Anthropic's protocol leaves out the cache counters.
    if not prompt and isinstance(reported := (response.provider_data or {}).get("usage"), dict):
        prompt = reported.get("input_tokens")
    return prompt if isinstance(prompt, int) and prompt > 0 else None, response.usage.output_tokens or None
