"""The providers that a model's name can start with."""

from typing import NamedTuple

from sentry.settings import MODEL_SETTINGS

# Each setting, and the name that sc-sentry has for it.
_FALLBACKS = {
    "MODEL": "RLM_MAIN_MODEL",
    "SUB_MODEL": "RLM_SUB_MODEL",
    "BASE_URL": "RLM_BASE_URL",
    "API_KEY": "RLM_API_KEY",
    "ADAPTER": "RLM_ADAPTER",
    "MAX_TOKENS": "RLM_MAX_TOKENS",
    "TEMPERATURE": "SC_SENTRY_TEMPERATURE",
}
VARIABLES = {setting: (f"SOL_SENTRY_{setting}", _FALLBACKS[setting]) for setting in MODEL_SETTINGS}


class Provider(NamedTuple):
    route: str  # its name in dspy
    key_variables: tuple[str, ...] = ()
    key_prefixes: tuple[str, ...] = ()
    default_model: str | None = None
    model_prefixes: tuple[str, ...] = ()  # of names that need no provider in front


# Where several match a key, the first wins.
PROVIDERS = {
    "anthropic": Provider("anthropic", ("ANTHROPIC_API_KEY",), ("sk-ant-",), "claude-sonnet-4-6", ("claude-",)),
    "openrouter": Provider("openrouter", ("OPENROUTER_API_KEY",), ("sk-or-",), "anthropic/claude-sonnet-4.6"),
    # A bare sk- shows nothing: many services hand out such keys.
    "openai": Provider("openai-chat", ("OPENAI_API_KEY",), ("sk-proj-",), "gpt-5.4-mini", ("gpt-", "o1", "o3", "o4")),
    "gemini": Provider(
        "gemini", ("GEMINI_API_KEY", "GOOGLE_API_KEY"), ("AIza", "AQ."), "gemini-flash-latest", ("gemini-",)
    ),
    "bedrock": Provider("bedrock-chat", ("AWS_BEARER_TOKEN_BEDROCK",)),
    "ollama": Provider("ollama"),
    "ollama_chat": Provider("ollama"),
}
AWS_CREDENTIALS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")


def default_model_for(key: str) -> str | None:
    """The default model of the provider that a key's prefix shows."""
    for name, provider in PROVIDERS.items():
        if key.startswith(provider.key_prefixes):
            return f"{name}/{provider.default_model}"
    return None


def split_name(name: str, has_address: bool) -> tuple[str, str] | None:
    """The provider, and its own name for the model."""
    prefix, _, rest = name.partition("/")
    if rest and prefix in PROVIDERS:
        return prefix, rest
    if has_address:
        return "openai", name
    return next(((each, name) for each, it in PROVIDERS.items() if name.startswith(it.model_prefixes)), None)
