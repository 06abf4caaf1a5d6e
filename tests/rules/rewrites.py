"""Changes to a contract that keep its meaning, and changes that wreck it."""

import re

from sentry.solidity.syntax import nodes
from sentry.solidity.syntax.parse import parse
from sentry.support.text import Text

TOKEN = re.compile(r'pragma[^;]*;|"[^"\n]*"|[\w$]+(?:\.\d+)?|:=|=>|[-+*/%<>=!&|^]{1,3}|\S')


def without_comments(code):
    return re.sub(r"//.*", "", code)


def reformatted(code, rng):
    return "".join(token + rng.choice([" ", " ", "\n", "\t", "  \n  "]) for token in TOKEN.findall(code))


def commented(code, rng):
    asides = [" ", " ", " ", " /* owner = msg.sender; } */ ", " // assembly { require(false);\n", " /** é */ "]
    return "".join(token + rng.choice(asides) for token in TOKEN.findall(code))


def reordered(code, rng):
    for contract in reversed(parse(Text.decode(code.encode())).contracts):
        bodies = [code[function.start : function.end] for function in contract.functions]
        rng.shuffle(bodies)
        for function, body in zip(reversed(contract.functions), bodies, strict=True):
            code = code[: function.start] + body + code[function.end :]
    return code


def _locals(statement):
    if isinstance(statement, nodes.Declaration):
        return [variable.name for variable in statement.variables if variable]
    inner = getattr(statement, "statements", None) or [
        getattr(statement, part, None) for part in ("initial", "body", "then", "otherwise")
    ]
    return [name for child in inner if child for name in _locals(child)]


def renamed(code, rng):
    functions = [
        function for contract in parse(Text.decode(code.encode())).contracts for function in contract.functions
    ]
    for function in reversed(functions):
        text = code[function.start : function.end]
        for name in sorted(set(_locals(function.body))):
            text = re.sub(rf"(?<![.\w]){name}\b", f"v{rng.randrange(10**9)}", text)
        code = code[: function.start] + text + code[function.end :]
    return code


def mutated(code, rng):
    tokens = TOKEN.findall(code)
    for _ in range(min(rng.randint(1, 8), len(tokens))):
        at, other = rng.randrange(len(tokens)), rng.randrange(len(tokens))
        words = [token for token in tokens if token[0].isalnum() == tokens[at][0].isalnum()]
        # Most changes put a word for a word, so that the code still parses and reaches the rules.
        choices = [[rng.choice(words)]] * 5 + [[], [tokens[at]] * 2, tokens[other : other + rng.randint(1, 12)]]
        tokens[at : at + 1] = rng.choice(choices)
    return " ".join(tokens)
