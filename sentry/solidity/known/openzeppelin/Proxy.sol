// Every call runs as another contract's code on this storage.
abstract contract Proxy {
    fallback() external payable virtual {
        _fallback();
    }

    function _fallback() internal virtual {
        _beforeFallback();
        address code = _implementation();
        _delegate(code);
    }

    function _delegate(address implementation) internal virtual {
        (bool ok,) = implementation.delegatecall(msg.data);
        require(ok);
    }
    function _beforeFallback() internal virtual {}
    function _implementation() internal view virtual returns (address);
}
