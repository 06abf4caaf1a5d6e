abstract contract Nonces {
    mapping(address => uint256) private _nonces;

    function nonces(address owner) public view virtual returns (uint256) {
        return _nonces[owner];
    }

    function _useNonce(address owner) internal virtual returns (uint256) {
        return _nonces[owner]++;
    }

    function _useCheckedNonce(address owner, uint256 nonce) internal virtual {
        require(nonce == _useNonce(owner));
    }
}
