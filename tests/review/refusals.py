"""What the hosted providers answer 400 to, as their users report it."""

import re

_NO_SAMPLING = re.compile(r"claude-(?:opus-4[-.][7-9]|[a-z]+-[5-9])|^(?:o\d|gpt-5)")
_LIMITS = {"gpt-4o": 16_384, "gpt-4-turbo": 4096, "openai.gpt-oss-20b": 16_384}


def refusal(request):
    body, model = request.body, request.body.get("model", "")
    is_anthropic = request.path.endswith("/messages")
    for name in ("temperature", "top_p"):
        if name in body and _NO_SAMPLING.search(model):
            return f"`{name}` is deprecated for this model."
    if "claude" in model and {"temperature", "top_p"} <= body.keys():
        return "`temperature` and `top_p` cannot both be specified for this model."
    if model in _LIMITS and request.cap > _LIMITS[model]:
        return f"max_tokens is too large: {request.cap}."
    if "bedrock-mantle" in request.headers.get("authorization", "") and re.search(r"^(?:us|eu|global)\.|:", model):
        return f"The model '{model}' does not exist"
    if is_anthropic and (form := body.get("output_config", {}).get("format")):
        if "anthropic." in model:
            return "output_config.format: Extra inputs are not permitted"
        return next(_schema_faults(form["schema"], {"minimum", "maximum", "oneOf"}, all_required=False), None)
    if (form := body.get("response_format", {}).get("json_schema", {})).get("strict"):
        return next(_schema_faults(form["schema"], {"default", "oneOf"}, all_required=True), None)
    return None


def _schema_faults(schema, unsupported, all_required):
    if found := unsupported & schema.keys():
        yield f"schema: {sorted(found)} are not supported"
    if schema.get("type") == "object" and schema.get("additionalProperties") is not False:
        yield "schema: 'additionalProperties' must be false"
    if all_required and set(schema.get("required", ())) != set(schema.get("properties", ())):
        yield "schema: 'required' must include every property"
    inner = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values(), *schema.get("anyOf", ())]
    for each in [*inner, schema["items"]] if "items" in schema else inner:
        yield from _schema_faults(each, unsupported, all_required)
