abstract contract ReentrancyGuard {
    bool private locked;
    modifier nonReentrant() virtual {
        require(!locked);
        locked = true;
        _;
        locked = false;
    }
}
