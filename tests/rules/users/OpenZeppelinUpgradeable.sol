pragma solidity ^0.8.24;

import {OwnableUpgradeable} from "@openzeppelin/contracts-upgradeable/access/OwnableUpgradeable.sol";
import {UUPSUpgradeable} from "@openzeppelin/contracts-upgradeable/proxy/utils/UUPSUpgradeable.sol";
import {ERC20PermitUpgradeable} from "@openzeppelin/contracts-upgradeable/token/ERC20/extensions/ERC20PermitUpgradeable.sol";

contract Sound is OwnableUpgradeable, UUPSUpgradeable, ERC20PermitUpgradeable {
    constructor() { _disableInitializers(); }
    function initialize(address admin) external initializer {
        __Ownable_init(admin);
        __ERC20_init("S", "S");
        __ERC20Permit_init("S");
    }
    function migrate(uint256 count) external reinitializer(2) onlyOwner { _mint(msg.sender, count); }
    function _authorizeUpgrade(address) internal override onlyOwner {}
}

contract Faulty is OwnableUpgradeable, UUPSUpgradeable, ERC20PermitUpgradeable {
    function initialize(address admin) external initializer { __Ownable_init(admin); } // upgrade_safety/skipped_initializer
    function _authorizeUpgrade(address) internal override {} // access_control/missing_check
}
