import json
import subprocess
import sys

CODE = """contract A {
    uint x;
    function f(uint a) external {
        require(a > 0);
        x = g(a);
    }
    function g(uint a) internal pure returns (uint) { return a; }
}"""


def rules(folder, *flags):
    command = [sys.executable, "-m", "sentry", "audit", "--format", "sarif", *flags]
    report = json.loads(subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout)
    return sorted(result["ruleId"] for result in report["runs"][0]["results"])


def test_invariants_are_opt_in_and_follow_the_settings(tmp_path):
    (tmp_path / "A.sol").write_text(CODE)
    assert rules(tmp_path) == []
    assert rules(tmp_path, "--class", "invariants") == ["invariants/few_assertions"]
    settings = 'class = ["default", "invariants"]\nmax-function-lines = 3\nmin-checks = 1\nbanned-calls = ["g"]'
    (tmp_path / "sol-sentry.toml").write_text(settings)
    assert rules(tmp_path) == ["invariants/banned_call", "invariants/long_function"]
