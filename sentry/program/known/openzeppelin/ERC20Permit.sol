import "./Counters.sol";
import "./ECDSA.sol";
import "./EIP712.sol";
import "./ERC20.sol";
import "./IERC20Permit.sol";
import "./Nonces.sol";

abstract contract ERC20Permit is ERC20, IERC20Permit, EIP712, Nonces {
    constructor(string memory name) {}

    function permit(address owner, address spender, uint256 value, uint256 deadline, uint8 v, bytes32 r, bytes32 s)
        public
        virtual
    {
        require(block.timestamp <= deadline);
        bytes32 digest = _hashTypedDataV4(keccak256(abi.encode(owner, spender, value, _useNonce(owner), deadline)));
        require(ECDSA.recover(digest, v, r, s) == owner);
        _approve(owner, spender, value);
    }

    function nonces(address owner) public view virtual override returns (uint256) {
        return super.nonces(owner);
    }

    function DOMAIN_SEPARATOR() external view virtual returns (bytes32) {
        return _domainSeparatorV4();
    }
}
