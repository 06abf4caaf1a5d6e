abstract contract ReentrancyGuard {
    bool private _entered;
    modifier nonReentrant() virtual {
        require(!_entered);
        _entered = true;
        _;
        _entered = false;
    }
    modifier nonReadReentrant() virtual {
        require(!_entered);
        _;
    }
}
