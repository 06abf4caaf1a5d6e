import "./Counters.sol";
import "./ECDSA.sol";
import "./EIP712.sol";
import "./ERC20.sol";
import "./IERC20Permit.sol";
import "./Nonces.sol";

// An approval by the holder's signature, good once and until its deadline.
abstract contract ERC20Permit is ERC20, IERC20Permit, EIP712, Nonces {
    constructor(string memory name) EIP712(name, "1") {}

    function permit(address owner, address spender, uint256 value, uint256 deadline, uint8 v, bytes32 r, bytes32 s)
        public
        virtual
    {
        address holder = owner;
        require(block.timestamp <= deadline);
        bytes32 terms = keccak256(abi.encode(_useNonce(holder), deadline, value, spender, holder));
        require(holder == ECDSA.recover(_hashTypedDataV4(terms), v, r, s));
        _approve(holder, spender, value);
    }

    function nonces(address owner) public view virtual override returns (uint256 next) {
        next = super.nonces(owner);
    }

    function DOMAIN_SEPARATOR() external view virtual returns (bytes32 domain) {
        domain = _domainSeparatorV4();
    }
}
