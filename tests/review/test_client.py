"""Each provider's own protocol, spoken to the loopback server."""

import json

import pytest

from sentry.proof.model_loop import Action
from sentry.review.budget import Budget, Limits
from sentry.review.client import Client
from sentry.review.explore import Claim, Use
from sentry.review.forms import Form, Question
from sentry.review.messages import CallError, Prompt, Sampling, Turn
from sentry.review.providers import default_model_for
from tests.review.model_server import raw
from tests.review.samples import KEY, model_at, result, run

PROMPT = Prompt("Be brief.", (Turn("user", "One"), Turn("assistant", "Two"), Turn("user", "Three")))
CHAT = {
    "choices": [{"message": {"role": "assistant", "content": "Four"}, "finish_reason": "stop"}],
    "usage": {"prompt_tokens": 7, "completion_tokens": 3},
}
ANTHROPIC = {
    "role": "assistant",
    "content": [{"type": "text", "text": "Four"}],
    "stop_reason": "end_turn",
    "usage": {"input_tokens": 7, "output_tokens": 3},
}
GEMINI = {
    "candidates": [{"content": {"role": "model", "parts": [{"text": "Four"}]}, "finishReason": "STOP"}],
    "usageMetadata": {"promptTokenCount": 7, "candidatesTokenCount": 3, "totalTokenCount": 10},
}
OLLAMA = {"message": {"content": "Four"}, "done_reason": "stop", "prompt_eval_count": 7, "eval_count": 3}
REGION = {"AWS_REGION": "us-east-1"}
SIGNING = REGION | {"AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": "signing-secret"}


@pytest.mark.parametrize(
    ("fields", "answer", "path", "cap"),
    [
        ({}, CHAT, "/chat/completions", "max_tokens"),
        ({"name": "gpt-5.4-mini"}, CHAT, "/chat/completions", "max_completion_tokens"),
        ({"provider": "openrouter", "name": "a/b"}, CHAT, "/chat/completions", "max_tokens"),
        ({"provider": "ollama", "name": "qwen:7b"}, OLLAMA, "/api/chat", "num_predict"),
        ({"provider": "anthropic"}, ANTHROPIC, "/v1/messages", "max_tokens"),
        ({"provider": "gemini"}, GEMINI, "/models/small:generateContent", "maxOutputTokens"),
        ({"provider": "bedrock", "aws": REGION}, CHAT, "/openai/v1/chat/completions", "tokens"),
        ({"provider": "bedrock", "name": "anthropic.x", "aws": SIGNING, "api_key": None}, ANTHROPIC, "/messages", "s"),
    ],
)
def test_providers(server, fields, answer, path, cap):
    server.play(raw(200, json.dumps(answer)))
    budget = Budget(Limits(tokens=5000))
    reply = Client(model_at(server.url.removesuffix("/v1"), **fields)).ask(PROMPT, budget, Sampling(max_tokens=77))
    (request,) = server.requests
    assert (reply, budget.calls, budget.tokens) == (("Four", False, False), 1, 10)
    assert request.path.endswith(path)
    assert f'{cap}": 77' in json.dumps(request.body)
    assert KEY in str(request.headers)
    assert ("temperature" in json.dumps(request.body)) == (fields.get("provider") == "ollama")


def test_sampling_reaches_the_server_and_ambient_keys_do_not(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "ambient")
    server.play(raw(200, json.dumps(CHAT)))
    client = Client(model_at(server.url, api_key=None, sub_name="tiny"))
    client.ask(PROMPT, Budget(Limits()), Sampling(temperature=0.7, top_p=0.9, seed=3, sub_model=True))
    (request,) = server.requests
    assert [request.body[name] for name in ("model", "temperature", "top_p", "seed")] == ["tiny", 0.7, 0.9, 3]
    assert [message["role"] for message in request.body["messages"]] == ["system", "user", "assistant", "user"]
    assert "ambient" not in str(request.headers)


def sent(server, name, prompt=PROMPT, sampling=None, **fields):
    """The one request, which the server took."""
    server.play(
        lambda handler, request: handler.answer(
            200, json.dumps(ANTHROPIC if request.path.endswith("/messages") else CHAT)
        )
    )
    model = model_at(server.url.removesuffix("/v1"), name=name, **fields)
    assert Client(model).ask(prompt, Budget(Limits()), sampling or Sampling()).text == "Four"
    return server.requests[0]


@pytest.mark.parametrize(
    ("provider", "name", "temperature"),
    [
        ("anthropic", "claude-sonnet-4-6", 0),
        ("anthropic", "claude-sonnet-4-20250514", 0),
        ("anthropic", "claude-opus-4-7", None),
        ("anthropic", "claude-sonnet-5", None),
        ("openrouter", "anthropic/claude-opus-4.8", None),
        ("openrouter", "google/gemini-3.6-flash", None),
        ("openai", "gpt-4o", 0),
        ("openai", "o3", None),
    ],
)
def test_temperature_goes_only_to_models_that_take_it(server, provider, name, temperature):
    assert sent(server, name, provider=provider).body.get("temperature") == temperature
    measured = sent(server, name, sampling=Sampling(temperature=0.7, top_p=0.9), provider=provider)
    assert ("temperature" in measured.body) == (temperature is not None)


def test_the_users_own_values_are_sent_and_a_refusal_names_them(server):
    assert sent(server, "small", temperature=0.3).body["temperature"] == 0.3
    with pytest.raises(CallError, match="refuses temperature; unset SOL_SENTRY_TEMPERATURE"):
        sent(server, "claude-sonnet-5", provider="anthropic", temperature=0.3)
    with pytest.raises(CallError, match="refuses max_tokens; lower SOL_SENTRY_MAX_TOKENS"):
        sent(server, "gpt-4o", max_tokens=20_000)


def test_the_default_answer_length_is_within_the_models_limit(server):
    assert [sent(server, name).cap for name in ("gpt-4o", "gpt-5.4-mini", "small")] == [16_384, 32_768, 32_768]


@pytest.mark.parametrize("item", [Use | Claim, Action])
def test_the_schema_suits_anthropic_and_is_strict_for_openai(server, item):
    prompt = Form("json", Question("Look.", ("code",), "steps", item, "{}")).prompt(code="")
    assert sent(server, "claude-sonnet-5", prompt, provider="anthropic").body["output_config"]["format"]["schema"]
    assert sent(server, "gpt-5.4-mini", prompt).body["response_format"]["json_schema"]["strict"] is True
    assert "output_config" not in sent(server, "anthropic.claude-opus-5", prompt, provider="bedrock", aws=REGION).body


@pytest.mark.parametrize(
    ("name", "service", "path"),
    [
        ("anthropic.claude-opus-4-8", "bedrock-mantle", "/anthropic/v1/messages"),
        ("us.anthropic.claude-sonnet-5", "bedrock", "/anthropic/v1/messages"),
        ("anthropic.claude-sonnet-4-6", "bedrock", "/anthropic/v1/messages"),
        ("global.anthropic.claude-haiku-4-5-20251001-v1:0", "bedrock", "/anthropic/v1/messages"),
        ("openai.gpt-oss-20b-1:0", "bedrock", "/openai/v1/chat/completions"),
        ("openai.gpt-oss-20b", "bedrock-mantle", "/v1/chat/completions"),
    ],
)
def test_each_bedrock_model_goes_to_an_endpoint_that_serves_it(server, name, service, path):
    request = sent(server, name, provider="bedrock", aws=SIGNING, api_key=None)
    assert (request.path, request.body["model"]) == (path, name)
    assert f"/us-east-1/{service}/aws4_request" in request.headers["authorization"]
    assert KEY in str(sent(server, name, provider="bedrock", aws=REGION).headers)


def test_claude_on_bedrock_runtime_has_that_host():
    client = Client(model_at(None, provider="bedrock", name="us.anthropic.claude-sonnet-5", aws=REGION))
    router = client._router(client._route(client.model.name))  # built, and never asked
    assert router.lm.base_url == "https://bedrock-runtime.us-east-1.amazonaws.com/anthropic/v1"


def test_both_forms_of_a_gemini_key_are_known():
    assert default_model_for("AQ.made-up") == default_model_for("AIzaMadeUp") == "gemini/gemini-flash-latest"


def test_ollama_is_asked_for_a_context_that_holds_the_prompt_and_may_not_cut_it(server):
    server.play(raw(200, json.dumps(OLLAMA)), raw(400, '{"error":"the input length exceeds the context length"}'))
    client, long = Client(model_at(server.url, provider="ollama")), Prompt("", (Turn("user", "word " * 20_000),))
    client.ask(PROMPT, Budget(Limits()))
    with pytest.raises(CallError, match="does not fit the model's context window"):
        client.ask(long, Budget(Limits()))
    assert [each.body["options"]["num_ctx"] for each in server.requests] == [16_384, 32_768]
    assert not any(each.body["truncate"] or each.body["shift"] for each in server.requests)


@pytest.mark.parametrize(
    ("provider", "answer"),
    [
        ("anthropic", ANTHROPIC | {"stop_reason": "refusal", "content": []}),
        ("openai", {"choices": [{"message": {"role": "assistant", "refusal": "No."}, "finish_reason": "stop"}]}),
        ("openai", {"choices": [{"message": {"role": "assistant", "content": ""}, "finish_reason": "content_filter"}]}),
        ("gemini", {"promptFeedback": {"blockReason": "SAFETY"}}),
        ("gemini", {"candidates": [{"finishReason": "SAFETY"}]}),
    ],
)
def test_a_refusal_is_named_and_not_sent_again(server, provider, answer):
    server.play(raw(200, json.dumps(answer)))
    outcome = run(model_at(server.url.removesuffix("/v1"), provider=provider), [result("a")])
    assert (len(server.requests), outcome.unreviewed[0].cause[:27]) == (1, "the model refused to answer")


def test_an_answer_that_fills_the_context_window_is_named_as_that(server):
    server.play(raw(200, json.dumps(ANTHROPIC | {"stop_reason": "model_context_window_exceeded"})))
    outcome = run(model_at(server.url, provider="anthropic"), [result("a")])
    assert len(server.requests) == 1 and "context window is full" in outcome.unreviewed[0].cause
