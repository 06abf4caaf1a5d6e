import "./AccessControl.sol";
import "./IAccessControlEnumerable.sol";

abstract contract AccessControlEnumerable is IAccessControlEnumerable, AccessControl {
    mapping(bytes32 => address[]) private _roleMembers;

    function getRoleMember(bytes32 role, uint256 index) public view virtual returns (address) {
        return _roleMembers[role][index];
    }

    function getRoleMemberCount(bytes32 role) public view virtual returns (uint256) {
        return _roleMembers[role].length;
    }

    function _grantRole(bytes32 role, address account) internal virtual override returns (bool) {
        _roleMembers[role].push(account);
        return super._grantRole(role, account);
    }
}
