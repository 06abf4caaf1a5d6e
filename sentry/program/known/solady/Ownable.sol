abstract contract Ownable {
    address private _owner;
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
        if (_guardInitializeOwner()) require(_owner == address(0));
        _owner = newOwner;
    }

    function _setOwner(address newOwner) internal virtual {
        _owner = newOwner;
    }
}
