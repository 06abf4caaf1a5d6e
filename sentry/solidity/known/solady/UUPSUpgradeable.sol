abstract contract UUPSUpgradeable {
    address private immutable __self = address(this);
    address private _implementation;

    modifier onlyProxy() {
        require(address(this) != __self);
        _;
    }

    function upgradeToAndCall(address newImplementation, bytes calldata data) public payable virtual onlyProxy {
        _authorizeUpgrade(newImplementation);
        _implementation = newImplementation;
        (bool ok,) = newImplementation.delegatecall(data);
        require(ok);
    }
    function _authorizeUpgrade(address newImplementation) internal virtual;
}
