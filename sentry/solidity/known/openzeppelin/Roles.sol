// A set of accounts.
library Roles {
    struct Role {
        mapping(address => bool) bearer;
    }

    function has(Role storage role, address account) internal view returns (bool member) {
        member = role.bearer[account];
    }

    function add(Role storage role, address account) internal {
        role.bearer[account] = true;
    }

    function remove(Role storage role, address account) internal {
        delete role.bearer[account];
    }
}
