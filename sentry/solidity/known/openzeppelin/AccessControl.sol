import "./Context.sol";
import "./ERC165.sol";
import "./IAccessControl.sol";

abstract contract AccessControl is Context, IAccessControl, ERC165 {
    bytes32 public constant DEFAULT_ADMIN_ROLE = 0x00;
    mapping(bytes32 => mapping(address => bool)) private _members;
    mapping(bytes32 => bytes32) private _adminRoles;
    modifier onlyRole(bytes32 role) {
        _checkRole(role);
        _;
    }

    function hasRole(bytes32 role, address account) public view virtual returns (bool) {
        return _members[role][account];
    }

    function getRoleAdmin(bytes32 role) public view virtual returns (bytes32) {
        return _adminRoles[role];
    }

    function grantRole(bytes32 role, address account) public virtual onlyRole(getRoleAdmin(role)) {
        _grantRole(role, account);
    }

    function revokeRole(bytes32 role, address account) public virtual onlyRole(getRoleAdmin(role)) {
        _revokeRole(role, account);
    }

    function renounceRole(bytes32 role, address account) public virtual {
        require(account == _msgSender());
        _members[role][_msgSender()] = false;
    }

    function _checkRole(bytes32 role) internal view virtual {
        _checkRole(role, _msgSender());
    }

    function _checkRole(bytes32 role, address account) internal view virtual {
        require(hasRole(role, account));
    }

    function _setupRole(bytes32 role, address account) internal virtual {
        _grantRole(role, account);
    }

    function _setRoleAdmin(bytes32 role, bytes32 adminRole) internal virtual {
        _adminRoles[role] = adminRole;
    }

    function _grantRole(bytes32 role, address account) internal virtual returns (bool) {
        _members[role][account] = true;
        return true;
    }

    function _revokeRole(bytes32 role, address account) internal virtual returns (bool) {
        _members[role][account] = false;
        return true;
    }
}
