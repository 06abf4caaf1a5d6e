abstract contract Owned {
    address public owner;

    constructor(address _owner) {
        owner = _owner;
    }
    modifier onlyOwner() virtual {
        require(msg.sender == owner);
        _;
    }

    function transferOwnership(address newOwner) public virtual onlyOwner {
        owner = newOwner;
    }

    function setOwner(address newOwner) public virtual onlyOwner {
        owner = newOwner;
    }
}
