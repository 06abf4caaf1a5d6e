import "./Ownable.sol";

abstract contract OwnableRoles is Ownable {
    mapping(address => uint256) private _roles;
    modifier onlyRoles(uint256 roles) virtual {
        _checkRoles(roles);
        _;
    }
    modifier onlyOwnerOrRoles(uint256 roles) virtual {
        _checkOwnerOrRoles(roles);
        _;
    }
    modifier onlyRolesOrOwner(uint256 roles) virtual {
        _checkOwnerOrRoles(roles);
        _;
    }

    function rolesOf(address user) public view virtual returns (uint256) {
        return _roles[user];
    }

    function hasAnyRole(address user, uint256 roles) public view virtual returns (bool) {
        return _roles[user] & roles != 0;
    }

    function hasAllRoles(address user, uint256 roles) public view virtual returns (bool) {
        return _roles[user] & roles == roles;
    }

    function grantRoles(address user, uint256 roles) public payable virtual onlyOwner {
        _grantRoles(user, roles);
    }

    function revokeRoles(address user, uint256 roles) public payable virtual onlyOwner {
        _removeRoles(user, roles);
    }

    function _checkRoles(uint256 roles) internal view virtual {
        require(hasAnyRole(msg.sender, roles));
    }

    function _checkOwnerOrRoles(uint256 roles) internal view virtual {
        require(msg.sender == owner() || hasAnyRole(msg.sender, roles));
    }

    function _checkRolesOrOwner(uint256 roles) internal view virtual {
        require(msg.sender == owner() || hasAnyRole(msg.sender, roles));
    }

    function _setRoles(address user, uint256 roles) internal virtual {
        _roles[user] = roles;
    }

    function _grantRoles(address user, uint256 roles) internal virtual {
        _roles[user] |= roles;
    }

    function _removeRoles(address user, uint256 roles) internal virtual {
        _roles[user] ^= roles;
    }
}
