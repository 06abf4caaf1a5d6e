import "./Initializable.sol";

abstract contract UUPSUpgradeable is Initializable {
    address private immutable __self = address(this);
    address private _implementation;
    modifier onlyProxy() {
        require(address(this) != __self);
        _;
    }
    modifier notDelegated() {
        require(address(this) == __self);
        _;
    }
    function __UUPSUpgradeable_init() internal onlyInitializing {}
    function __UUPSUpgradeable_init_unchained() internal onlyInitializing {}

    function upgradeTo(address newImplementation) public virtual onlyProxy {
        _authorizeUpgrade(newImplementation);
        _implementation = newImplementation;
    }

    function upgradeToAndCall(address newImplementation, bytes memory data) public payable virtual onlyProxy {
        _authorizeUpgrade(newImplementation);
        _implementation = newImplementation;
        (bool ok,) = newImplementation.delegatecall(data);
        require(ok);
    }

    function _getImplementation() internal view returns (address) {
        return _implementation;
    }
    function _authorizeUpgrade(address newImplementation) internal virtual;
}
