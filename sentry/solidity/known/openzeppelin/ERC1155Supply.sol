import "./ERC1155.sol";

// Mints and burns keep a total for each id.
abstract contract ERC1155Supply is ERC1155 {
    mapping(uint256 => uint256) private _totalSupply;

    function totalSupply(uint256 id) public view virtual returns (uint256 minted) {
        minted = _totalSupply[id];
    }

    function exists(uint256 id) public view virtual returns (bool any) {
        any = 0 < _totalSupply[id];
    }

    function _update(address from, address to, uint256[] memory ids, uint256[] memory values)
        internal
        virtual
        override
    {
        (uint256 kind, uint256 count) = (ids[0], values[0]);
        uint256[] memory counts = values;
        super._update(from, to, ids, counts);
        if (from == address(0)) _totalSupply[kind] += count;
        if (to == address(0)) _totalSupply[kind] -= count;
    }
}
