"""What is kept between saves must never differ from a fresh audit, and a small edit must keep most of it."""

import random

import pytest

from sentry.audit import audit
from tests.support import edits
from tests.support.contracts import OWNED, TREASURY
from tests.support.watched import Watched

PAY = """\
library Pay {
    function out(uint due) internal {
        (bool ok,) = msg.sender.call{value: due}("");
        require(ok);
    }
    function unused(uint a) internal view returns (uint) { return a; }
}
"""
VAULT = """\
import "./Pay.sol";
contract Vault {
    mapping(address => uint) balances;
    function deposit() external payable { balances[msg.sender] += msg.value; }
    function withdraw() external { Pay.out(balances[msg.sender]); balances[msg.sender] = 0; }
}
"""
INITIALIZED = """\
pragma solidity ^0.8.0;
contract Pool {
    address owner;
    bool ready;
    function initialize(address first) external { require(!ready); ready = true; owner = first; }
    function hand(address next) external { require(msg.sender == owner); owner = next; }
}
"""
FACTORY = "contract Factory { function make() external { /* here */ } }"


def findings(report):
    return sorted(repr(result.finding) for result in report.results)


def save(watched, files):
    """The files that were audited again, and whether any finding changed."""
    before = findings(audit(watched.request()))
    watched.save(files)
    after = findings(audit(watched.request()))
    assert findings(watched.last.report) == after
    return watched.last.report.files, before != after


def test_a_body_touches_only_the_files_that_draw_on_its_own(project):
    watched = Watched(project, {"Pay.sol": PAY, "Vault.sol": VAULT, "Owned.sol": OWNED, "Treasury.sol": TREASURY})
    assert save(watched, {"Owned.sol": f"// A note.\n{OWNED}"}) == (["Owned.sol", "Treasury.sol"], False)
    safe = VAULT.replace("Pay.out(balances[msg.sender]); ", "")
    save(watched, {"Vault.sol": safe})
    assert save(watched, {"Pay.sol": PAY.replace("return a;", "return a + 1;")})[0] == ["Pay.sol"]


def test_evidence_follows_lines_that_move_in_another_file(project):
    watched = Watched(project, {"Pay.sol": PAY, "Vault.sol": VAULT})
    assert save(watched, {"Pay.sol": f"\n\n{PAY}"}) == (["Pay.sol", "Vault.sol"], True)


def test_a_body_in_a_contract_that_is_only_called_counts(project):
    token = "contract Coin { function transfer(address, uint) external returns (bool) { return true; } }"
    payer = (
        'import "./Coin.sol"; contract Payer { Coin coin; function pay() external { coin.transfer(msg.sender, 1); } }'
    )
    watched = Watched(project, {"Coin.sol": token, "Payer.sol": payer})
    assert save(watched, {"Coin.sol": token.replace("true", "false")}) == (["Coin.sol", "Payer.sol"], True)


@pytest.mark.parametrize("statement", ["new Pool();", "address(this).delegatecall(hex'00');"])
def test_a_body_that_deploys_bears_on_an_initializer_elsewhere(project, statement):
    watched = Watched(project, {"Pool.sol": INITIALIZED, "Factory.sol": FACTORY})
    assert any("initializer" in result.finding.rule for result in watched.session.first.results)
    assert save(watched, {"Factory.sol": FACTORY.replace("/* here */", statement)}) == (
        ["Factory.sol", "Pool.sol"],
        True,
    )


def test_a_declaration_bears_on_heirs_that_run_none_of_the_files_code(project):
    base = "abstract contract Base { uint public constant RATE = 0; function spare() internal view {} }"
    heir = 'import "./Base.sol"; contract Heir is Base { function f(uint a) external view { require(a > RATE); } }'
    watched = Watched(project, {"Base.sol": base, "Heir.sol": heir})
    assert save(watched, {"Base.sol": base.replace(" constant RATE = 0", " RATE")}) == (["Base.sol", "Heir.sol"], True)


@pytest.mark.parametrize("seed", range(4))
def test_any_run_of_edits_gives_what_a_fresh_audit_gives(project, seed):
    pick = random.Random(seed)
    files = edits.fixtures(pick)
    files |= {"Pay.sol": PAY.encode(), "Vault.sol": VAULT.encode(), "Owned.sol": OWNED.encode()}
    files["Treasury.sol"] = TREASURY.encode()
    watched, changes = Watched(project, files), 0
    for _ in range(15):
        edit = pick.choice(edits.ALL)
        name = pick.choice(sorted(files))
        files[name] = edit(files[name], pick)
        changes += save(watched, {name: files[name]})[1]
    assert changes > 3


@pytest.mark.parametrize("kind", ["abstract contract", "interface"])
def test_a_new_heir_bears_on_the_users_of_its_base(project, kind):
    base = f"{kind} Coin {{ function transfer(address, uint) external virtual returns (bool); }}"
    heir = """import "./Coin.sol";
    contract %s %s { function transfer(address, uint) external returns (bool) { return %s; } }"""
    payer = 'import "./Coin.sol"; contract Payer { Coin c; function pay() external { c.transfer(msg.sender, 1); } }'
    files = {"Coin.sol": base, "Payer.sol": payer, "Good.sol": heir % ("Good", "is Coin", "true")}
    watched = Watched(project, files | {"Bad.sol": heir % ("Bad", "", "false")})
    assert save(watched, {"Bad.sol": heir % ("Bad", "is Coin", "false")})[1]
    assert save(watched, {"Bad.sol": heir % ("Bad", "", "false")})[1]
