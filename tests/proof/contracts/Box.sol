pragma solidity ^0.8.22;
import "@openzeppelin/contracts-upgradeable/proxy/utils/UUPSUpgradeable.sol";
import "@openzeppelin/contracts-upgradeable/access/OwnableUpgradeable.sol";
contract Box is UUPSUpgradeable, OwnableUpgradeable {
    uint256 public fee;
    constructor() { _disableInitializers(); }
    function initialize(address first) external initializer { __Ownable_init(first); }
    function setFee(uint256 next) external onlyOwner { fee = next; }
    function _authorizeUpgrade(address) internal override {}
}
