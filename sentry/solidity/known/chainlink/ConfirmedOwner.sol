abstract contract ConfirmedOwner {
    address private s_owner;

    constructor(address newOwner) {
        s_owner = newOwner;
    }
    modifier onlyOwner() {
        require(msg.sender == s_owner);
        _;
    }

    function owner() public view returns (address) {
        return s_owner;
    }

    function transferOwnership(address to) public onlyOwner {
        s_owner = to;
    }
}
