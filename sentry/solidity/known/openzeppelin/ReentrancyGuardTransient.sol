abstract contract ReentrancyGuardTransient {
    bool private _entered;
    modifier nonReentrant() {
        require(!_entered);
        _entered = true;
        _;
        _entered = false;
    }
    modifier nonReentrantView() {
        require(!_entered);
        _;
    }

    function _reentrancyGuardEntered() internal view returns (bool) {
        return _entered;
    }
}
