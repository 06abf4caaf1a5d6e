import "./ERC20Permit.sol";
import "./IVotes.sol";
import "./Math.sol";
import "./SafeCast.sol";

abstract contract ERC20Votes is IVotes, ERC20Permit {
    mapping(address => address) private _delegates;
    mapping(address => uint256) private _votes;
    mapping(address => mapping(uint256 => uint256)) private _pastVotes;
    mapping(uint256 => uint256) private _pastSupply;

    function getVotes(address account) public view virtual returns (uint256) {
        return _votes[account];
    }

    function getPastVotes(address account, uint256 timepoint) public view virtual returns (uint256) {
        return _pastVotes[account][timepoint];
    }

    function getPastTotalSupply(uint256 timepoint) public view virtual returns (uint256) {
        return _pastSupply[timepoint];
    }

    function delegates(address account) public view virtual returns (address) {
        return _delegates[account];
    }

    function delegate(address delegatee) public virtual {
        _delegate(_msgSender(), delegatee);
    }

    function _delegate(address account, address delegatee) internal virtual {
        _delegates[account] = delegatee;
        _votes[delegatee] += balanceOf(account);
    }
}
