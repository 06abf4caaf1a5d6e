"""Inline assembly, converted to the same statements as Solidity."""

from sentry.solidity.syntax import nodes as n
from sentry.solidity.syntax.literals import is_string, number_value, string_value
from sentry.solidity.syntax.tokens import MalformedError, Tokens, is_name

_KEYWORDS = frozenset(("let", "if", "for", "switch", "function", "leave", "break", "continue"))
# Before 0.5 these could be written without parentheses.
_BARE_CALLS = frozenset(
    "address calldatasize caller callvalue codesize coinbase difficulty gas gaslimit gasprice invalid msize "  # noqa: SIM905
    "number origin pc returndatasize stop timestamp".split()
)


def read_assembly(tokens: Tokens) -> n.Statement:
    start = tokens.start()
    while tokens.words[tokens.at] not in ("{", ";", "}", ""):  # the keyword, a dialect and flags
        tokens.at += 1
    reader = _Yul(tokens)
    body = reader.block()
    return n.Assembly(start, body.end, body, reader.functions)


class _Yul:
    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.functions: list[n.Function] = []

    def block(self) -> n.Block:
        tokens = self.tokens
        start = tokens.start()
        tokens.expect("{")
        statements = []
        while not tokens.accept("}"):
            if statement := self._statement():
                statements.append(statement)
        return n.Block(start, tokens.end(), statements, False)

    def _statement(self) -> n.Statement | None:
        tokens = self.tokens
        start, word = tokens.start(), tokens.words[tokens.at]
        if word == "{":
            return self.block()
        if word not in _KEYWORDS:
            return self._call_or_assignment(start)
        tokens.at += 1
        match word:
            case "let":
                variables: list[n.Variable | None] = [*self._variables()]
                value = self._expression() if self._assigns() else None
                return n.Declaration(start, tokens.end(), variables, value)
            case "if":
                condition, then = self._expression(), self.block()
                return n.If(start, then.end, condition, then, None)
            case "for":
                initial, condition, step, body = self.block(), self._expression(), self.block(), self.block()
                return n.Loop(start, body.end, initial, condition, step, body, True)
            case "switch":
                return self._switch(start)
            case "function":
                self._function(start)
                return None
            case "leave":
                return n.Return(start, tokens.end(), None)
            case "break":
                return n.Break(start, tokens.end())
        return n.Continue(start, tokens.end())

    def _call_or_assignment(self, start: int) -> n.Statement | None:
        tokens = self.tokens
        target = self._expression()
        if tokens.words[tokens.at] == ",":
            items: list[n.Expression | None] = [target]
            while tokens.accept(","):
                items.append(self._expression())
            target = n.Tuple(start, tokens.end(), items)
        if self._assigns():
            value = self._expression()
            return n.ExpressionStatement(start, value.end, n.Assignment(start, value.end, "=", target, value))
        if tokens.accept(":"):
            return None  # a jump label
        return n.ExpressionStatement(start, target.end, target)

    def _assigns(self) -> bool:
        tokens = self.tokens
        if tokens.words[tokens.at] == ":" and tokens.words[tokens.at + 1] == "=":
            tokens.at += 2
            return True
        return tokens.accept(":=")

    def _variables(self) -> list[n.Variable]:
        tokens = self.tokens
        enclosed = tokens.accept("(")
        variables = []
        while tokens.words[tokens.at] != ")":
            start, name = tokens.start(), tokens.name()
            variables.append(n.Variable(start, tokens.end(), name, None, ""))
            if not tokens.accept(","):
                break
        if enclosed:
            tokens.expect(")")
        return variables

    def _switch(self, start: int) -> n.Statement:
        tokens = self.tokens
        subject = self._expression()
        cases: list[tuple[n.Expression | None, n.Block]] = []
        while tokens.accept("case"):
            cases.append((self._expression(), self.block()))
        if tokens.accept("default"):
            cases.append((None, self.block()))
        return n.Switch(start, tokens.end(), subject, cases)

    def _function(self, start: int) -> None:
        tokens = self.tokens
        name, parameters = tokens.name(), self._variables()
        header_end = tokens.end()
        returns = self._variables() if tokens.accept("-") and tokens.accept(">") else []
        body = self.block()
        self.functions.append(
            n.Function(
                start,
                body.end,
                name,
                "function",
                parameters,
                returns,
                visibility="internal",
                mutability="",
                virtual=False,
                overrides=False,
                modifiers=[],
                header_end=header_end,
                convert_body=lambda: body,
            )
        )

    def _expression(self) -> n.Expression:
        tokens = self.tokens
        words, at = tokens.words, tokens.at
        word, start = words[at], tokens.starts[at]
        end = start + len(word)
        tokens.at = at + 1
        if not (word.isidentifier() or is_name(word)):
            if word[:1].isdigit():
                return n.Number(start, end, number_value(word))
            if is_string(word):
                return n.String(start, end, string_value(word))
            raise MalformedError
        if words[at + 1] == "(":
            tokens.at = at + 2
            arguments = tokens.listed(self._expression)
            return n.YulCall(start, tokens.ends[tokens.at], word, arguments)
        if word in ("true", "false"):
            return n.Boolean(start, end, word == "true")
        if word in _BARE_CALLS and words[tokens.at] not in (".", ":="):
            return n.YulCall(start, end, word, [])
        path: n.Expression = n.Identifier(start, end, word)
        while words[tokens.at] == ".":
            tokens.at += 1
            name = tokens.name()
            path = n.Member(start, tokens.end(), path, name)
        return path
