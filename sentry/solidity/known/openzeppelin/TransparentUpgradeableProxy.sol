import "./ERC1967Proxy.sol";

contract TransparentUpgradeableProxy is ERC1967Proxy {
    address private _adminAccount;

    constructor(address implementation, address admin_, bytes memory data) payable ERC1967Proxy(implementation, data) {
        _adminAccount = admin_;
    }
    modifier ifAdmin() {
        if (msg.sender == _adminAccount) _;
        else _fallback();
    }

    function _admin() internal view virtual returns (address) {
        return _adminAccount;
    }
}
