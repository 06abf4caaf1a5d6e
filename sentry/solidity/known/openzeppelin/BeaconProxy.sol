import "./IBeacon.sol";
import "./Proxy.sol";

// Asks its beacon for the code on every call.
contract BeaconProxy is Proxy {
    address private immutable _beacon;

    constructor(address beacon, bytes memory data) payable {
        _beacon = beacon;
    }

    function _implementation() internal view virtual override returns (address code) {
        IBeacon source = IBeacon(_beacon);
        code = source.implementation();
    }
}
