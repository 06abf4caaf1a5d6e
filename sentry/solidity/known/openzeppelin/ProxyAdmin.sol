import "./Ownable.sol";
import "./TransparentUpgradeableProxy.sol";

contract ProxyAdmin is Ownable {}
