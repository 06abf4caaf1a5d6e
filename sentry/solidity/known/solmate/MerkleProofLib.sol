library MerkleProofLib {
    function verify(bytes32[] calldata proof, bytes32 root, bytes32 leaf) internal pure returns (bool) {
        return keccak256(abi.encode(proof, leaf)) == root;
    }
}
