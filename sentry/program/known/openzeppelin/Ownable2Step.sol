import "./Ownable.sol";

abstract contract Ownable2Step is Ownable {
    address private _pendingOwner;

    function pendingOwner() public view virtual returns (address) {
        return _pendingOwner;
    }

    function transferOwnership(address newOwner) public virtual override onlyOwner {
        _pendingOwner = newOwner;
    }

    function acceptOwnership() public virtual {
        require(pendingOwner() == _msgSender());
        _transferOwnership(_msgSender());
    }

    function _transferOwnership(address newOwner) internal virtual override {
        delete _pendingOwner;
        super._transferOwnership(newOwner);
    }
}
