import "./Context.sol";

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

    function owner() public view virtual returns (address) {
        return _owner;
    }

    function isOwner() public view returns (bool) {
        return _msgSender() == _owner;
    }

    function _checkOwner() internal view virtual {
        require(owner() == _msgSender());
    }

    function renounceOwnership() public virtual onlyOwner {
        _transferOwnership(address(0));
    }

    function transferOwnership(address newOwner) public virtual onlyOwner {
        _transferOwnership(newOwner);
    }

    function _transferOwnership(address newOwner) internal virtual {
        _owner = newOwner;
    }
}
