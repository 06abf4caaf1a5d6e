// Balances and allowances, with no hooks.
abstract contract ERC20 {
    string public name;
    string public symbol;
    uint8 public immutable decimals;
    uint256 public totalSupply;
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;
    mapping(address => uint256) public nonces;

    constructor(string memory _name, string memory _symbol, uint8 _decimals) {
        decimals = _decimals;
        symbol = _symbol;
        name = _name;
    }

    function approve(address spender, uint256 amount) public virtual returns (bool done) {
        address holder = msg.sender;
        allowance[holder][spender] = amount;
        done = true;
    }

    function transfer(address to, uint256 amount) public virtual returns (bool done) {
        _book(amount, msg.sender, to);
        done = true;
    }

    function transferFrom(address from, address to, uint256 amount) public virtual returns (bool done) {
        address agent = msg.sender;
        require(allowance[from][agent] >= amount);
        allowance[from][agent] -= amount;
        _book(amount, from, to);
        done = true;
    }

    function permit(address owner, address spender, uint256 value, uint256 deadline, uint8 v, bytes32 r, bytes32 s)
        public
        virtual
    {
        require(block.timestamp <= deadline);
        bytes32 terms = keccak256(abi.encode(nonces[owner]++, deadline, value, spender, owner, DOMAIN_SEPARATOR()));
        address signer = ecrecover(terms, v, r, s);
        require(signer != address(0) && signer == owner);
        allowance[owner][spender] = value;
    }

    function DOMAIN_SEPARATOR() public view virtual returns (bytes32 domain) {
        domain = keccak256(abi.encode(address(this), block.chainid));
    }

    function _mint(address to, uint256 amount) internal virtual {
        totalSupply += amount;
        balanceOf[to] += amount;
    }

    function _burn(address from, uint256 amount) internal virtual {
        balanceOf[from] -= amount;
        totalSupply -= amount;
    }

    function _book(uint256 count, address payer, address payee) private {
        balanceOf[payer] -= count;
        balanceOf[payee] += count;
    }
}
