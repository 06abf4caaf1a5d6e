import pytest

from sentry.solidity.program.project import Program
from tests.engine import Memory

NAMESAKES = {
    "a/Token.sol": "contract Token {}",
    "b/Token.sol": "contract Token {}",
    "b/Theirs.sol": 'import "./Token.sol"; contract Theirs is Token {}',
}


def heirs(files):
    program = Program(Memory(files), [path for path in files if not path.startswith("lib/")])
    return [heir.name for heir in program.heirs(program.file("a/Token.sol").contracts[0])], program


@pytest.mark.parametrize("between", ["a/All.sol", "lib/All.sol"])
def test_an_heir_is_found_through_any_file_and_a_namesakes_heir_is_not_parsed(between):
    ours = {between: 'import "../a/Token.sol";', "a/Ours.sol": f'import "../{between}"; contract Ours is Token {{}}'}
    names, program = heirs(NAMESAKES | ours)
    assert names == ["Ours"]
    assert "b/Theirs.sol" not in program.loaded


def test_a_namesake_in_a_comment_does_not_hide_an_heir_whose_import_is_missing():
    files = {"b/Token.sol": "// contract Token {}", "a/Ours.sol": 'import "gone/All.sol"; contract Ours is Token {}'}
    assert heirs(NAMESAKES | files)[0] == ["Ours"]
