import "./IBeacon.sol";
import "./Ownable.sol";

contract UpgradeableBeacon is IBeacon, Ownable {
    address private _logic;

    constructor(address implementation_) {
        _logic = implementation_;
    }

    function implementation() public view virtual returns (address) {
        return _logic;
    }

    function upgradeTo(address newImplementation) public virtual onlyOwner {
        _logic = newImplementation;
    }
}
