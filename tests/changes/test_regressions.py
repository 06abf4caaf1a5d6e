"""Each row of the class's table, with edits that look alike and take nothing away."""

import pytest

from tests.support.changed import comparison, edited, regressions

VAULT = """pragma solidity ^0.8.24;
import "@openzeppelin/contracts/utils/ReentrancyGuard.sol";
import "@openzeppelin/contracts/utils/Pausable.sol";
import "@openzeppelin/contracts/access/AccessControl.sol";
import "@openzeppelin/contracts/utils/math/Math.sol";
interface IToken {
    function transfer(address, uint256) external returns (bool);
    function transferFrom(address, address, uint256) external returns (bool);
}
abstract contract Owned {
    address internal owner = msg.sender;
    modifier onlyOwner() { _checkOwner(); _; }
    function _checkOwner() internal view virtual {
        require(msg.sender == owner, "owner");
    }
}
contract Vault is Owned, ReentrancyGuard, Pausable, AccessControl {
    bytes32 constant KEEPER = keccak256("keeper");
    bytes32 constant GUARDIAN = keccak256("guardian");
    uint256 constant MAX_FEE = 500;
    IToken immutable token = IToken(msg.sender);
    uint256 fee;
    uint256 cap;
    uint256 total;
    uint256 index;
    uint256 accruedAt;
    address signer;
    mapping(address => uint256) held;
    mapping(address => uint256) owed;
    mapping(address => uint256) nonces;

    function setFee(uint256 next) external onlyOwner {
        require(next <= MAX_FEE);
        fee = next;
    }
    function setCap(uint256 next) external onlyOwner { cap = next; }
    function halt() external onlyRole(GUARDIAN) { _pause(); }
    function rescue(IToken other, address to, uint256 n) external {
        require(msg.sender == owner && to != address(0));
        require(other.transfer(to, n));
    }
    function deposit(uint256 n) external whenNotPaused nonReentrant {
        _accrue(); // deposit
        require(total + n <= cap, "cap");
        require(token.transferFrom(msg.sender, address(this), n));
        _credit(msg.sender, n);
    }
    function withdraw(uint256 n) external nonReentrant whenNotPaused {
        _accrue(); // withdraw
        require(n <= held[msg.sender]);
        held[msg.sender] -= n;
        total -= n;
        require(owed[msg.sender] * 2 <= held[msg.sender]);
        (bool ok,) = msg.sender.call{value: n}("");
        require(ok);
    }
    function borrow(uint256 n) external {
        owed[msg.sender] += Math.mulDiv(n, 1e18, index, Math.Rounding.Ceil);
    }
    function charge(uint256 n) external {
        owed[msg.sender] += _up(n * fee, index);
    }
    function claim(uint256 n, uint256 nonce, uint256 deadline, uint8 v, bytes32 r, bytes32 s) external {
        require(block.timestamp <= deadline);
        require(nonce == nonces[msg.sender]);
        nonces[msg.sender]++;
        require(ecrecover(keccak256(abi.encode(msg.sender, n, nonce, deadline)), v, r, s) == signer);
        owed[msg.sender] -= n;
    }
    function _credit(address who, uint256 n) internal {
        held[who] += n;
        total += n;
    }
    function _accrue() internal {
        index += total * (block.timestamp - accruedAt);
        accruedAt = block.timestamp;
    }
    function _up(uint256 a, uint256 b) private pure returns (uint256) { return (a + b - 1) / b; }
    function _down(uint256 a, uint256 b) private pure returns (uint256) { return a / b; }
    // more
}
"""
MORE = "// more"
SET_FEE = "function setFee(uint256 next) external onlyOwner"
CAP = 'require(total + n <= cap, "cap");'
SOLVENT = "require(owed[msg.sender] * 2 <= held[msg.sender]);"
PAY = '(bool ok,) = msg.sender.call{value: n}("");\n        require(ok);'
DEBIT = "held[msg.sender] -= n;"

LOSSES = {
    "modifier removed": ("access_opened", "high", SET_FEE, "function setFee(uint256 next) external"),
    "helper emptied": ("access_opened", "high", 'require(msg.sender == owner, "owner");', ""),
    "test inverted": ("access_opened", "high", 'msg.sender == owner, "', 'msg.sender != owner, "'),
    "and turned or": ("access_opened", "high", "owner && to", "owner || to"),
    "override": ("access_opened", "high", MORE, "function _checkOwner() internal view override {}"),
    "guard under a branch": (
        "access_opened",
        "high",
        'require(msg.sender == owner, "owner");',
        "if (msg.value > 1) require(msg.sender == owner);",
    ),
    "another role": ("access_widened", "medium", "onlyRole(GUARDIAN)", "onlyRole(KEEPER)"),
    "a second account": (
        "access_widened",
        "medium",
        "msg.sender == owner &&",
        "(msg.sender == owner || msg.sender == signer) &&",
    ),
    "made public": (
        "new_open_entry",
        "high",
        "uint256 n) internal {\n        held",
        "uint256 n) public {\n        held",
    ),
    "open twin of a setter": ("new_open_entry", "high", MORE, "function tune(uint256 n) external { fee = n; }"),
    "deadline": ("signature_lost", "high", "require(block.timestamp <= deadline);", ""),
    "nonce unchecked": ("signature_lost", "high", "require(nonce == nonces[msg.sender]);", ""),
    "nonce not spent": ("signature_lost", "high", "nonces[msg.sender]++;", ""),
    "signature": (
        "signature_lost",
        "high",
        "require(ecrecover(keccak256(abi.encode(msg.sender, n, nonce, deadline)), v, r, s) == signer);",
        "",
    ),
    "reverts": ("always_reverts", "medium", "{ cap = next; }", "{ cap = next; revert(); }"),
    "locked twice": (
        "always_reverts",
        "medium",
        "uint256 n) internal {\n        held",
        "uint256 n) internal nonReentrant {\n        held",
    ),
    "lock round a payment": ("lock_lost", "high", "external nonReentrant whenNotPaused", "external whenNotPaused"),
    "lock round a fixed token": ("lock_lost", "medium", "whenNotPaused nonReentrant", "whenNotPaused"),
    "pause": ("pause_lost", "medium", "whenNotPaused nonReentrant", "nonReentrant"),
    "cap": ("condition_lost", "medium", CAP, ""),
    "cap swapped for a weaker test": ("condition_lost", "medium", CAP, "require(n > 0);"),
    "solvency": ("condition_lost", "medium", SOLVENT, ""),
    "solvency too early": ("condition_lost", "medium", SOLVENT, "", DEBIT, f"{SOLVENT} {DEBIT}"),
    "cap reversed": ("condition_reversed", "medium", "n <= cap", "n >= cap"),
    "accrual": ("step_lost", "medium", "_accrue(); // withdraw", ""),
    "accrual too late": ("step_lost", "medium", "_accrue(); // withdraw", "", "total -= n;", "total -= n; _accrue();"),
    "half an update": ("step_lost", "medium", "total -= n;", ""),
    "write after the call": ("write_after_call", "medium", "total -= n;", "", PAY, f"{PAY} total -= n;"),
    "rounding argument": ("rounding_reversed", "medium", "Rounding.Ceil", "Rounding.Floor"),
    "rounding helper": ("rounding_reversed", "medium", "+= _up(", "+= _down("),
    "result": ("result_unchecked", "medium", "require(other.transfer(to, n));", "other.transfer(to, n);"),
    "low-level result": ("result_unchecked", "medium", "require(ok);", ""),
    "new writer": (
        "habit_skipped",
        "medium",
        MORE,
        "function top() external payable { held[msg.sender] += msg.value; }",
    ),
}

HARMLESS = {
    "modifier inlined": (
        f"{SET_FEE} {{",
        "function setFee(uint256 next) external { if (owner != msg.sender) revert();",
    ),
    "check into a helper": (
        CAP,
        "_fits(n);",
        MORE,
        "function _fits(uint256 k) private view { if (cap < k + total) revert(); }",
    ),
    "check into a modifier": (
        "require(next <= MAX_FEE);",
        "",
        SET_FEE,
        f"{SET_FEE} sane(next)",
        MORE,
        "modifier sane(uint256 x) { require(x <= MAX_FEE); _; }",
    ),
    "check rearranged": (CAP, "require(n <= cap - total);"),
    "conjunction split": (
        "require(msg.sender == owner && to != address(0));",
        "_checkOwner(); require(to != address(0));",
    ),
    "implied by checked subtraction": ("require(n <= held[msg.sender]);", ""),
    "constant changed": ("MAX_FEE = 500", "MAX_FEE = 900"),
    "bound made strict": ("next <= MAX_FEE", "next < MAX_FEE"),
    "guard narrowed": ("function borrow(uint256 n) external", "function borrow(uint256 n) external onlyOwner"),
    "everything renamed": (
        "owner",
        "admin",
        "held",
        "s_balance",
        "Vault",
        "Safe",
        "_accrue",
        "_settle",
        "setFee",
        "updateFee",
        "next",
        "wanted",
    ),
    "parameter added": ("deposit(uint256 n)", "deposit(address referrer, uint256 n)"),
    "function removed": ("function setCap(uint256 next) external onlyOwner { cap = next; }", ""),
    "gone with its effect": ("require(next <= MAX_FEE);\n        fee = next;", "cap = next;"),
    "upkeep made public": ("function _accrue() internal", "function _accrue() public"),
    "new guarded setter": (MORE, "function clearFee() external onlyOwner { fee = 0; }"),
    "new view": (MORE, "function room() external view returns (uint256) { return cap - total; }"),
    "rounding spelled otherwise": ("_up(n * fee, index)", "(n * fee == 0 ? 0 : (n * fee - 1) / index + 1)"),
    "independent writes swapped": ("held[who] += n;\n        total += n;", "total += n;\n        held[who] += n;"),
}


@pytest.mark.parametrize("name", LOSSES)
def test_one_edit_is_one_alert_of_its_kind(name):
    kind, severity, *edits = LOSSES[name]
    assert regressions(VAULT, edited(VAULT, *edits)) == [(kind, severity)]


@pytest.mark.parametrize("name", HARMLESS)
def test_an_edit_that_takes_nothing_away_gives_nothing(name):
    assert regressions(VAULT, edited(VAULT, *HARMLESS[name])) == []


def test_the_alert_sits_at_the_edit_and_lists_what_it_reaches():
    (finding,) = comparison(VAULT, edited(VAULT, 'require(msg.sender == owner, "owner");', "")).findings
    assert (finding.subject.name, finding.reaches) == ("Owned._checkOwner", ("Vault.setCap", "Vault.setFee"))
    assert [(quote.line, quote.text.strip()) for quote in finding.removed] == [
        (14, 'require(msg.sender == owner, "owner");')
    ]
    assert finding.message == "setCap() was open only to owner, and now anyone can change cap"


@pytest.mark.parametrize(
    "check",
    [
        "for (uint256 i; i < ids.length; i++) require(admin[ids[i]] == msg.sender);",
        "require(who == msg.sender);",
        "if (msg.sender != who) require(msg.sender == admin[ids[0]]);",
        "roles.onlyKeeper(msg.sender);",
    ],
)
def test_a_guard_of_an_item_an_account_or_in_another_contract(check):
    code = f"""interface IRoles {{ function onlyKeeper(address) external view; }}
    contract A {{ IRoles roles; mapping(uint256 => address) admin; mapping(address => uint256) rate;
    function set(address who, uint256[] calldata ids) external {{
        {check}
        rate[who] = ids.length;
    }} }}"""
    assert regressions(code, edited(code, check, "")) == [("access_opened", "high")]


@pytest.mark.parametrize(
    ("up", "down"),
    [
        ("r = (a + 255) >> 8;", "r = a >> 8;"),
        ("assembly { r := add(div(a, 7), iszero(iszero(mod(a, 7)))) }", "assembly { r := div(a, 7) }"),
        ("r = (a - 1) / 7 + 1;", "r = a / 7;"),
    ],
)
def test_rounding_however_it_is_spelled(up, down):
    code = f"""contract A {{ uint256 owed;
    function up(uint256 a) private pure returns (uint256 r) {{ {up} }}
    function down(uint256 a) private pure returns (uint256 r) {{ {down} }}
    function charge(uint256 n) external {{ owed += up(n); }} }}"""
    assert regressions(code, edited(code, "up(n)", "down(n)")) == [("rounding_reversed", "medium")]


def test_the_alert_names_what_the_parameter_sets_and_not_the_upkeep():
    code = """contract A { address owner; uint256 index; uint256 fee;
    function _accrue() private {
        uint256 rate; assembly { rate := calldataload(sub(calldatasize(), 32)) } index += rate;
    }
    function setFee(uint256 next) external { require(msg.sender == owner); _accrue(); fee = next; } }"""
    (finding,) = comparison(code, edited(code, "require(msg.sender == owner);", "")).findings
    assert finding.message.endswith("now anyone can change fee")


def test_a_library_in_another_file():
    files = {
        "Checks.sol": "library Checks {\n"
        "function within(uint256 n, uint256 most) internal pure { require(n <= most); } }",
        "A.sol": 'import "./Checks.sol"; contract A { uint256 x;\n'
        "function f(uint256 n) external { Checks.within(n, 9); x = n; } }",
    }
    (finding,) = comparison(
        files, files | {"Checks.sol": edited(files["Checks.sol"], "require(n <= most);", "")}
    ).findings
    assert (finding.rule, finding.location.path, finding.reaches) == (
        "regression/condition_lost",
        "Checks.sol",
        ("A.f",),
    )


def test_a_library_that_nothing_in_the_project_uses():
    code = "library L { function put(uint256[] storage a, uint256 n) internal { require(n < 9); a.push(n); } }"
    assert regressions(code, edited(code, "require(n < 9);", "")) == [("condition_lost", "medium")]


def test_a_guard_that_is_not_on_disk():
    code = (
        'import "x/Auth.sol"; contract A is Auth { uint256 x; function f(uint256 n) external onlyGovernor { x = n; } }'
    )
    assert regressions(code, edited(code, "onlyGovernor", "")) == [("access_opened", "high")]


def test_a_new_version_that_overrides_a_guard_away():
    old = {"A.sol": VAULT}
    heir = 'import "./A.sol"; contract V2 is Vault { function _checkOwner() internal view override {} }'
    assert regressions(old, old | {"B.sol": heir}) == [("access_opened", "high")]


UPGRADEABLE = """pragma solidity ^0.8.24;
import "@openzeppelin/contracts-upgradeable/access/OwnableUpgradeable.sol";
import "@openzeppelin/contracts-upgradeable/proxy/utils/UUPSUpgradeable.sol";
contract Book is OwnableUpgradeable, UUPSUpgradeable {
    uint256 rate;
    constructor() { _disableInitializers(); }
    function initialize(address admin) public initializer { __Ownable_init(admin); }
    function migrate(uint256 n) public reinitializer(2) { rate = n; }
    function _authorizeUpgrade(address) internal override onlyOwner {}
}
"""


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        (("public initializer", "public"), [("always_reverts", "high")]),
        (("reinitializer(2)", ""), [("runs_again", "high")]),
        (("_disableInitializers();", ""), [("runs_again", "high")]),
        (("constructor() { _disableInitializers(); }", ""), [("runs_again", "high")]),
        (("override onlyOwner", "override"), [("access_opened", "high")]),
        (("override onlyOwner {}", "override { revert(); }"), [("always_reverts", "high")]),
        (("constructor() { _disableInitializers(); }", "constructor() initializer {}"), []),
        (("reinitializer(2)", "reinitializer(3)"), []),
    ],
)
def test_set_up_and_upgrades(edits, expected):
    assert regressions(UPGRADEABLE, edited(UPGRADEABLE, *edits)) == expected
