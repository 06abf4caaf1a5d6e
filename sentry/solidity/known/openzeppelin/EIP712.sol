import "./ECDSA.sol";

// A digest that is bound to this chain and this contract.
abstract contract EIP712 {
    bytes32 private immutable _hashedName;

    constructor(string memory name, string memory version) {
        _hashedName = keccak256(abi.encode(name, version));
    }

    function _domainSeparatorV4() internal view returns (bytes32 domain) {
        domain = keccak256(abi.encode(address(this), block.chainid, _hashedName));
    }

    function _hashTypedDataV4(bytes32 structHash) internal view virtual returns (bytes32 digest) {
        digest = keccak256(abi.encode(structHash, _domainSeparatorV4()));
    }
}
