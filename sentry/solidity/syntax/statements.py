"""Function bodies, read from their tokens.

tree-sitter has already said whether a body is sound. Reading it again here lets that tree go as soon as the file's
declarations are known, and most bodies are never asked for.
"""

from collections.abc import Callable

from sentry.solidity.syntax import nodes as n
from sentry.solidity.syntax.expressions import Expressions
from sentry.solidity.syntax.tokens import MalformedError, is_name
from sentry.solidity.syntax.yul import read_assembly

_OPENERS, _CLOSERS = frozenset("([{"), frozenset(")]}")


def unparsed(start: int, end: int) -> n.Statement:
    return n.ExpressionStatement(start, end, n.Unparsed(start, end))


class Statements(Expressions):
    __slots__ = ()

    def body(self, start: int, end: int) -> n.Block:
        """Never raises: what cannot be read becomes a statement that holds `Unparsed`."""
        self.load(start, end)
        block = self._block(start) if self.words[0] == "{" else n.Block(start, end, [unparsed(start, end)], False)
        if self.words[self.at]:  # what follows a stray brace may be a guard
            block.statements.append(unparsed(self.start(), end))
        block.end = end
        return block

    def _block(self, start: int) -> n.Block:
        unchecked = self.accept("unchecked")
        self.expect("{")
        words, statements = self.words, []
        while words[self.at] not in ("}", ""):
            statements.append(self._statement())
        self.accept("}")
        return n.Block(start, self.end(), statements, unchecked)

    def _statement(self) -> n.Statement:
        first = self.at
        start = self.starts[first]
        try:
            return _READERS.get(self.words[first], Statements._simple)(self, start)
        except (MalformedError, RecursionError):
            self.at = first
            self._skip_statement()
            return unparsed(start, max(start, self.end()))

    def _skip_statement(self) -> None:
        """To just past a semicolon or a block, or to the end of the enclosing block."""
        words, depth = self.words, 0
        while (word := words[self.at]) and (depth or word != "}"):
            self.at += 1
            depth += (word == "{") - (word == "}")
            if not depth and (word == ";" or (word == "}" and words[self.at] not in ("(", ")", "else", "catch"))):
                return

    def _expression_before(self, closer: str) -> n.Expression:
        """All that stands before the closer, so that a part lost to a syntax error is not silently dropped."""
        words, first = self.words, self.at
        try:
            expression = self.expression()
            if words[self.at] == closer or (closer == ";" and self._lacks_semicolon()):
                return expression
        except MalformedError:
            pass
        self.at, depth = first, 0
        while (word := words[self.at]) not in (";", "") and (depth or word not in (closer, "}")):
            depth = max(0, depth + (word in _OPENERS) - (word in _CLOSERS))
            self.at += 1
        return n.Unparsed(self.starts[first], max(self.starts[first], self.end()))

    def _lacks_semicolon(self) -> bool:
        word = self.words[self.at]
        return word == "}" or (is_name(word) and "\n" in self.source[self.end() : self.start()])

    def _finish(self) -> int:
        """Step over a statement's semicolon, and give its end."""
        if self.words[self.at] == ";":
            self.at += 1
        elif not self._lacks_semicolon():
            raise MalformedError
        return self.ends[self.at]

    def _simple(self, start: int) -> n.Statement:
        if self._declares(self.at):
            return self._declaration(start)
        expression = self._expression_before(";")
        end = self._finish()
        if type(expression) is n.Identifier:
            if expression.name == "_":
                return n.Placeholder(start, end)
            if expression.name == "throw":
                return n.Revert(start, end)
        return n.ExpressionStatement(start, end, expression)

    def _declares(self, at: int) -> bool:
        """Whether a type and a name come next, perhaps as the first of a tuple."""
        words = self.words
        if words[at] == "(":
            at += 1
            while words[at] == ",":
                at += 1
        if words[at] in ("var", "mapping", "function"):
            return True
        if not is_name(words[at]) or words[at] in ("delete", "new"):
            return False
        at, depth = at + 1, 0
        while (word := words[at]) not in (";", "") and (depth or word in (".", "[") or words[at - 1] == "."):
            depth += (word == "[") - (word == "]")
            at += 1
        return is_name(word) and (words[at - 1] != "_" or words[at + 1] in ("=", ";"))

    def _declaration(self, start: int) -> n.Statement:
        untyped = self.words[self.at] == "var" and self.words[self.at + 1] == "(" and self.accept("var")
        variables: list[n.Variable | None] = []
        if self.accept("("):
            while True:
                variables.append(self._tuple_place(untyped))
                if not self.accept(","):
                    break
            self.expect(")")
        else:
            variables.append(self.variable())
        value = self._expression_before(";") if self.accept("=") else None
        return n.Declaration(start, self._finish(), variables, value)

    def _tuple_place(self, untyped: bool) -> n.Variable | None:
        if self.words[self.at] in (",", ")"):
            return None
        if not untyped:
            return self.variable()
        start, name = self.start(), self.name()
        return n.Variable(start, self.end(), name, None, "")

    def _condition(self, keyword: str) -> n.Expression:
        self.expect(keyword)
        self.expect("(")
        condition = self._expression_before(")")
        self.expect(")")
        return condition

    def _if(self, start: int) -> n.Statement:
        condition, then = self._condition("if"), self._statement()
        otherwise = self._statement() if self.accept("else") else None
        return n.If(start, self.end(), condition, then, otherwise)

    def _for(self, start: int) -> n.Statement:
        self.expect("for")
        self.expect("(")
        initial = None if self.accept(";") else self._simple(self.start())
        condition = None if self.words[self.at] == ";" else self._expression_before(";")
        self.expect(";")
        step = None
        if self.words[self.at] != ")":
            step_start, update = self.start(), self._expression_before(")")
            step = n.ExpressionStatement(step_start, self.end(), update)
        self.expect(")")
        body = self._statement()
        return n.Loop(start, self.end(), initial, condition, step, body, True)

    def _while(self, start: int) -> n.Statement:
        condition, body = self._condition("while"), self._statement()
        return n.Loop(start, self.end(), None, condition, None, body, True)

    def _do(self, start: int) -> n.Statement:
        self.expect("do")
        body = self._statement()
        try:
            condition = self._condition("while")
        except MalformedError:  # not raised further, or each enclosing loop would skip this text again
            return unparsed(start, self.end())
        self.accept(";")
        return n.Loop(start, self.end(), None, condition, None, body, False)

    def _return(self, start: int) -> n.Statement:
        self.expect("return")
        value = None if self.words[self.at] in (";", "}") else self._expression_before(";")
        return n.Return(start, self._finish(), value)

    def _emit(self, start: int) -> n.Statement:
        if not is_name(self.words[self.at + 1]):
            return self._simple(start)  # an ordinary name before 0.4.21
        self.expect("emit")
        event = self._expression_before(";")
        return n.Emit(start, self._finish(), event)

    def _revert(self, start: int) -> n.Statement:
        self.expect("revert")
        if self.words[self.at] != ";":
            self._expression_before(";")
        return n.Revert(start, self._finish())

    def _jump(self, start: int) -> n.Statement:
        jump = n.Break if self.name() == "break" else n.Continue
        return jump(start, self._finish())

    def _try(self, start: int) -> n.Statement:
        self.expect("try")
        call = self.expression()
        success = self._clause(self.end(), self.accept("returns"))
        catches = []
        while self.words[self.at] == "catch":
            catch_start = self.start()
            self.at += 1
            self._optional_name()  # Error or Panic
            catches.append(self._clause(catch_start, self.words[self.at] == "("))
        return n.Try(start, self.end(), call, success, catches)

    def _clause(self, start: int, has_parameters: bool) -> n.Clause:
        parameters = self.parameters() if has_parameters else []
        body = self._block(self.start())
        return n.Clause(start, body.end, parameters, body)

    def _unchecked(self, start: int) -> n.Statement:
        return self._block(start) if self.words[self.at + 1] == "{" else self._simple(start)


_READERS: dict[str, Callable[[Statements, int], n.Statement]] = {
    "{": Statements._block,
    "unchecked": Statements._unchecked,
    "if": Statements._if,
    "for": Statements._for,
    "while": Statements._while,
    "do": Statements._do,
    "return": Statements._return,
    "emit": Statements._emit,
    "revert": Statements._revert,
    "break": Statements._jump,
    "continue": Statements._jump,
    "try": Statements._try,
    "assembly": lambda reader, _: read_assembly(reader),
}
