"""Each provider's own protocol, spoken to the loopback server."""

import json

import pytest

from sentry.review.budget import Budget, Limits
from sentry.review.client import Client
from sentry.review.messages import Prompt, Sampling, Turn
from tests.review.model_server import raw
from tests.review.samples import KEY, model_at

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
REGION = {"AWS_REGION": "us-east-1"}
SIGNING = REGION | {"AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": "signing-secret"}


@pytest.mark.parametrize(
    ("fields", "answer", "path", "cap"),
    [
        ({}, CHAT, "/chat/completions", "max_tokens"),
        ({"name": "gpt-5.4-mini"}, CHAT, "/chat/completions", "max_completion_tokens"),
        ({"provider": "openrouter", "name": "a/b"}, CHAT, "/chat/completions", "max_tokens"),
        ({"provider": "ollama", "name": "qwen:7b"}, CHAT, "/v1/chat/completions", "max_tokens"),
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
    assert (reply, budget.calls, budget.tokens) == (("Four", False), 1, 10)
    assert request.path.endswith(path)
    assert f'{cap}": 77' in json.dumps(request.body)
    assert KEY in str(request.headers)
    assert ("temperature" in json.dumps(request.body)) != (cap == "max_completion_tokens")


def test_sampling_reaches_the_server_and_ambient_keys_do_not(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "ambient")
    server.play(raw(200, json.dumps(CHAT)))
    client = Client(model_at(server.url, api_key=None, sub_name="tiny"))
    client.ask(PROMPT, Budget(Limits()), Sampling(temperature=0.7, top_p=0.9, seed=3, sub_model=True))
    (request,) = server.requests
    assert [request.body[name] for name in ("model", "temperature", "top_p", "seed")] == ["tiny", 0.7, 0.9, 3]
    assert [message["role"] for message in request.body["messages"]] == ["system", "user", "assistant", "user"]
    assert "ambient" not in str(request.headers)
