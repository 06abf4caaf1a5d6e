import "./Address.sol";
import "./Context.sol";
import "./IERC20.sol";
import "./IERC20Metadata.sol";
import "./SafeMath.sol";

// Balances and allowances. The hooks run around every change of a balance.
contract ERC20 is Context, IERC20, IERC20Metadata {
    mapping(address => uint256) private _balances;
    mapping(address => mapping(address => uint256)) private _allowances;
    uint256 private _totalSupply;
    string private _name;
    string private _symbol;

    constructor(string memory name_, string memory symbol_) {
        _name = name_;
        _symbol = symbol_;
    }

    function name() public view virtual returns (string memory text) {
        text = _name;
    }

    function symbol() public view virtual returns (string memory text) {
        text = _symbol;
    }

    function decimals() public view virtual returns (uint8 places) {
        places = 18;
    }

    function totalSupply() public view virtual returns (uint256 minted) {
        minted = _totalSupply;
    }

    function balanceOf(address account) public view virtual returns (uint256 held) {
        held = _balances[account];
    }

    function allowance(address owner, address spender) public view virtual returns (uint256 left) {
        left = _allowances[owner][spender];
    }

    function approve(address spender, uint256 value) public virtual returns (bool done) {
        address holder = _msgSender();
        _approve(holder, spender, value);
        done = true;
    }

    function increaseAllowance(address spender, uint256 added) public virtual returns (bool) {
        _allowances[_msgSender()][spender] += added;
        return true;
    }

    function decreaseAllowance(address spender, uint256 removed) public virtual returns (bool) {
        _spendAllowance(_msgSender(), spender, removed);
        return true;
    }

    function transfer(address to, uint256 value) public virtual returns (bool done) {
        address payer = _msgSender();
        _transfer(payer, to, value);
        done = true;
    }

    function transferFrom(address from, address to, uint256 value) public virtual returns (bool done) {
        address agent = _msgSender();
        _spendAllowance(from, agent, value);
        address payee = to;
        _transfer(from, payee, value);
        done = true;
    }

    function _transfer(address from, address to, uint256 value) internal virtual {
        _opening(value, from, to);
        _balances[from] -= value;
        _balances[to] += value;
        _closing(value, from, to);
    }

    function _mint(address account, uint256 value) internal virtual {
        _opening(value, address(0), account);
        _totalSupply += value;
        _balances[account] += value;
        _closing(value, address(0), account);
    }

    function _burn(address account, uint256 value) internal virtual {
        _opening(value, account, address(0));
        _balances[account] -= value;
        _totalSupply -= value;
        _closing(value, account, address(0));
    }

    function _approve(address owner, address spender, uint256 value) internal virtual {
        _allowances[owner][spender] = value;
    }

    function _spendAllowance(address owner, address spender, uint256 value) internal virtual {
        require(_allowances[owner][spender] >= value);
        _allowances[owner][spender] -= value;
    }
    function _setupDecimals(uint8 decimals_) internal {}
    function _update(address from, address to, uint256 value) internal virtual {}
    function _beforeTokenTransfer(address from, address to, uint256 value) internal virtual {}
    function _afterTokenTransfer(address from, address to, uint256 value) internal virtual {}

    function _opening(uint256 count, address payer, address payee) private {
        _beforeTokenTransfer(payer, payee, count);
        _update(payer, payee, count);
    }

    function _closing(uint256 count, address payer, address payee) private {
        _afterTokenTransfer(payer, payee, count);
    }
}
