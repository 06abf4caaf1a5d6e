"""An identity for a faulty statement that survives moved lines, reformatting, comments and renamed locals.

Baselines store these, so a change to what is hashed needs a new VERSION and a migration.
"""

import re
from hashlib import sha256

from sentry.flow.trace import values
from sentry.flow.trace.events import Call, Compute, Event, Frame
from sentry.solidity.syntax import nodes
from sentry.support.lazy import pattern

VERSION = 1
_TOKEN = pattern(r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[\w$]+|\S""", re.S)
_SPELLINGS = {"uint": "uint256", "int": "int256", "byte": "bytes1"}
_ORIGINS = {
    "argument": values.ARGUMENT,
    "sender": values.SENDER,
    "value": values.CALLVALUE,
    "storage": values.STORAGE,
    "result": values.RESULT,
}


def of_site(rule: str, frame: Frame, node: nodes.Node) -> str:
    function = frame.function
    end = node.body.start if isinstance(node, nodes.Loop) and node.tests_first else node.end
    source = "" if isinstance(node, nodes.Function) else function.file.text.slice(node.start, end)
    words: list[str] = []
    for token in _TOKEN.findall(source):
        if token[:2] in ("//", "/*") or token in "();":
            continue  # formatters add and drop parentheses
        if token[0] in "\"'":
            token = '""'
        elif token[0].isdigit():
            token = token.replace("_", "").lower()
        elif token in frame.body.local_names and words[-1:] != ["."]:
            token = "$"
        words.append(_SPELLINGS.get(token, token))
    owner = function.contract.name if function.contract else ""
    return digest(rule, owner, function.name, " ".join(words))


def about(rule: str, event: Event) -> str:
    """What happens, and where its operands come from. No name and no spelling goes into it."""
    how = event.how if isinstance(event, Call) else event.operator if isinstance(event, Compute) else ""
    arity = str(len(event.arguments)) if isinstance(event, Call) else ""
    return digest(rule, how, arity, *(name for name, origin in _ORIGINS.items() if event.depends_on(origin)))[:12]


def shape(rule: str, event: Event) -> str:
    """The code's operators and punctuation, without its names."""
    tokens = _TOKEN.findall(event.frame.function.file.text.slice(event.node.start, event.node.end))
    return digest(
        rule, *(token for token in tokens if len(token) == 1 and not token.isalnum() and token not in "();_$")
    )[:12]


def digest(*parts: str) -> str:
    return sha256("\0".join((str(VERSION), *parts)).encode()).hexdigest()[:32]
