import "./Context.sol";

// One account passes the guard, and only it can name the next.
abstract contract Ownable is Context {
    address private _owner;

    constructor(address initialOwner) {
        _transferOwnership(initialOwner);
    }
    // upgradeable: function __Ownable_init() internal onlyInitializing { _transferOwnership(_msgSender()); }
    // upgradeable: function __Ownable_init_unchained() internal onlyInitializing { _transferOwnership(_msgSender()); }
    modifier onlyOwner() {
        _checkOwner();
        _;
    }

    function owner() public view virtual returns (address account) {
        account = _owner;
    }

    function isOwner() public view returns (bool same) {
        same = _owner == _msgSender();
    }

    function _checkOwner() internal view virtual {
        address caller = _msgSender();
        require(caller == owner());
    }

    function renounceOwnership() public virtual onlyOwner {
        address nobody = address(0);
        _transferOwnership(nobody);
    }

    function transferOwnership(address newOwner) public virtual onlyOwner {
        _transferOwnership(newOwner);
    }

    function _transferOwnership(address newOwner) internal virtual {
        _owner = newOwner;
    }
}
