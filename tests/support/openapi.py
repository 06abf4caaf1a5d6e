"""GitHub's own API description and event payloads, from npm."""

import copy
import json
import re
from functools import cache

from jsonschema import Draft4Validator

from tests.support.project import CHECKOUT

_OCTOKIT = CHECKOUT / "node_modules/@octokit"


@cache
def _load(name):
    assert (_OCTOKIT / name).exists(), "run `npm ci` first"
    return json.loads((_OCTOKIT / name).read_bytes())


def _description():
    return _load("openapi/generated/api.github.com.json")


def _resolved(node):
    while "$ref" in node:
        _, _, kind, name = node["$ref"].split("/")
        node = _description()["components"][kind][name]
    return node


def example(name):
    return copy.deepcopy(_description()["components"]["examples"][name]["value"])


def event_payload(name, action=None):
    (event,) = [event for event in _load("webhooks-examples/api.github.com/index.json") if event["name"] == name]
    return copy.deepcopy(next(payload for payload in event["examples"] if payload.get("action") == action))


@cache
def _routes():
    # Fewest parameters first, so that issues/comments/{id} wins over issues/{number}/{...}.
    paths = sorted(_description()["paths"].items(), key=lambda item: item[0].count("{"))
    return [
        (re.sub(r"\{[^}]+\}", "[^/]+", path), item)
        for path, item in paths
        if path.startswith(("/repos", "/user", "/orgs"))
    ]


def check_request(verb, path, query, body):
    """Raises unless GitHub documents this request. Returns the operation's id."""
    shape = path.count("/")
    operation = next(
        item[verb.lower()]
        for pattern, item in _routes()
        if pattern.replace("[^/]", "").count("/") == shape and verb.lower() in item and re.fullmatch(pattern, path)
    )
    parameters = {p["name"]: p for p in map(_resolved, operation.get("parameters", [])) if p["in"] == "query"}
    for name, value in query.items():
        schema = _resolved(parameters[name]["schema"])
        _validate(int(value) if schema["type"] == "integer" else value, schema)
    if "requestBody" in operation:
        _validate(body, operation["requestBody"]["content"]["application/json"]["schema"])
    else:
        assert body is None
    return operation["operationId"]


def _validate(value, schema):
    Draft4Validator({**schema, "components": _description()["components"]}).validate(value)
