import "./ECDSA.sol";

abstract contract EIP712 {
    bytes32 private immutable _hashedName;

    constructor(string memory name, string memory version) {
        _hashedName = keccak256(abi.encode(name, version));
    }

    function _domainSeparatorV4() internal view returns (bytes32) {
        return keccak256(abi.encode(_hashedName, block.chainid, address(this)));
    }

    function _hashTypedDataV4(bytes32 structHash) internal view virtual returns (bytes32) {
        return keccak256(abi.encode(_domainSeparatorV4(), structHash));
    }
}
