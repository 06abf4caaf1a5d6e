import "./AccessControl.sol";

abstract contract AccessControlDefaultAdminRules is AccessControl {
    address private _defaultAdmin;

    constructor(uint48 initialDelay, address initialDefaultAdmin) {
        _defaultAdmin = initialDefaultAdmin;
        _grantRole(DEFAULT_ADMIN_ROLE, initialDefaultAdmin);
    }

    function owner() public view virtual returns (address) {
        return _defaultAdmin;
    }

    function defaultAdmin() public view virtual returns (address) {
        return _defaultAdmin;
    }
}
