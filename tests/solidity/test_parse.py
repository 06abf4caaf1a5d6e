"""What today's compiler cannot check for us: old syntax, broken files and the limits."""

import contextlib
import random
import re
from pathlib import Path

import pytest

from sentry.solidity.syntax import nodes as n
from sentry.solidity.syntax.parse import parse
from sentry.solidity.syntax.statements import Statements
from sentry.support.limits import MAX_IMPORTS, MAX_NESTING
from sentry.support.sources import UnreadableError
from sentry.support.text import Text


def unit_of(source):
    return parse(Text.decode(source.encode()))


def statements(body):
    return unit_of(f"contract C {{ function f() public {{ {body} }} }}").contracts[0].functions[0].body.statements


def test_an_empty_file_is_clean():
    unit = unit_of("")
    assert (unit.contracts, unit.syntax_errors) == ([], [])


def test_old_declarations():
    unit = unit_of(
        """pragma solidity ^0.4.11;
        contract Old {
            function (uint) internal hook;
            byte flag;
            modifier only { _; }
            function Old() only {}
            function () payable {}
            function fallback() constant returns (uint) {}
        }"""
    )
    contract = unit.contracts[0]
    assert (unit.version, unit.syntax_errors) == ("^0.4.11", [])
    assert [variable.name for variable in contract.variables] == ["hook", "flag"]
    assert contract.variables[1].type.name == "bytes1"
    assert [(f.name, f.kind, f.visibility, f.mutability) for f in contract.functions] == [
        ("only", "modifier", "internal", ""),
        ("constructor", "constructor", "public", ""),
        ("fallback", "fallback", "public", "payable"),
        ("fallback", "function", "public", "view"),
    ]


def test_old_statements():
    throw, single, several, assembly = statements(
        "throw; var a = 2 finney; var (b, , c) = g(); assembly { top: a := caller jump(top) }"
    )
    assert isinstance(throw, n.Revert)
    assert (single.variables[0].type, single.value.value) == (None, 2 * 10**15)
    assert [variable and variable.name for variable in several.variables] == ["b", None, "c"]
    caller = assembly.body.statements[0].expression.value
    assert (type(caller), caller.name) == (n.YulCall, "caller")


@pytest.mark.parametrize(
    ("version", "right"),
    [("^0.8.0", True), (">=0.6.0", True), (">=0.6 <0.9", True), (">=0.6 <0.8.0", False), ("0.7.6", False)],
)
def test_powers_group_by_version(version, right):
    value = unit_of(f"pragma solidity {version}; uint constant X = a ** b ** c;").variables[0].value
    assert isinstance(value.right, n.Binary) == right


def test_usings_and_strings():
    unit = unit_of('using {a as +, L.b} for T global; contract C { using M.L for *; string s = "é\\n" \'"\'; }')
    free, inner = unit.usings[0], unit.contracts[0].usings[0]
    assert (free.paths, free.target.path, free.is_global) == ([("a",), ("L", "b")], ("T",), True)
    assert (inner.paths, inner.target, inner.is_global) == ([("M", "L")], None, False)
    assert unit.contracts[0].variables[0].value.value == 'é\\n"'


@pytest.mark.parametrize("literal", ["0.5", "1e999999999", "9" * 5000], ids=["fraction", "power", "digits"])
def test_numbers_with_no_sane_value(literal):
    assert statements(f"return {literal};")[0].value.value is None


@pytest.mark.parametrize(
    "fault",
    [
        "function bad() public { a = 1 }",
        "function bad() public { if (a { b(); } }",
        "function bad() public { if (a) { b(); }",
        "function bad() public { a(); } }",
        "function bad( public { a(); }",
        "function bad() public { assembly { function g() { x := } }",
        'function bad() public { a = "open; }',
        "uint x = ;",
        "uint x",
        "struct S { uint a;",
        "@ # what",
    ],
)
def test_a_syntax_error_costs_only_its_declaration(fault):
    source = f"""import "a.sol";
    contract A is B(1) {{
        function before() public {{ a = 1; }}
        {fault}
        function later() public {{ a = 2; }}
    }}
    function free() {{}}
    library Z {{ function last() internal {{ a = 3; }} }}"""
    text = Text(source.encode())
    unit = parse(text)
    assert {text.position(offset)[0] for offset in unit.syntax_errors} in ({4}, {6})  # 6 holds the spare brace
    assert [each.path for each in unit.imports] == ["a.sol"]
    assert [function.name for function in unit.functions] == ["free"]
    assert unit.contracts[0].bases[0].path == ("B",)
    assert [
        (contract.name, function.name, function.body.statements[0].expression.value.value)
        for contract in unit.contracts
        for function in contract.functions
        if function.name != "bad"
    ] == [("A", "before", 1), ("A", "later", 2), ("Z", "last", 3)]


def test_a_syntax_error_leaves_a_mark_and_the_other_statements():
    broken, sound = statements("require(a == == b); x = 1;")
    assert isinstance(broken.expression, n.Unparsed)
    assert isinstance(sound.expression, n.Assignment)


@pytest.mark.parametrize(
    ("body", "kinds"),
    [
        ("a = 1\n b = 2;", [n.ExpressionStatement] * 2),
        ("uint a = ; return a", [n.Declaration, n.Return]),
        ("if (a ==) { b(); } return;", [n.If, n.Return]),
        ("for (uint i; i <; ++) {} return;", [n.Loop, n.Return]),
        ("uint a b; return;", [n.ExpressionStatement, n.Return]),
        ("assembly { x := := } return;", [n.ExpressionStatement, n.Return]),
        ("try { a(); } catch {} return;", [n.ExpressionStatement, n.Return]),
    ],
)
def test_a_broken_statement_costs_only_itself(body, kinds):
    block = Statements(source := f"{{ {body} }}").body(0, len(source))
    assert [type(each) for each in block.statements] == kinds


@pytest.mark.parametrize(
    ("code", "declares"),
    [
        ("L.S[2][] memory a;", True),
        ("(, uint a) = g();", True),
        ("address payable a;", True),
        ("mapping(uint => uint) storage m = n;", True),
        ("a.b[c[1]].d = 1;", False),
        ("(a, b) = g();", False),
        ("delete a;", False),
        ("new C();", False),
        ("address(a).transfer(1);", False),
        ("emit(a);", False),
    ],
)
def test_declarations_are_told_from_expressions(code, declares):
    (statement,) = statements(code)
    assert isinstance(statement, n.Declaration) == declares
    assert declares or not isinstance(statement.expression, n.Unparsed)


def test_the_block_of_a_try_is_not_taken_for_call_options():
    (attempt,) = statements("try a.f{value: 1}() { b = 1; } catch Error(string memory why) {} catch { c(); }")
    assert (list(attempt.call.options), len(attempt.success.body.statements)) == (["value"], 1)
    assert [len(clause.parameters) for clause in attempt.catches] == [1, 0]


def test_an_unclosed_contract_is_an_error_and_keeps_its_members():
    unit = unit_of("contract A { function f() public {} contract B { uint x; }")
    assert len(unit.syntax_errors) == 1
    assert [(len(c.functions), len(c.variables)) for c in unit.contracts] == [(1, 0), (0, 1)]


def test_long_chains_inside_the_limits_are_converted():
    expression, terms = statements(f"return {' + '.join(['a.b[i]'] * 1000)};")[0].value, 1
    while isinstance(expression, n.Binary):
        expression, terms = expression.left, terms + 1
    branch, branches = statements(" else ".join(["if (a) { b(); }"] * 1000))[0], 0
    while branch:
        branch, branches = branch.otherwise, branches + 1
    assert (terms, branches) == (1000, 1000)


@pytest.mark.parametrize("size", [MAX_NESTING + 10, MAX_NESTING * 50])
@pytest.mark.parametrize(
    ("opening", "middle", "closing"),
    [("(", "a", ")"), ("a+", "a", ""), ("!", "a", ""), ("{", "", "}"), ("if (a) {} else ", "a", ""), ("(", "", "")],
)
def test_nesting_past_the_limit_is_refused(opening, middle, closing, size):
    with pytest.raises(UnreadableError, match="limit of 2,500 levels"):
        statements(f"{opening * size}{middle}{closing * size};")


def test_too_many_imports_are_refused():
    assert len(unit_of('import "a";' * MAX_IMPORTS).imports) == MAX_IMPORTS
    with pytest.raises(UnreadableError, match="2,000 imports"):
        unit_of('import "a";' * (MAX_IMPORTS + 1))


def mutated(source, chance):
    words = re.findall(r"\w+|\s+|.", source)
    for _ in range(chance.randint(1, 8)):
        at = chance.randrange(len(words))
        words[at : at + chance.choice((0, 1, 1, 9))] = chance.choice(([], [chance.choice(words)], ["é"], ["}"]))
    return "".join(words[: chance.choice((None, None, chance.randrange(len(words))))])


def test_damaged_files_convert_without_a_crash():
    folder = Path(__file__).parents[2] / "node_modules/solmate/src"
    sources = [(folder / name).read_text(encoding="utf-8") for name in ("utils/SSTORE2.sol", "auth/Auth.sol")]
    chance, bodies = random.Random(1), []
    for _ in range(400):
        with contextlib.suppress(UnreadableError):
            unit = unit_of(mutated(chance.choice(sources), chance))
            bodies += [function.body for owner in (unit, *unit.contracts) for function in owner.functions]
    assert sum(isinstance(body, n.Block) for body in bodies) > 1000


def test_transient_and_error_can_be_names():
    source = """struct error { uint code; }
    error Refused(error why);
    contract C {
        uint public transient = 1; uint transient kept; error last; error[] all;
        function f(error memory given) external { error memory copy = given; transient = copy.code; }
    }
    contract D { bool transient; }"""
    unit = parse(Text.decode(source.encode()))
    assert (unit.syntax_errors, [each.name for each in unit.signals]) == ([], ["Refused"])
    variables = [(each.name, each.mutability) for contract in unit.contracts for each in contract.variables]
    assert variables == [("transient", ""), ("kept", "transient"), ("last", ""), ("all", ""), ("transient", "")]
    assert len(unit.contracts[0].functions[0].body.statements) == 2
