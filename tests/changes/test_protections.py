"""Harm that a change adds, where nothing is taken away."""

import pytest

from tests.support.changed import comparison
from tests.support.marked import both, marked_lines

VAULT = """pragma solidity ^0.8.24;
import "@openzeppelin/contracts/access/AccessControl.sol";
import "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import "@openzeppelin/contracts/utils/math/Math.sol";
contract Vault is AccessControl {
    address owner = msg.sender; address treasury; uint fee; uint income; uint updated; bool paused; IERC20 coin;
    mapping(address => uint) held; mapping(address => uint) quota; mapping(address => bool) keeper;
    mapping(address => bool) frozen; mapping(uint => address) holder; mapping(uint => uint) amount;
    modifier onlyOwner() { require(msg.sender == owner); _; }
    function handOver(address next) external onlyOwner { owner = next; }
    function configure(address t, uint f) external onlyOwner { treasury = t; fee = f; updated = block.timestamp; }
    function allow(address a, uint n, bool b) external onlyOwner { quota[a] = n; keeper[a] = b; frozen[a] = !b; }
    function pause() external { require(keeper[msg.sender]); paused = true; }
    function leave() external { require(!frozen[msg.sender]); held[msg.sender] = 0; }
    function collect() external onlyOwner { coin.transfer(treasury, income); income = 0; }
    function open(uint id) external payable {
        require(holder[id] == address(0)); holder[id] = msg.sender; amount[id] = msg.value;
    }
%s
}"""


def deposit(added):
    return (
        f"function deposit(address a, uint n) external payable {{ held[msg.sender] += msg.value;\n«→{added}» "
        f"// here\n}}"
    )


def roles(pauser):
    return f"""bytes32 constant MINTER = keccak256("MINTER"); bytes32 constant PAUSER = {pauser};
    function mint(address a) external onlyRole(MINTER) {{ held[a] += 1; }}
    function stop() external onlyRole(PAUSER) {{ paused = true; }} // here"""


def swap(added):
    return f"""function swap(uint n, uint least) external {{ uint out = n * 2;
    coin.transferFrom(msg.sender, address(this), n);
    «→{added}» // here
    require(out - fee >= least); coin.transfer(msg.sender, out - fee); }}"""


def borrow(added):
    return f"""function borrow(uint n) external {{ held[msg.sender] += n; coin.transfer(msg.sender, n);
    «→{added}» // here
    require(held[msg.sender] <= quota[msg.sender]); }}"""


HARMFUL = {
    "guarded before by a modifier that is not on disk": (
        "uint rate; function g(uint n) external onlyGov { rate = n; } " + deposit("rate = n;"),
        "access_opened",
        "medium",
    ),
    "debit gives way to a count": (
        "function f(uint n) external { require(held[msg.sender] >= n);\n"
        "«held[msg.sender] -= n→updated += 1»; // here\ncoin.transfer(msg.sender, n); }",
        "step_lost",
        "high",
    ),
    "constant turns a rounding": (
        "Math.Rounding constant WAY = Math.Rounding.«Ceil→Floor»;\nfunction f(uint n) external { // here\n"
        "held[msg.sender] -= Math.mulDiv(n, income, fee, WAY); coin.transfer(msg.sender, n); }",
        "rounding_reversed",
        "medium",
    ),
    "owner is cleared": (deposit("owner = address(0);"), "access_opened", "high"),
    "owner, for the holder of any record": (
        "function f(uint id) external { require(holder[id] == msg.sender); amount[id] = 0;\n"
        "«→owner = msg.sender;» // here\n}",
        "access_opened",
        "high",
    ),
    "optional payer": (
        "function f(«→address a, »uint n) external {\n"
        "held[«msg.sender→a == address(0) ? msg.sender : a»] -= n; // here\ncoin.transfer(msg.sender, n); }",
        "access_opened",
        "high",
    ),
    "holder of the first item only": (
        "function f(uint[] calldata ids) external { for (uint i; i < ids.length; i++) {\n"
        "require(holder[ids[«i→0»]] == msg.sender); // here\namount[ids[i]] = 0; } }",
        "access_opened",
        "high",
    ),
    "the other party": (
        "mapping(uint => address) payee; function name(uint id, address a) external onlyOwner { payee[id] = a; }\n"
        "function f(uint id) external {\nrequire(«holder→payee»[id] == msg.sender); // here\namount[id] = 0; }",
        "access_widened",
        "medium",
    ),
    "guard that is not on disk": (
        "function f() external «onlyOwner {→{ _requireAdmin(msg.sender);» fee = 1; } // here",
        "access_widened",
        "medium",
    ),
    "lock that is not on disk": (
        "bool busy; modifier lock() { require(!busy); busy = true; _; busy = false; }\n"
        "function f() external «lock→alone» { // here\n"
        '(bool ok,) = msg.sender.call(""); require(ok); held[msg.sender] = 0; }',
        "lock_lost",
        "medium",
    ),
    "modifier from a package is emptied": (
        "«→modifier onlyGov() { _; }» function f() external onlyGov { fee = 1; } // here",
        "access_opened",
        "high",
    ),
    "owner": (deposit("owner = msg.sender;"), "access_opened", "high"),
    "owner, for a price": (deposit("if (msg.value > 1 ether) owner = a;"), "access_opened", "high"),
    "list of keepers": (deposit("keeper[msg.sender] = true;"), "access_opened", "high"),
    "role": (deposit("_grantRole(DEFAULT_ADMIN_ROLE, msg.sender);"), "access_opened", "high"),
    "destination": (deposit("treasury = a;"), "access_opened", "high"),
    "setting": (deposit("fee = n;"), "access_opened", "high"),
    "switch": (deposit("paused = false;"), "access_opened", "medium"),
    "own limit": (deposit("quota[msg.sender] = n;"), "access_opened", "medium"),
    "own ban": (deposit("frozen[msg.sender] = false;"), "access_opened", "medium"),
    "new and paid": (
        "«→function buy() external payable { require(msg.value > 1); owner = msg.sender; }» // here",
        "new_open_entry",
        "high",
    ),
    "roles collide": (roles('keccak256("«PAUSER→MINTER»")'), "access_widened", "medium"),
    "role becomes the admin's": (
        roles('«keccak256("PAUSER")→0x00»') + "\nfunction f() external onlyRole(DEFAULT_ADMIN_ROLE) { fee = 1; }",
        "access_widened",
        "medium",
    ),
    "new role is a copy": (
        'bytes32 constant MINTER = keccak256("MINTER"); function mint() external onlyRole(MINTER) { income += 1; }\n'
        '«→bytes32 constant BURNER = keccak256("MINTER");\nfunction burn() external onlyRole(BURNER) { '
        "income -= 1; }» // here",
        "access_widened",
        "medium",
    ),
    "fast path": (swap("if (fee == 0) { coin.transfer(msg.sender, out); return; }"), "condition_lost", "medium"),
    "early return": (borrow("if (paused) return;"), "condition_lost", "medium"),
    "holder of another record": (
        "function close(uint id, uint next) external {\nrequire(holder[«id→next»] == msg.sender); // here\n"
        "uint n = amount[id]; amount[id] = 0; amount[next] += n; }",
        "access_opened",
        "high",
    ),
    "ban of another account": (
        "function send(address to) external {\nrequire(!frozen[«to→msg.sender»]); "
        "// here\nheld[msg.sender] -= 1; held[to] += 1; }",
        "condition_lost",
        "medium",
    ),
}
HARMLESS = {
    "written before under an unread modifier": "uint rate; function g(uint n) external synced { rate = n; } "
    + deposit("rate = n;"),
    "optional payer who has agreed": "mapping(address => mapping(address => bool)) may; "
    "function f(«→address a, »uint n) external { address from = msg.sender; "
    "«→if (a != address(0)) { require(may[a][msg.sender]); from = a; }» held[from] -= n; }",
    "modifier moves to a package": "«modifier gov() { require(msg.sender == owner); _; }→» "
    "function f() external gov { fee = 1; }",
    "modifier comes from a package": "«→modifier onlyGov() { require(msg.sender == owner); _; }» "
    "function f() external onlyGov { fee = 1; }",
    "batch keeps the caller": "function batch(bytes calldata d) external «onlyOwner→» { "
    "(bool ok,) = address(this).delegatecall(d); require(ok); }",
    "tally": deposit("income += msg.value / 100;"),
    "time": deposit("updated = block.timestamp;"),
    "quota is used up": deposit("quota[msg.sender] -= msg.value;"),
    "resigning": deposit("keeper[msg.sender] = false;"),
    "guarded branch": deposit("if (msg.sender == owner) fee = n;"),
    "roles stay apart": roles('keccak256("«PAUSER→PAUSER_ROLE»")'),
    "new alias": 'bytes32 constant A = keccak256("A"); '
    "«→bytes32 constant B = A; function g() external onlyRole(B) { fee = 2; }»"
    "function f() external onlyRole(A) { fee = 1; }",
    "fast path with its own check": swap(
        "if (fee == 0) { require(out >= least); coin.transfer(msg.sender, out); return; }"
    ),
    "nothing to do": swap("if (n == 0) return;"),
    "no debt": borrow("if (held[msg.sender] == 0) return;"),
    "parameter renamed": "function close(uint «id→key») external { "
    "require(holder[«id→key»] == msg.sender); amount[«id→key»] = 0; }",
    "acts for another, who is checked": "function take(«→address a») external { «→require(keeper[msg.sender]);» "
    "require(!frozen[«msg.sender→a»]); held[«msg.sender→a»] = 0; }",
}


def found(members):
    before, after = both(VAULT % members)
    findings = comparison(before, after).findings
    return [(f.rule.partition("/")[2], f.severity.value, f.location.line) for f in findings], marked_lines(after)


@pytest.mark.parametrize("name", HARMFUL)
def test_harm_is_one_alert_on_its_line(name):
    members, kind, severity = HARMFUL[name]
    alerts, (line,) = found(members)
    assert alerts == [(kind, severity, line)]


@pytest.mark.parametrize("name", HARMLESS)
def test_a_look_alike_is_quiet(name):
    assert found(HARMLESS[name])[0] == []
