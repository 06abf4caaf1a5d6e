"""Values in a canonical form that names no local, parameter or helper."""

from collections.abc import Collection, Mapping

from sentry.facts.summary.forms import Form
from sentry.facts.summary.model import CALLER, CALLVALUE, REVERT, SIGNER, TIME, Expression
from sentry.flow.trace.events import Call, Opaque
from sentry.flow.trace.places import Place, loaded_from
from sentry.flow.trace.values import Value
from sentry.solidity.program.types import Type
from sentry.support.records import Record

_LONGEST_TEXT = 100
_COMMUTATIVE = frozenset(("+", "*", "&", "|", "^", "==", "!=", "&&", "||", "min", "max", "either"))
_SURROUNDINGS = {
    "sender": ("msg.sender", CALLER),
    "origin": ("tx.origin", CALLER),
    "callvalue": ("msg.value", CALLVALUE),
    "timestamp": ("block.timestamp", TIME),
    "number": ("block.number", TIME),
    "calldata": ("msg.data", "$data"),
    "this": ("this", "this"),
    "chainid": ("block.chainid", "chain"),
}
_NO_SUBJECTS: frozenset[str] = frozenset()


class Naming(Record):
    """How this version's names were spelled in the version that it is compared with."""

    earlier: Mapping[str, str] = {}
    positions: Mapping[int, int] = {}  # of the entry point's parameters, where they have moved

    def of(self, name: str) -> str:
        return self.earlier.get(name, name)


def number(value: int, text: str = "") -> Expression:
    return Expression(Form("number", str(value)), _NO_SUBJECTS, text or _spelled(value), value)


def _spelled(value: int) -> str:
    zeros = len(digits := str(value)) - len(digits.rstrip("0"))
    if value > 10**6 and zeros >= 6:
        return f"{digits[:-zeros]}e{zeros}"
    return digits if abs(value) < 2**64 else f"{value:#x}"[:10] + "..."


ZERO = number(0)
NO_REVERT = number(0, REVERT)  # what a call that is made only to check something must not come to


class Expressions:
    """Of one trace."""

    def __init__(self, naming: Naming, required: Collection[object] = ()) -> None:
        """`required` holds the keys of the conditions that the call reverts without."""
        self.naming, self._required = naming, required
        self._known: dict[Value, Expression] = {}

    def __call__(self, value: Value) -> Expression:
        if (known := self._known.get(value)) is None:
            self._known[value] = Expression(Form("again"), _NO_SUBJECTS, "...")  # what a loop's back edge sees
            known = self._known[value] = self._expression(value)
        return known

    def path(self, place: Place) -> str:
        """A variable and its fields. A struct at a computed slot goes by its fields, wherever it is kept."""
        fields = [str(field) for field in place.slot[1:]]
        named = [place.variable.name] if place.variable else [] if fields else [place.name]
        return ".".join(map(self.naming.of, (*named, *fields)))

    def _expression(self, value: Value) -> Expression:
        op = value.op
        if value.number is not None:
            return number(int(value.number), value.label and f"{value.label} ({_spelled(int(value.number))})")
        if op == "cast":
            return self(value.args[0])
        if op in _SURROUNDINGS:
            text, subject = _SURROUNDINGS[op]
            return Expression(Form(text), frozenset((subject,)), text)
        if op == "input":
            position = value.event.position
            name = f"${self.naming.positions.get(position, position)}"
            return Expression(Form("argument", name), frozenset((name,)), value.event.name or name)
        if (stored := value.settled()) is not value:
            return self._just_stored(value, self(stored))
        if place := loaded_from(value):
            return self._load(place)
        if op == "carried":
            start = self(value.args[0])
            return Expression(
                Form("each", "", (start.form,)), start.subjects, "i" if not start.subjects else start.text
            )
        if op == "result" and isinstance(call := value.event, Call):
            return self.answer(call)
        if op == "unknown" and isinstance(unread := value.event, Opaque):
            return self.applied(unread.name, unread.arguments, f"call:{self.naming.of(unread.name)}")
        return self._operation(value)

    def _just_stored(self, load: Value, stored: Expression) -> Expression:
        """It is what was stored, and is still about that variable."""
        held = self._load(load.event.place)
        return Expression(stored.form, stored.subjects | held.subjects, held.text, stored.number)

    def _load(self, place: Place) -> Expression:
        path, keys = self.path(place), [self(key) for key in place.keys]
        form = Form("load", path, _forms(keys))
        root, dot, fields = place.name.partition(".")
        indexes, outer = [f"[{key.text}]" for key in keys], _dimensions(place.variable.type) if place.variable else 0
        text = "".join([root, *indexes[:outer], dot, fields, *indexes[outer:]])
        return Expression(form, _subjects(keys, f"storage:{path}"), _cut(text))

    def answer(self, call: Call) -> Expression:
        name = call.name or call.how
        target, asked = self(call.target), self.applied(name, call.arguments, f"call:{self.naming.of(name)}")
        form, text = Form("answer", asked.form.name, (target.form, *asked.form.parts)), f"{target.text}.{asked.text}"
        return Expression(form, target.subjects | asked.subjects, _cut(text, f"{name}(...)"))

    def applied(self, name: str, arguments: tuple[Value, ...], *subjects: str) -> Expression:
        given = [self(argument) for argument in arguments]
        form = Form("applied", self.naming.of(name), _forms(given))
        text = f"{name}({', '.join(each.text for each in given)})"
        return Expression(form, _subjects(given, *subjects), _cut(text, f"{name}(...)"))

    def _deciding(self, condition: Value) -> Value:
        """The way to an early return leads past each `if ... revert`, and those decide nothing about the result."""
        if condition.op != "&&":
            return condition
        left, right = self._deciding(condition.args[0]), condition.args[1]
        if left.key in self._required or right.key in self._required:
            return right if left.key in self._required else left
        return condition if left is condition.args[0] else Value("&&", (left, right))

    def _operation(self, value: Value) -> Expression:
        op, data = str(value.op), value.data
        if op == "pure":
            return self.applied(str(data), value.args)
        args = (*value.args[:2], self._deciding(value.args[2])) if op == "select" else value.args
        parts = [self(arg) for arg in args]
        if op in ("field", "with") and isinstance(data, str):
            data = self.naming.of(data)
        detail = data if op in ("field", "with", "item", "constant", "symbol", "selector", "environment") else ""
        form = Form(op, str(detail), tuple(sorted(_forms(parts))) if op in _COMMUTATIVE else _forms(parts))
        subjects = _subjects(parts, *([SIGNER] if op in ("signer", "verified") else []))
        if op == "field" and parts[0].is_argument:  # a parameter's field is a subject of its own
            form = Form("argument", f"{parts[0].form.name}.{data}")
            subjects = frozenset((form.name,))
        return Expression(form, subjects, _cut(value.label or _text(op, value.data, parts)))


def _dimensions(type: Type) -> int:
    return 1 + _dimensions(type.element) if type.element else 0


def _text(op: str, data: object, parts: list[Expression]) -> str:
    texts = [part.text for part in parts]
    if op == "field":
        return str(data) if texts[0].startswith("blank") else f"{texts[0]}.{data}"  # of a struct built in memory
    if op == "index" and texts[1].startswith("tuple("):  # a slice
        return f"{texts[0]}[{texts[1][6:-1].replace(', ', ':', 1)}]"
    if op == "index":
        return f"{texts[0]}[{texts[1]}]"
    if op in ("item", "with", "decode", "select", "either"):
        return max(texts[:2], key=len) if op in ("select", "either") else texts[0]
    if not parts:
        return str(data or op)
    if len(parts) == 2 and not op.isalpha():
        return f" {op} ".join(
            f"({text})" if part.number is None and " " in text and op in "*/%&>><<" else text
            for part, text in zip(parts, texts, strict=True)
        )
    return f"{op}({', '.join(texts)})"


def _subjects(parts: list[Expression], *own: str) -> frozenset[str]:
    return frozenset(own).union(*[part.subjects for part in parts])


def _forms(parts: list[Expression]) -> tuple[Form, ...]:
    return tuple([part.form for part in parts])


def _cut(text: str, instead: str = "") -> str:
    return text if len(text) <= _LONGEST_TEXT else instead or text[: _LONGEST_TEXT - 3] + "..."
