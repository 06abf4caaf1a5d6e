abstract contract Initializable {
    bool private _initialized;
    bool private _initializing;
    uint64 private _version;
    modifier initializer() {
        require(!_initialized);
        _initialized = true;
        _initializing = true;
        _;
        _initializing = false;
    }
    modifier reinitializer(uint64 version) {
        require(_version < version);
        _version = version;
        _initialized = true;
        _initializing = true;
        _;
        _initializing = false;
    }
    modifier onlyInitializing() {
        require(_initializing);
        _;
    }

    function _disableInitializers() internal virtual {
        _initialized = true;
        _version = type(uint64).max;
    }

    function _getInitializedVersion() internal view returns (uint64) {
        return _version;
    }

    function _isInitializing() internal view returns (bool) {
        return _initializing;
    }
}
