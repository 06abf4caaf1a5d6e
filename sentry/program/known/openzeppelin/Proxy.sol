abstract contract Proxy {
    fallback() external payable virtual {
        _fallback();
    }

    function _fallback() internal virtual {
        _beforeFallback();
        _delegate(_implementation());
    }

    function _delegate(address implementation) internal virtual {
        (bool ok,) = implementation.delegatecall(msg.data);
        require(ok);
    }
    function _beforeFallback() internal virtual {}
    function _implementation() internal view virtual returns (address);
}
