"""Seeded Solidity functions over one fixed storage, and small edits to them."""

import re
from random import Random

PRELUDE = """
    struct Pair { uint64 x; int32 y; }
    uint256 a;
    uint128 b; int64 c; uint8 d; bool flag;
    mapping(uint256 => uint256) m;
    uint256[] list;
    mapping(uint256 => Pair) pairs;
    event Seen(uint256 indexed what, int64 how, bytes4 tag);
    uint256 constant UNIT = 10 ** 3 / 8 * 0.8;
    modifier counted(uint8 by) { unchecked { d += by; } _; if (flag) a ^= 1; }
    function bump(uint256 n) internal returns (uint256) { a = a % 1000 + n % 7; return a; }
    function least(uint256 x, uint256 y) internal pure returns (uint256) { if (x < y) return x; return y; }
    function grow(Pair memory p) internal pure { p.x = p.x / 2 + 1; }
"""
PARAMETERS = {"p": "uint256", "q": "uint8", "r": "int64", "w": "bytes4"}
NAMES = {
    "uint256": ["p", "a", "u", "m[p % 3]", "m[q % 3]", "list.length", "UNIT"],
    "uint128": ["b"],
    "uint64": ["pairs[q % 2].x", "held.x", "other.x"],
    "uint8": ["q", "d"],
    "int256": ["int256(r)", "int256(c)"],
    "int64": ["r", "c"],
    "int32": ["pairs[p % 2].y", "held.y"],
}
TARGETS = {name: kind for kind in NAMES for name in NAMES[kind] if not re.search(r"length|UNIT|int256|^[pqr]$", name)}
OPCODES = "add sub mul div sdiv mod smod exp and or xor shl shr sar byte signextend lt gt slt sgt eq".split()  # noqa: SIM905
EDITS = [
    (" < ", " <= "), (" > ", " >= "), (" == ", " != "), (" + ", " - "), (" * ", " + "), (" && ", " || "),
    (" += ", " = "), (" >> ", " << "), ("unchecked {", "{"), ("break;", "continue;"), ("slt(", "lt("),
    ("sar(", "shr("), (" % 3", " % 2"),
    ("other = held;", "other = Pair(held.x, held.y);"), ("i < ", "i <= "), (" / ", " % "), ("Packed", ""),
    ("i++", "++i"), ("i++", "i += 1"), ("u += ", "u = u + "), (" + ", " + 0 + "), ("if (", "if (true && "),
    (r"require\((.*?)\);", r"if (!(\1)) revert();"), (r"\((\w+) < (\w+)\)", r"(\2 > \1)"),
    (r"least\((\w+), (\w+)\)", r"(\1 > \2 ? \2 : \1)"), (r"\n(.*);\n(.*);\n", r"\n\2;\n\1;\n"), (r"\n.*;\n", r"\n"),
]  # fmt: skip


class Generator:
    def __init__(self, seed):
        self.random = Random(seed)

    def pick(self, *choices):
        chosen = self.random.choice(choices)
        return chosen() if callable(chosen) else chosen

    def number(self, kind, depth=2):
        if not depth or self.random.random() < 0.2:
            return self.pick(*NAMES[kind], lambda: f"{kind}({self.pick(0, 1, 2, 7, 100)})")

        def own():
            return self.number(kind, depth - 1)

        def cast():
            source = self.pick(*NAMES)
            between = ("u" if kind[0] == "u" else "") + source.removeprefix("u")
            return f"{kind}({between}({self.number(source, depth - 1)}))"

        forms = [
            lambda: f"({own()} {self.pick('+', '-', '*', '/', '%', '&', '|', '^', '+', '/')} {own()})",
            lambda: f"({own()} {self.pick('>>', '<<')} {self.number('uint8', 0)})",
            lambda: f"({own()} ** (q % 3))",
            lambda: f"({self.truth(depth - 1)} ? {own()} : {own()})",
            lambda: f"({'~' if kind[0] == 'u' else self.pick('-', '~')}{own()})",
            cast,
            cast,
        ]
        if kind == "uint256":
            forms += [
                lambda: f"least({own()}, {own()})",
                lambda: f"bump({own()})",
                lambda: f"{self.pick('mulmod', 'addmod')}({own()}, {own()}, {own()})",
                lambda: f"uint256(keccak256(abi.encode{self.pick('', 'Packed')}(w, r, {own()}, few)))",
                lambda: f"uint256(uint8(bytes2(w)[q % 3])) + few[{own()} % 2]",
                lambda: f"uint256(bytes32(abi.encodePacked(r, w, {own()})))",
            ]
        return self.pick(*forms)

    def truth(self, depth=1):
        kind = self.pick(*NAMES)
        forms = [lambda: f"({self.number(kind, depth)} {self.pick('<', '>', '==', '<=', '!=')} {self.number(kind, 0)})"]
        if depth:
            forms.append(lambda: f"({self.truth(depth - 1)} {self.pick('&&', '||')} !{self.truth(depth - 1)})")
        return self.pick(*forms, *forms, "flag")

    def assignment(self):
        target = self.pick(*TARGETS)
        return f"{target} {self.pick('=', '=', '+=', '-=', '^=')} {self.number(TARGETS[target])};"

    def statement(self, depth, in_loop=False):
        def inner(in_loop=in_loop):
            return " ".join(self.statement(depth - 1, in_loop) for _ in range(self.random.randint(1, 2)))

        forms = [
            self.assignment,
            self.assignment,
            lambda: f"unchecked {{ {self.assignment()} }}",
            lambda: f"unchecked {{ {self.assignment()} }}",
            lambda: f"require({self.truth()} || q < 200);",
            lambda: f"emit Seen(u, {self.number('int64', 0)}, w << 4);",
            lambda: f"if ({self.truth()}) {self.pick('return u;', *['break;', 'continue;'] * in_loop)}",
            lambda: (
                f"assembly {{ u := {self.pick(*OPCODES)}({self.pick('p', 'u', 'q', 'r', 3)}, {self.pick(*'puw')}) }}"
            ),
            lambda: self.pick(
                *("list.push(u);", "if (list.length > 0) list.pop();", "delete pairs[q % 2];", "other = held;"),
                *("grow(other);", "pairs[p % 2] = held;", "held = pairs[q % 2];", "(a, u) = (u, a);"),
                *("few[q % 2] = u;", "if (q < list.length) u ^= list[q];", "list = few;", "flag = !flag;"),
            ),
        ]
        if depth:
            forms.append(lambda: f"if ({self.truth()}) {{ {inner()} }} else {{ {inner()} }}")
        if depth and not in_loop:
            forms.append(lambda: f"for (uint256 i; i < q % 3; i++) {{ u ^= i; {inner(True)} }}")
        return self.pick(*forms)

    def function(self):
        parameters = ", ".join(f"{kind} {name}" for name, kind in PARAMETERS.items())
        body = "\n".join(self.statement(2) for _ in range(self.random.randint(3, 5)))
        return (
            f"function f({parameters}) external {self.pick('', '', 'counted(q)')} returns (uint256 u) {{ "
            f"Pair memory held = Pair(q, 1); Pair memory other; uint256[] memory few = new uint256[](2); u = p;\n"
            f"{body}\nu ^= held.x; u ^= other.x; }}"
        )

    def mutant(self, function):
        head, _, body = function.partition("\n")
        body = f"\n{body}"
        for old, new in self.random.sample(EDITS, len(EDITS)):
            found = list(re.finditer(old if "\\" in old else re.escape(old), body))
            if found and (match := self.random.choice(found)):
                return head + body[: match.start()] + match.expand(new) + body[match.end() :]
        return function.replace("u = p;", "u = p + 0;")


def contract(*functions):
    return f"pragma solidity ^0.8.20;\ncontract Case {{{PRELUDE}" + "\n".join(functions) + "\n}\n"
