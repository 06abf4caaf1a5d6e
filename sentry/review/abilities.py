"""What each model takes, and which of Bedrock's endpoints serves it."""

import re
from typing import Any

from dspy.clients.model_metadata import model_info  # type: ignore[import-untyped, unused-ignore]

BEDROCK_RUNTIME_CLAUDE = "bedrock-runtime-anthropic"  # a route that dspy lacks

_OPENAI_REASONING = re.compile(r"(?:^|[/.])(?:o\d|gpt-(?:[5-9]|\d\d)(?!.*-chat))")
# Up to 4.6. A date may follow the major version, as in claude-sonnet-4-20250514.
_EARLIER_CLAUDE = r"claude-(?:[23]|[a-z]+-4(?:[-.][0-6](?!\d)|-\d{8}|$))"
_TAKES_TEMPERATURE = re.compile(
    rf"{_EARLIER_CLAUDE}|gpt-(?:3|4|oss)|gemini-(?:[12]|3(?:\.[0-5])?-)|llama|qwen|mi[sx]tral|gemma|deepseek", re.I
)
_SAMPLED_BEFORE = re.compile(r"claude-|gemini-")  # families whose later models refuse or deprecate it
_MANTLE_CLAUDE = re.compile(rf"anthropic\.(?:claude-haiku-4-5$|(?!{_EARLIER_CLAUDE})(?!.*-v\d))")
_CATALOGUES = {"bedrock": ("bedrock", "bedrock_converse", "bedrock_mantle")}


def is_openai_reasoning(name: str) -> bool:
    return bool(_OPENAI_REASONING.search(name))


def takes_temperature(provider: str, name: str) -> bool | None:
    """None where that is not known."""
    if provider.startswith("ollama") or _TAKES_TEMPERATURE.search(name):
        return True
    return False if is_openai_reasoning(name) or _SAMPLED_BEFORE.search(name) else None


def longest_answer(provider: str, name: str) -> int | None:
    """In tokens, from the catalogue that comes with dspy."""
    limit = _listed(name, *_CATALOGUES.get(provider, (provider,))).get("max_output_tokens")
    return limit if isinstance(limit, int) and limit > 0 else None


def bedrock_route(name: str) -> str:
    """bedrock-mantle knows only plain ids. Inference profiles and ids with a version are bedrock-runtime's."""
    if "anthropic." in name:
        return "bedrock-anthropic" if _MANTLE_CLAUDE.match(name) else BEDROCK_RUNTIME_CLAUDE
    on_runtime = _listed(name, "bedrock", "bedrock_converse")
    return "bedrock-mantle-chat" if _listed(name, "bedrock_mantle") and not on_runtime else "bedrock-chat"


def _listed(name: str, *catalogues: str) -> dict[str, Any]:
    entry: dict[str, Any] = model_info(catalogues[0], name, namespaces=catalogues)
    return entry if entry.get("litellm_provider") in catalogues else {}
