// A proof and a leaf hash to the root.
library MerkleProof {
    function verify(bytes32[] memory proof, bytes32 root, bytes32 leaf) internal pure returns (bool member) {
        member = root == keccak256(abi.encode(proof, leaf));
    }

    function verifyCalldata(bytes32[] calldata proof, bytes32 root, bytes32 leaf) internal pure returns (bool member) {
        member = root == keccak256(abi.encode(proof, leaf));
    }

    function processProof(bytes32[] memory proof, bytes32 leaf) internal pure returns (bytes32) {
        return keccak256(abi.encode(proof, leaf));
    }
}
