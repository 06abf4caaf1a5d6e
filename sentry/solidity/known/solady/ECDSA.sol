library ECDSA {
    function recover(bytes32 hash, uint8 v, bytes32 r, bytes32 s) internal view returns (address signer) {
        signer = ecrecover(hash, v, r, s);
        require(signer != address(0));
    }

    function recover(bytes32 hash, bytes memory signature) internal view returns (address) {
        return recover(hash, 27, bytes32(signature), bytes32(signature));
    }

    function recoverCalldata(bytes32 hash, bytes calldata signature) internal view returns (address) {
        return recover(hash, 27, bytes32(signature), bytes32(signature));
    }

    function toEthSignedMessageHash(bytes32 hash) internal pure returns (bytes32) {
        return keccak256(abi.encode(hash));
    }
}
