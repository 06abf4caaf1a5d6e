abstract contract UUPSUpgradeable {
    address private _implementation;

    function upgradeToAndCall(address newImplementation, bytes calldata data) public payable virtual {
        _authorizeUpgrade(newImplementation);
        _implementation = newImplementation;
        (bool ok,) = newImplementation.delegatecall(data);
        require(ok);
    }
    function _authorizeUpgrade(address newImplementation) internal virtual;
}
