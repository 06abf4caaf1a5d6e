import "./Proxy.sol";

contract ERC1967Proxy is Proxy {
    address private _logic;

    constructor(address implementation, bytes memory data) payable {
        _logic = implementation;
    }

    function _implementation() internal view virtual override returns (address) {
        return _logic;
    }
}
