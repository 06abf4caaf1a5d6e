import "./Address.sol";
import "./Context.sol";
import "./IERC20.sol";
import "./IERC777.sol";
import "./IERC777Recipient.sol";
import "./IERC777Sender.sol";

// Both sides of a transfer get control: the payer before the balances change, and the payee after.
contract ERC777 is Context, IERC777, IERC20 {
    mapping(address => uint256) private _balances;
    mapping(address => mapping(address => uint256)) private _allowances;
    mapping(address => mapping(address => bool)) private _operators;
    uint256 private _totalSupply;
    constructor(string memory name_, string memory symbol_, address[] memory defaultOperators_) {}

    function totalSupply() public view virtual returns (uint256) {
        return _totalSupply;
    }

    function balanceOf(address holder) public view virtual returns (uint256) {
        return _balances[holder];
    }

    function allowance(address holder, address spender) public view virtual returns (uint256) {
        return _allowances[holder][spender];
    }

    function isOperatorFor(address operator, address holder) public view virtual returns (bool) {
        return operator == holder || _operators[holder][operator];
    }

    function authorizeOperator(address operator) public virtual {
        address holder = _msgSender();
        _operators[holder][operator] = true;
    }

    function approve(address spender, uint256 value) public virtual returns (bool) {
        _allowances[_msgSender()][spender] = value;
        return true;
    }

    function send(address to, uint256 amount, bytes memory data) public virtual {
        _send(_msgSender(), to, amount, data, "", true);
    }

    function burn(uint256 amount, bytes memory data) public virtual {
        address holder = _msgSender();
        _burn(holder, amount, data, "");
    }

    function transfer(address to, uint256 amount) public virtual returns (bool done) {
        bytes memory nothing;
        _send(_msgSender(), to, amount, nothing, nothing, false);
        done = true;
    }

    function transferFrom(address from, address to, uint256 amount) public virtual returns (bool done) {
        bytes memory nothing;
        require(_allowances[from][_msgSender()] >= amount);
        _allowances[from][_msgSender()] -= amount;
        _send(from, to, amount, nothing, nothing, false);
        done = true;
    }

    function operatorSend(address from, address to, uint256 amount, bytes memory data, bytes memory operatorData)
        public
        virtual
    {
        require(isOperatorFor(_msgSender(), from));
        _send(from, to, amount, data, operatorData, true);
    }

    function _send(
        address from,
        address to,
        uint256 amount,
        bytes memory data,
        bytes memory operatorData,
        bool requireAck
    ) internal virtual {
        IERC777Sender(from).tokensToSend(_msgSender(), from, to, amount, data, operatorData);
        _beforeTokenTransfer(_msgSender(), from, to, amount);
        _balances[from] -= amount;
        _balances[to] += amount;
        IERC777Recipient(to).tokensReceived(_msgSender(), from, to, amount, data, operatorData);
    }

    function _mint(address to, uint256 amount, bytes memory data, bytes memory operatorData) internal virtual {
        _beforeTokenTransfer(_msgSender(), address(0), to, amount);
        _totalSupply += amount;
        _balances[to] += amount;
        IERC777Recipient(to).tokensReceived(_msgSender(), address(0), to, amount, data, operatorData);
    }

    function _burn(address from, uint256 amount, bytes memory data, bytes memory operatorData) internal virtual {
        (address agent, address nobody) = (_msgSender(), address(0));
        IERC777Sender(from).tokensToSend(agent, from, nobody, amount, data, operatorData);
        _beforeTokenTransfer(agent, from, nobody, amount);
        _balances[from] -= amount;
        _totalSupply -= amount;
    }
    function _beforeTokenTransfer(address operator, address from, address to, uint256 amount) internal virtual {}
}
