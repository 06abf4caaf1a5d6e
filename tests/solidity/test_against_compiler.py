"""Our tree against solc's, on generated programs. Needs `npm ci`."""

import json
import random
import subprocess
from pathlib import Path

from benchmarks.compare_trees import compare, difference
from sentry.solidity.syntax.parse import parse
from sentry.support.text import Text

ROOT = Path(__file__).parents[2]
BINARY = ["||", "&&", "==", "!=", "<", ">", "<=", ">=", "|", "^", "&", "<<", ">>", "+", "-", "*", "/", "%", "**"]
# In a template, each capital letter stands for a random expansion of that rule.
GRAMMAR = {
    "E": [*(f"O {operator} E" for operator in BINARY), *["O"] * 10, "O ? E : E", "P = E", "P += E", "P <<= E"],
    "O": [
        "P",
        "P",
        "P",
        "!O",
        "- O",
        "~O",
        "++P",
        "--P",
        "P++",
        "P--",
        "1 ether",
        "0x1f",
        "2.5e3",
        'unicode"é"',
        "true",
    ],
    "P": [
        *["a", "b", "c", "P.m", "P[E]", "P[E:E]", "P(E, E)", "P()", "P({x: E, y: E})", "P.m{value: E}(E)", "(E)"],
        *["(E, E)", "[E, E]", "uint8(E)", "payable(E)", "type(uint).max", "new t(E)", "new uint[](E)", "P /* ; */ .m"],
        "new t{salt: E}(E)",
    ],
    "S": [
        *["a = E;", "f(E);", "uint x = E;", "t.u[] memory x = E;", "(uint x, , bool y) = E;", "(a, , b) = E;"],
        *["if (E) { S } else { S }", "if (E) return E; else if (E) f(E);", "for (uint i; E; E) { S continue; }"],
        *["for (;;) break;", "while (E) { S }", "do { S } while (E);", "emit t.e(E);", "revert e(E);", "return;"],
        *["delete a.b[E];", "try a.f(E) returns (uint x) { S } catch (bytes memory) { S }", "assembly { Y Y }"],
    ],
    "Y": [
        *["let x := V", "x, y := g(V)", "x.slot := V", "sstore(V, V)", "if V { Y }", "{ Y Y }"],
        *["for { let i := 0 } V { Y } { Y break }", "switch V case 0 { Y } default { Y }"],
    ],
    "V": ["x", "p.offset", "0x20", "true", '"s"', "caller()", "add(V, V)", "g(V)"],
}
LEAVES = {"E": "a", "O": "b", "P": "c", "S": "a = b;", "Y": "x := 1", "V": "y"}


def expand(template, depth, chance):
    def symbol(letter):
        if letter not in GRAMMAR:
            return letter
        return expand(chance.choice(GRAMMAR[letter]), depth - 1, chance) if depth else LEAVES[letter]

    return "".join(map(symbol, template))


def test_generated_programs_have_the_compilers_tree():
    chance = random.Random(1)
    template = "contract t { uint v = E; function f() public m(E) { S S S unchecked { a = E; } } }"
    sources = [expand(template, chance.randint(2, 7), chance) for _ in range(400)]
    failures = [(result, source) for source, result in zip(sources, compare(sources), strict=True) if result != "same"]
    assert sorted(failures, key=lambda failure: len(failure[1]))[:3] == []


def test_real_libraries_have_the_compilers_tree():
    names = ["solmate/src/tokens/ERC721.sol", "solady/src/auth/Ownable.sol", "solady/src/utils/LibSort.sol"]
    names += ["@openzeppelin/contracts/governance/Governor.sol", "@openzeppelin/contracts/utils/types/Time.sol"]
    sources = [(ROOT / "node_modules" / name).read_text(encoding="utf-8") for name in names]
    assert list(compare(sources)) == ["same"] * len(names)


def test_the_comparison_notices_a_difference():
    assert "'+'" in difference(["Block", [["Binary", "+"]]], ["Block", [["Binary", "-"]]])


def test_powers_group_to_the_left_as_the_old_compiler_groups_them():
    source = "pragma solidity ^0.4.24; contract C { uint a; uint v = a ** a ** a; }"
    script = "console.log(require('solc-0.4').compileStandardWrapper(require('fs').readFileSync(0, 'utf8')))"
    request = {
        "language": "Solidity",
        "sources": {"a": {"content": source}},
        "settings": {"outputSelection": {"*": {"": ["ast"]}}},
    }
    answer = subprocess.run(["node", "-e", script], input=json.dumps(request).encode(), capture_output=True, cwd=ROOT)
    expected = json.loads(answer.stdout)["sources"]["a"]["ast"]["nodes"][1]["nodes"][1]["value"]["leftExpression"]
    left = parse(Text(source.encode())).contracts[0].variables[1].value.left
    assert f"{left.start}:{left.end - left.start}:0" == expected["src"]
