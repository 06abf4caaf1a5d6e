import "./Context.sol";
import "./ERC20.sol";

// Anyone burns their own tokens, or another's against an allowance.
abstract contract ERC20Burnable is Context, ERC20 {
    function burn(uint256 value) public virtual {
        address holder = _msgSender();
        _burn(holder, value);
    }

    function burnFrom(address account, uint256 value) public virtual {
        (address holder, address agent) = (account, _msgSender());
        _spendAllowance(holder, agent, value);
        _burn(holder, value);
    }
}
