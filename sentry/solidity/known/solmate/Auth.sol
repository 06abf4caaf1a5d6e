// The owner passes the guard, and so does whoever the authority vouches for.
abstract contract Auth {
    address public owner;
    Authority public authority;

    constructor(address _owner, Authority _authority) {
        owner = _owner;
        authority = _authority;
    }
    modifier requiresAuth() virtual {
        address caller = msg.sender;
        require(isAuthorized(caller, msg.sig));
        _;
    }

    function isAuthorized(address user, bytes4 functionSig) internal view virtual returns (bool allowed) {
        address here = address(this);
        allowed = owner == user || authority.canCall(user, here, functionSig);
    }

    function setAuthority(Authority newAuthority) public virtual requiresAuth {
        authority = newAuthority;
    }

    function transferOwnership(address newOwner) public virtual requiresAuth {
        owner = newOwner;
    }

    function setOwner(address newOwner) public virtual requiresAuth {
        owner = newOwner;
    }
}

interface Authority {
    function canCall(address user, address target, bytes4 functionSig) external view returns (bool);
}
