// One account passes the guard. An heir can ask that the first owner be set only once.
abstract contract Ownable {
    address private _owner;
    bool private _ownerWasSet; // outlasts a renouncement
    modifier onlyOwner() virtual {
        _checkOwner();
        _;
    }

    function owner() public view virtual returns (address) {
        return _owner;
    }

    function transferOwnership(address newOwner) public payable virtual onlyOwner {
        _setOwner(newOwner);
    }

    function completeOwnershipHandover(address newOwner) public payable virtual onlyOwner {
        _setOwner(newOwner);
    }

    function renounceOwnership() public payable virtual onlyOwner {
        _setOwner(address(0));
    }

    function _checkOwner() internal view virtual {
        require(msg.sender == _owner);
    }

    function _guardInitializeOwner() internal pure virtual returns (bool) {
        return false;
    }

    function _initializeOwner(address newOwner) internal virtual {
        if (_guardInitializeOwner()) {
            require(!_ownerWasSet);
            _ownerWasSet = true;
        }
        _owner = newOwner;
    }

    function _setOwner(address newOwner) internal virtual {
        _owner = newOwner;
    }
}
