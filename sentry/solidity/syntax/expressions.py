"""Expressions and type names, grouped as the compiler groups them.

The tree-sitter grammar groups them wrongly: it reads `a + b.c * d` as `((a + b).c) * d`. So they are read from their
tokens, by precedence.
"""

from sentry.solidity.syntax import nodes as n
from sentry.solidity.syntax.literals import ELEMENTARY, UNITS, is_string, number_value, string_value
from sentry.solidity.syntax.tokens import MalformedError, Tokens, is_name

_LOOSEST_FIRST = ("||", "&&", "== !=", "< > <= >=", "|", "^", "&", "<< >> >>>", "+ -", "* / %", "**")
_PRECEDENCE = {operator: level for level, row in enumerate(_LOOSEST_FIRST, 1) for operator in row.split()}
_ASSIGNMENTS = frozenset(("=", "+=", "-=", "*=", "/=", "%=", "^=", "&=", "|=", "<<=", ">>=", ">>>="))
_PREFIXES = frozenset(("!", "-", "+", "~", "++", "--", "delete"))
_SUFFIXES = frozenset((".", "(", "[", "{", "++", "--"))
_KEYWORDS = frozenset((*ELEMENTARY, "payable", "true", "false", "new", "delete"))
_LOCATIONS = frozenset(("memory", "storage", "calldata"))
_FUNCTION_ATTRIBUTES = frozenset(("internal", "external", "pure", "view", "payable", "constant"))


class Expressions(Tokens):
    __slots__ = ("power_groups_right",)

    def __init__(self, source: str) -> None:
        super().__init__(source)
        self.power_groups_right = True

    def remainder(self) -> n.Expression:
        """All the tokens that are left, but for a closing semicolon, as one expression."""
        first = self.at
        try:
            expression = self.expression()
            self.accept(";")
            self.expect("")
        except MalformedError:
            return n.Unparsed(self.starts[first], self.starts[-1])
        return expression

    def expression(self) -> n.Expression:
        start = self.starts[self.at]
        left = self._operand()
        word = self.words[self.at]
        if word in _PRECEDENCE:
            left = self._binary(start, left, 1)
            word = self.words[self.at]
        if word in _ASSIGNMENTS:
            self.at += 1
            value = self.expression()
            return n.Assignment(start, self.ends[self.at], word, left, value)
        if word == "?":
            self.at += 1
            then = self.expression()
            self.expect(":")
            otherwise = self.expression()
            return n.Conditional(start, self.end(), left, then, otherwise)
        return left

    def _binary(self, start: int, left: n.Expression, loosest: int) -> n.Expression:
        words = self.words
        while (level := _PRECEDENCE.get(operator := words[self.at], 0)) >= loosest:
            self.at += 1
            tighter = level if operator == "**" and self.power_groups_right else level + 1
            right = self._binary(self.starts[self.at], self._operand(), tighter)
            left = n.Binary(start, self.ends[self.at], operator, left, right)
        return left

    def _operand(self) -> n.Expression:
        words, ends, at = self.words, self.ends, self.at
        word, start = words[at], self.starts[at]
        self.at = at + 1
        operand: n.Expression
        if word.isidentifier() and word not in _KEYWORDS:
            operand = n.Identifier(start, ends[at + 1], word)
        elif word in _PREFIXES:
            operand = self._operand()
            return n.Unary(start, self.end(), word, operand, True)
        else:
            operand = self._primary(word, start, start + len(word))
        while (word := words[self.at]) in _SUFFIXES:
            if word == "{" and words[self.at + 2 : self.at + 3] != [":"]:
                break  # the block of a `try`
            self.at += 1
            if word == ".":
                name = self.name()
                operand = n.Member(start, ends[self.at], operand, name)
            elif word == "(":
                names, arguments = self.arguments()
                operand = n.Call(start, ends[self.at], operand, arguments, names, {})
            elif word == "[":
                operand = self._subscript(start, operand)
            elif word == "{":
                operand = self._call_with_options(start, operand)
            else:
                operand = n.Unary(start, self.end(), word, operand, False)
        return operand

    def _primary(self, word: str, start: int, end: int) -> n.Expression:
        if is_name(word):
            if word in ELEMENTARY or word == "payable":
                if word == "address" and self.accept("payable"):
                    end = self.end()
                return n.TypeExpression(start, end, n.ElementaryType(start, end, ELEMENTARY.get(word, "address")))
            if word in ("true", "false"):
                return n.Boolean(start, end, word == "true")
            if word == "new":
                created = self.type_name()
                return n.New(start, created.end, created)
            return n.Identifier(start, end, word)
        if word == "(":
            items = self._items(")")
            if len(items) == 1 and items[0] is not None:
                return items[0]
            return n.Tuple(start, self.end(), items)
        if word == "[":
            elements = [item for item in self._items("]") if item is not None]
            return n.ArrayLiteral(start, self.end(), elements)
        if is_string(word):
            value = string_value(word)
            while is_string(self.words[self.at]):
                value += string_value(self.words[self.at])
                self.at += 1
            return n.String(start, self.end(), value)
        if word.removeprefix(".")[:1].isdigit():
            if unit := UNITS.get(self.words[self.at]):
                self.at += 1
            return n.Number(start, self.end(), number_value(word, unit or 1))
        raise MalformedError

    def _items(self, closer: str) -> list[n.Expression | None]:
        items: list[n.Expression | None] = []
        if self.accept(closer):
            return items
        while True:
            items.append(None if self.words[self.at] in (",", closer) else self.expression())
            if not self.accept(","):
                self.expect(closer)
                return items

    def _subscript(self, start: int, base: n.Expression) -> n.Expression:
        low = None if self.words[self.at] in (":", "]") else self.expression()
        if self.accept("]"):
            return n.Index(start, self.end(), base, low)
        self.expect(":")
        high = None if self.words[self.at] == "]" else self.expression()
        self.expect("]")
        return n.Slice(start, self.end(), base, low, high)

    def _call_with_options(self, start: int, callee: n.Expression) -> n.Expression:
        options = dict(zip(*self._named(), strict=True))
        while self.accept("{"):
            options.update(zip(*self._named(), strict=True))
        if not self.accept("("):
            return callee  # options with no call do nothing
        names, arguments = self.arguments()
        return n.Call(start, self.end(), callee, arguments, names, options)

    def arguments(self) -> tuple[list[str], list[n.Expression]]:
        """The names and values that follow a call's opening parenthesis."""
        if self.words[self.at] == "{":
            self.at += 1
            named = self._named()
            self.expect(")")
            return named
        return [], self.listed(self.expression)

    def _named(self) -> tuple[list[str], list[n.Expression]]:
        names, values = [], []
        while self.words[self.at] != "}":
            names.append(self.name())
            self.expect(":")
            values.append(self.expression())
            if not self.accept(","):
                break
        self.expect("}")
        return names, values

    def type_name(self) -> n.TypeName:
        start = self.start()
        result = self._base_type(start)
        while self.accept("["):
            length = None if self.words[self.at] == "]" else self.expression()
            self.expect("]")
            result = n.ArrayType(start, self.end(), result, length)
        return result

    def _base_type(self, start: int) -> n.TypeName:
        if name := ELEMENTARY.get(self.words[self.at]):
            self.at += 1
            if name == "address":
                self.accept("payable")
            return n.ElementaryType(start, self.end(), name)
        if self.accept("mapping"):
            self.expect("(")
            key = self.type_name()
            self._optional_name()
            self.expect("=>")
            value = self.type_name()
            self._optional_name()
            self.expect(")")
            return n.MappingType(start, self.end(), key, value)
        if self.accept("function"):
            self.parameters()
            while self.words[self.at] in _FUNCTION_ATTRIBUTES:
                self.at += 1
            if self.accept("returns"):
                self.parameters()
            return n.FunctionType(start, self.end())
        path = self.path()
        return n.NamedType(start, self.end(), path)

    def _optional_name(self) -> str:
        if is_name(word := self.words[self.at]):
            self.at += 1
            return word
        return ""

    def variable(self) -> n.Variable:
        words, at = self.words, self.at
        start = self.starts[at]
        declared: n.TypeName | None
        if (elementary := ELEMENTARY.get(words[at])) and words[at + 1] not in ("[", "payable"):
            self.at = at + 1
            declared = n.ElementaryType(start, self.ends[at + 1], elementary)
        else:
            declared = None if self.accept("var") else self.type_name()
        location = self.name() if words[self.at] in _LOCATIONS else ""
        name = self._optional_name()
        return n.Variable(start, self.ends[self.at], name, declared, location)

    def parameters(self) -> list[n.Variable]:
        self.expect("(")
        return self.listed(self.variable)

    def invocation(self) -> n.Invocation:
        start = self.start()
        path = self.path()
        arguments = self.arguments()[1] if self.accept("(") else []
        return n.Invocation(start, self.end(), path, arguments)
