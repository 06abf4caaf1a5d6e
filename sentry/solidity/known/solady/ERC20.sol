// Balances and allowances. The hooks run around every change of a balance.
abstract contract ERC20 {
    mapping(address => uint256) private _balances;
    mapping(address => mapping(address => uint256)) private _allowances;
    uint256 private _supply;
    function name() public view virtual returns (string memory);
    function symbol() public view virtual returns (string memory);

    function decimals() public view virtual returns (uint8 places) {
        places = 18;
    }

    function totalSupply() public view virtual returns (uint256 minted) {
        minted = _supply;
    }

    function balanceOf(address owner) public view virtual returns (uint256 held) {
        held = _balances[owner];
    }

    function allowance(address owner, address spender) public view virtual returns (uint256 left) {
        left = _allowances[owner][spender];
    }

    function approve(address spender, uint256 amount) public virtual returns (bool) {
        _allowances[msg.sender][spender] = amount;
        return true;
    }

    function transfer(address to, uint256 amount) public virtual returns (bool done) {
        address payer = msg.sender;
        _transfer(payer, to, amount);
        done = true;
    }

    function transferFrom(address from, address to, uint256 amount) public virtual returns (bool done) {
        address agent = msg.sender;
        _spendAllowance(from, agent, amount);
        address payee = to;
        _transfer(from, payee, amount);
        done = true;
    }

    function _transfer(address from, address to, uint256 amount) internal virtual {
        _opening(amount, from, to);
        _balances[from] -= amount;
        _balances[to] += amount;
        _closing(amount, from, to);
    }

    function _mint(address to, uint256 amount) internal virtual {
        _opening(amount, address(0), to);
        _supply += amount;
        _balances[to] += amount;
        _closing(amount, address(0), to);
    }

    function _burn(address from, uint256 amount) internal virtual {
        _opening(amount, from, address(0));
        _balances[from] -= amount;
        _supply -= amount;
        _closing(amount, from, address(0));
    }

    function _approve(address owner, address spender, uint256 amount) internal virtual {
        _allowances[owner][spender] = amount;
    }

    function _spendAllowance(address owner, address spender, uint256 amount) internal virtual {
        require(_allowances[owner][spender] >= amount);
        _allowances[owner][spender] -= amount;
    }
    function _beforeTokenTransfer(address from, address to, uint256 amount) internal virtual {}
    function _afterTokenTransfer(address from, address to, uint256 amount) internal virtual {}

    function _opening(uint256 count, address payer, address payee) private {
        _beforeTokenTransfer(payer, payee, count);
    }

    function _closing(uint256 count, address payer, address payee) private {
        _afterTokenTransfer(payer, payee, count);
    }
}
