import "./Context.sol";

// A forwarder is trusted, so the account that it names is modelled as the caller.
abstract contract ERC2771Context is Context {
    address private immutable _trustedForwarder;

    constructor(address trustedForwarder_) {
        _trustedForwarder = trustedForwarder_;
    }

    function trustedForwarder() public view virtual returns (address relay) {
        relay = _trustedForwarder;
    }

    function isTrustedForwarder(address forwarder) public view virtual returns (bool trusted) {
        trusted = _trustedForwarder == forwarder;
    }

    function _msgSender() internal view virtual override returns (address caller) {
        caller = msg.sender;
    }

    function _msgData() internal view virtual override returns (bytes calldata sent) {
        sent = msg.data;
    }
}
