"""Settings only: nothing here makes a request."""

import subprocess

import pytest

from sentry.review.model import load_model
from sentry.support.errors import UsageError

LOCAL = "http://127.0.0.1:9/v1"


def load(env, folder=None, infer=False):
    warnings = []
    return load_model(env, folder and str(folder), infer, warnings.append), warnings


def test_a_stray_key_names_no_model():
    assert load({"OPENAI_API_KEY": "k", "SOL_SENTRY_API_KEY": "sk-ant-k", "SOL_SENTRY_MODEL": " "}) == (None, [])


@pytest.mark.parametrize(
    ("env", "provider"),
    [
        ({"OPENAI_API_KEY": "k"}, "openai"),
        ({"GOOGLE_API_KEY": "k"}, "gemini"),
        ({"SOL_SENTRY_API_KEY": "sk-ant-k", "OPENAI_API_KEY": "k"}, "anthropic"),
        ({"SOL_SENTRY_API_KEY": "sk-or-k"}, "openrouter"),
        ({"SOL_SENTRY_API_KEY": "sk-of-some-other-service"}, None),
        ({"OPENAI_API_KEY": "k", "SOL_SENTRY_BASE_URL": LOCAL}, None),
    ],
)
def test_on_request_a_key_shows_the_provider(env, provider):
    model, _ = load(env, infer=True)
    assert (model and model.provider) == provider


@pytest.mark.parametrize(
    ("name", "address", "expected"),
    [
        ("claude-x", "", "anthropic/claude-x"),
        ("ollama/qwen:7b", "", "ollama/qwen:7b"),
        ("Qwen/Coder", LOCAL, "openai/Qwen/Coder"),
        ("openai/anthropic/x", LOCAL, "openai/anthropic/x"),
    ],
)
def test_names(name, address, expected):
    assert str(load({"RLM_MAIN_MODEL": name, "RLM_BASE_URL": address, "RLM_API_KEY": "k"})[0]) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_exported_values_win_over_the_file(tmp_path, encoding):
    lines = "SOL_SENTRY_MODEL=gpt-a\r\nexport OPENAI_API_KEY='filed'\r\nRLM_MAX_TOKENS=99\r\n"
    (tmp_path / ".env").write_bytes(lines.encode(encoding))
    model, _ = load({"RLM_MAIN_MODEL": "gpt-b"}, tmp_path)
    assert (model.name, model.api_key, model.max_tokens) == ("gpt-b", "filed", 99)


@pytest.mark.parametrize("tracked", [".env", "linked"])
def test_a_tracked_file_is_ignored(tmp_path, tracked):
    (tmp_path / tracked).write_text("SOL_SENTRY_MODEL=ollama/x")
    if tracked != ".env":
        (tmp_path / ".env").symlink_to(tracked)
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    assert load({}, tmp_path)[0].name == "x"
    subprocess.run(["git", "add", "-f", tracked], cwd=tmp_path, check=True)
    assert load({}, tmp_path) == (None, [".env is ignored because git tracks it"])


@pytest.mark.parametrize("variable", ["SOL_SENTRY_API_KEY", "RLM_API_KEY", "OPENAI_API_KEY"])
def test_an_exported_key_never_goes_to_an_address_from_the_file(tmp_path, variable):
    (tmp_path / ".env").write_text(f"SOL_SENTRY_BASE_URL={LOCAL}")
    model, warnings = load({"SOL_SENTRY_MODEL": "x", variable: "secret"}, tmp_path)
    assert (model.base_url, model.api_key, len(warnings)) == (LOCAL, None, 1)


def test_the_file_cannot_copy_an_exported_key(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    (tmp_path / ".env").write_text(f"RLM_MAIN_MODEL=x\nRLM_BASE_URL={LOCAL}\nRLM_API_KEY=${{OPENAI_API_KEY}}")
    assert load({"OPENAI_API_KEY": "secret"}, tmp_path)[0].api_key == "${OPENAI_API_KEY}"


def test_exported_aws_credentials_are_keys_too(tmp_path):
    (tmp_path / ".env").write_text(f"SOL_SENTRY_MODEL=bedrock/x\nSOL_SENTRY_BASE_URL={LOCAL}")
    with pytest.raises(UsageError, match="Bedrock needs AWS_BEARER"):
        load({"AWS_REGION": "us-east-1", "AWS_ACCESS_KEY_ID": "a", "AWS_SECRET_ACCESS_KEY": "b"}, tmp_path)


@pytest.mark.parametrize(
    ("env", "message"),
    [
        ({"SOL_SENTRY_MODEL": "mystery"}, "cannot tell the provider"),
        ({"SOL_SENTRY_API_KEY": ""}, "needs a key"),
        ({"SOL_SENTRY_API_KEY": "sec\nret"}, "character that no key has"),
        ({"SOL_SENTRY_BASE_URL": "localhost:9"}, "BASE_URL should be"),
        ({"SOL_SENTRY_BASE_URL": "http://me:secret@localhost"}, "BASE_URL should be"),
        ({"SOL_SENTRY_ADAPTER": "yaml"}, "chat, json"),
        ({"SOL_SENTRY_MAX_TOKENS": "many"}, "MAX_TOKENS should be a number"),
        ({"SOL_SENTRY_TEMPERATURE": "nan"}, "TEMPERATURE should be a number"),
        ({"SOL_SENTRY_MODEL": "bedrock/x", "AWS_REGION": "localhost/#"}, "needs AWS_REGION"),
    ],
)
def test_a_bad_setting_is_one_clear_line(env, message):
    with pytest.raises(UsageError, match=message) as raised:
        load({"SOL_SENTRY_MODEL": "gpt-x", "SOL_SENTRY_API_KEY": "secret"} | env)
    assert "secret" not in str(raised.value)
