"""One cause is one alert, which says where it holds and is new only if its code is."""

from tests.engine import findings
from tests.support.changed import comparison, edited
from tests.support.marked import both

BASE = """abstract contract Base {
    address owner = msg.sender;
    function _auth() internal view virtual { %s }
    function set(address next) external { _auth(); owner = next; }
    function close() external { require(msg.sender == owner); selfdestruct(payable(owner)); }
}"""
CHECK = "require(msg.sender == owner);"


def messages(code):
    return [each.message for each in findings(code) if each.tier == "alert" and each.subject.function == "set"]


def new_alerts(repo, template):
    before, after = both(f"pragma solidity ^0.8.24;\n{template}")
    repo.commit({"src/A.sol": before})
    repo.write({"src/A.sol": after})
    found = repo.report("--changed-since=HEAD")["findings"]
    return sorted(each["rule"] for each in found if each["tier"] == "alert" and each["state"] == "new")


def test_an_alert_that_holds_only_for_an_heir_names_it():
    heirs = "contract Good is Base {} contract Bad is Base { function _auth() internal view override {} }"
    (message,) = messages(BASE % CHECK + heirs)
    assert message.endswith("(as part of Bad)")


def test_an_alert_that_holds_for_all_heirs_names_none():
    (message,) = messages(BASE % "" + "contract One is Base {} contract Two is Base {}")
    assert "as part of" not in message


def test_an_emptied_modifier_is_not_one_alert_for_each_function(repo):
    code = f"""contract A {{
        address owner = msg.sender;
        modifier guarded() {{ «{CHECK}→» _; }}
        function set(address next) external guarded {{ owner = next; }}
        function sweep(address payable to) external guarded {{ require(to.send(address(this).balance)); }}
        function close() external {{ {CHECK} selfdestruct(payable(owner)); }}
        receive() external payable {{}}
    }}"""
    assert new_alerts(repo, code) == ["access_control/missing_check", "regression/access_opened"]


def test_what_constructors_set_in_vain_is_one_alert_for_a_contract(repo):
    code = """import "@openzeppelin/contracts-upgradeable/proxy/utils/Initializable.sol";
    «→contract A is Initializable {
        uint a = 1; uint b; uint total;
        constructor() { b = 2; _disableInitializers(); }
        function initialize() external initializer { total = 1; }
        function grow() external { total += a * b; }
    }»"""
    assert new_alerts(repo, code) == ["uninitialized_storage/constructor_in_proxy"]


def test_one_account_that_gives_way_to_another_is_one_alert(repo):
    setters = (
        f"function set{n}(uint n) external {{ require(msg.sender == «owner→admin»); fee = n; }}\n" for n in "ABC"
    )
    members = "address owner = msg.sender; address admin; uint fee; constructor(address a) { admin = a; }"
    assert new_alerts(repo, f"contract A {{ {members}\n{''.join(setters)} }}") == ["regression/access_widened"]


def test_an_added_import_makes_no_old_alert_new(repo):
    code = """import "@acme/All.sol"; «→import "@openzeppelin/contracts/token/ERC20/ERC20.sol";»
    contract A is ERC20 { function mint(address to, uint n) external { _mint(to, n); } }"""
    assert new_alerts(repo, code) == []
    assert repo.alerts() == [("src/A.sol", "access_control", None)]


OVERRIDDEN = """pragma solidity ^0.8.24;
abstract contract Base {
    uint256 fee;
    function rate() public view virtual returns (uint256);
    function setFee(uint256 n) public virtual { fee = n * rate(); }
}
contract Vault is Base {
    address owner = msg.sender;
    function rate() public pure override returns (uint256) { return 2; }
    function setFee(uint256 n) public override { require(msg.sender == owner); super.setFee(n); }
}"""


def test_a_removed_override_is_not_blamed_on_another_edit():
    override = OVERRIDDEN.splitlines()[-2]
    (finding,) = comparison(OVERRIDDEN, edited(OVERRIDDEN, override, "", "return 2", "return 3")).findings
    assert finding.rule == "regression/access_opened"
    assert [quote.text for quote in finding.removed] == [override]
