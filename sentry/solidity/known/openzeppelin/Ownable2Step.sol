import "./Ownable.sol";

// The owner only nominates; the nominee takes over by calling.
abstract contract Ownable2Step is Ownable {
    address private _pendingOwner;

    function pendingOwner() public view virtual returns (address nominee) {
        nominee = _pendingOwner;
    }

    function transferOwnership(address newOwner) public virtual override onlyOwner {
        _pendingOwner = newOwner;
    }

    function acceptOwnership() public virtual {
        address caller = _msgSender();
        require(caller == pendingOwner());
        _transferOwnership(caller);
    }

    function _transferOwnership(address newOwner) internal virtual override {
        _pendingOwner = address(0);
        super._transferOwnership(newOwner);
    }
}
