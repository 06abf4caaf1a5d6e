"""Which model to ask, where, and with what key."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from sentry.review.env_file import read_env_file
from sentry.review.providers import AWS_CREDENTIALS, PROVIDERS, VARIABLES, default_model_for, split_name
from sentry.support.errors import UsageError

ADAPTERS = ("chat", "json")
DEFAULT_MAX_TOKENS = 32_768
_SHORTEST_SECRET = 8  # local servers take placeholders such as "none", which are ordinary words


@dataclass(frozen=True)
class Model:
    provider: str
    name: str
    base_url: str | None = field(default=None, repr=False)
    api_key: str | None = field(default=None, repr=False)
    aws: Mapping[str, str] = field(default_factory=dict, repr=False)  # Bedrock's region and credentials
    sub_name: str | None = None  # a cheaper model at the same provider
    adapter: str = "chat"
    max_tokens: int = DEFAULT_MAX_TOKENS
    temperature: float | None = None  # only if the user set it

    def __str__(self) -> str:
        return f"{self.provider}/{self.name}"

    @property
    def secrets(self) -> list[str]:
        values = (self.api_key, *map(self.aws.get, AWS_CREDENTIALS))
        return [value for value in values if value and len(value) >= _SHORTEST_SECRET]

    def redact(self, text: str) -> str:
        for secret in self.secrets:
            text = text.replace(secret, "[key]")
        return text


@dataclass(frozen=True)
class _Variables:
    exported: Mapping[str, str]
    from_file: Mapping[str, str]

    def get(self, *names: str) -> str | None:
        found = (source.get(name, "").strip() for source in (self.exported, self.from_file) for name in names)
        return next(filter(None, found), None)

    def setting(self, name: str) -> str | None:
        return self.get(*VARIABLES[name])


def load_model(env: Mapping[str, str], folder: str | None, infer: bool, warn: Callable[[str], None]) -> Model | None:
    """None when no model is named. Raises `UsageError` for a bad setting.

    `folder` is where to look for .env; None reads no file. With `infer`, a key alone chooses its provider's default
    model, so pass it only when the user has asked for a model.
    """
    named = _Variables(env, {}).setting("MODEL")
    wanted = "SOL_SENTRY_|RLM_|SC_SENTRY_|_API_KEY|AWS_" if infer or named else "|".join(VARIABLES["MODEL"])
    variables = _Variables(env, {} if folder is None else read_env_file(folder, wanted, warn))
    name = variables.setting("MODEL") or (_inferred(variables) if infer else None)
    if name is None:
        return None
    address = _address(variables.setting("BASE_URL"))
    parts = split_name(name, address is not None)
    if parts is None:
        raise UsageError(
            f"cannot tell the provider of the model; start SOL_SENTRY_MODEL with one of {'/, '.join(PROVIDERS)}/, "
            "or set SOL_SENTRY_BASE_URL"
        )
    provider, name = parts
    key, aws = _credentials(variables, provider, address, warn)
    sub_name = variables.setting("SUB_MODEL")
    adapter = (variables.setting("ADAPTER") or "chat").lower()
    if adapter not in ADAPTERS:
        raise UsageError(f"SOL_SENTRY_ADAPTER should be one of {', '.join(ADAPTERS)}")
    return Model(
        provider,
        name,
        address,
        key,
        aws,
        sub_name and sub_name.removeprefix(f"{provider}/"),
        adapter,
        int(_number(variables, "MAX_TOKENS", DEFAULT_MAX_TOKENS, 1, 10**7)),
        _number(variables, "TEMPERATURE", 0, 0, 2) if variables.setting("TEMPERATURE") else None,
    )


def _inferred(variables: _Variables) -> str | None:
    if variables.setting("BASE_URL"):
        return None  # nothing says what that server holds
    if key := variables.setting("API_KEY"):
        return default_model_for(key)
    for name, provider in PROVIDERS.items():
        if provider.default_model and variables.get(*provider.key_variables):
            return f"{name}/{provider.default_model}"
    return None


def _credentials(
    variables: _Variables, provider: str, address: str | None, warn: Callable[[str], None]
) -> tuple[str | None, dict[str, str]]:
    names = PROVIDERS[provider].key_variables
    region = variables.get("AWS_REGION", "AWS_DEFAULT_REGION")
    exported = _Variables(variables.exported, {})
    if address and not exported.setting("BASE_URL"):
        variables = _Variables({}, variables.from_file)
        if exported.get(*VARIABLES["API_KEY"], *names) and not variables.get(*VARIABLES["API_KEY"], *names):
            warn("an exported key is not sent to an address from .env; export both, or put both in .env")
    key = variables.setting("API_KEY") or variables.get(*names)
    if key and not re.fullmatch(r"[!-~]+", key):
        raise UsageError("the model's key holds a space or a character that no key has")
    aws = {}
    if provider == "bedrock":
        # The region becomes part of the address.
        if not region or not re.fullmatch(r"[a-z]+(-[a-z]+)+-\d+", region):
            raise UsageError("Bedrock needs AWS_REGION, such as us-east-1")
        aws = {name: value for name in AWS_CREDENTIALS if (value := variables.get(name))} | {"AWS_REGION": region}
        if not key and "AWS_SECRET_ACCESS_KEY" not in aws:
            raise UsageError(f"Bedrock needs {names[0]}, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
    elif names and not key and not address:
        raise UsageError(f"the model needs a key: set SOL_SENTRY_API_KEY or {names[0]}")
    return key, aws


def _address(url: str | None) -> str | None:
    if url is None:
        return None
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not re.search(r"[@?#\s]", url):
            return url.rstrip("/")
    except ValueError:
        pass
    raise UsageError("SOL_SENTRY_BASE_URL should be like http://localhost:8080/v1, with no user name or query")


def _number(variables: _Variables, setting: str, default: float, least: float, most: float) -> float:
    try:
        value = float(variables.setting(setting) or default)
    except ValueError:
        value = math.nan
    if not least <= value <= most:
        raise UsageError(f"SOL_SENTRY_{setting} should be a number from {least:,} to {most:,}")
    return value
