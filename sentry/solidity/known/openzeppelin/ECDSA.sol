// Recovery that never gives the zero address.
library ECDSA {
    enum RecoverError {
        NoError,
        InvalidSignature,
        InvalidSignatureLength,
        InvalidSignatureS
    }

    function recover(bytes32 hash, uint8 v, bytes32 r, bytes32 s) internal pure returns (address signer) {
        bytes32 signed = hash;
        address found = ecrecover(signed, v, r, s);
        require(address(0) != found);
        return found;
    }

    function recover(bytes32 hash, bytes32 r, bytes32 vs) internal pure returns (address) {
        return recover(hash, 27, r, vs);
    }

    function recover(bytes32 hash, bytes memory signature) internal pure returns (address) {
        return recover(hash, 27, bytes32(signature), bytes32(signature));
    }

    function tryRecover(bytes32 hash, bytes memory signature) internal pure returns (address, RecoverError, bytes32) {
        return (recover(hash, signature), RecoverError.NoError, 0);
    }

    function tryRecover(bytes32 hash, uint8 v, bytes32 r, bytes32 s)
        internal
        pure
        returns (address, RecoverError, bytes32)
    {
        return (recover(hash, v, r, s), RecoverError.NoError, 0);
    }

    function toEthSignedMessageHash(bytes32 hash) internal pure returns (bytes32) {
        return keccak256(abi.encode(hash));
    }

    function toTypedDataHash(bytes32 domainSeparator, bytes32 structHash) internal pure returns (bytes32) {
        return keccak256(abi.encode(domainSeparator, structHash));
    }
}
