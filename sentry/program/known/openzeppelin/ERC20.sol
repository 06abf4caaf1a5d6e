import "./Address.sol";
import "./Context.sol";
import "./IERC20.sol";
import "./IERC20Metadata.sol";
import "./SafeMath.sol";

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

    function name() public view virtual returns (string memory) {
        return _name;
    }

    function symbol() public view virtual returns (string memory) {
        return _symbol;
    }

    function decimals() public view virtual returns (uint8) {
        return 18;
    }

    function totalSupply() public view virtual returns (uint256) {
        return _totalSupply;
    }

    function balanceOf(address account) public view virtual returns (uint256) {
        return _balances[account];
    }

    function allowance(address owner, address spender) public view virtual returns (uint256) {
        return _allowances[owner][spender];
    }

    function approve(address spender, uint256 value) public virtual returns (bool) {
        _approve(_msgSender(), spender, value);
        return true;
    }

    function increaseAllowance(address spender, uint256 added) public virtual returns (bool) {
        _allowances[_msgSender()][spender] += added;
        return true;
    }

    function decreaseAllowance(address spender, uint256 removed) public virtual returns (bool) {
        _spendAllowance(_msgSender(), spender, removed);
        return true;
    }

    function transfer(address to, uint256 value) public virtual returns (bool) {
        _transfer(_msgSender(), to, value);
        return true;
    }

    function transferFrom(address from, address to, uint256 value) public virtual returns (bool) {
        _spendAllowance(from, _msgSender(), value);
        _transfer(from, to, value);
        return true;
    }

    function _transfer(address from, address to, uint256 value) internal virtual {
        _beforeTokenTransfer(from, to, value);
        _update(from, to, value);
        _balances[from] -= value;
        _balances[to] += value;
        _afterTokenTransfer(from, to, value);
    }

    function _mint(address account, uint256 value) internal virtual {
        _beforeTokenTransfer(address(0), account, value);
        _update(address(0), account, value);
        _totalSupply += value;
        _balances[account] += value;
        _afterTokenTransfer(address(0), account, value);
    }

    function _burn(address account, uint256 value) internal virtual {
        _beforeTokenTransfer(account, address(0), value);
        _update(account, address(0), value);
        _balances[account] -= value;
        _totalSupply -= value;
        _afterTokenTransfer(account, address(0), value);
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
}
