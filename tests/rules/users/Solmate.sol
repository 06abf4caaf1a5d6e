pragma solidity ^0.8.24;

import {Owned} from "solmate/src/auth/Owned.sol";
import {ERC20} from "solmate/src/tokens/ERC20.sol";
import {ERC4626} from "solmate/src/tokens/ERC4626.sol";
import {ERC721} from "solmate/src/tokens/ERC721.sol";
import {ReentrancyGuard} from "solmate/src/utils/ReentrancyGuard.sol";
import {SafeTransferLib} from "solmate/src/utils/SafeTransferLib.sol";

contract Vault is ERC4626 {
    constructor(ERC20 asset_) ERC4626(asset_, "Vault", "V") {}

    function totalAssets() public view override returns (uint256) { // arithmetic_rounding/share_inflation
        return asset.balanceOf(address(this));
    }
}

contract Ticket is ERC721("Ticket", "T"), Owned(msg.sender), ReentrancyGuard {
    mapping(address => uint256) credit;
    mapping(address => bool) served;

    function tokenURI(uint256) public pure override returns (string memory) { return ""; }
    function seize() external { owner = msg.sender; } // access_control/missing_check
    function close() external onlyOwner { selfdestruct(payable(owner)); }
    function fund() external payable nonReentrant { credit[msg.sender] += msg.value; }

    function leave() external nonReentrant {
        SafeTransferLib.safeTransferETH(msg.sender, credit[msg.sender]);
        credit[msg.sender] = 0;
    }

    function claim(uint256 id) external { // reentrancy/token_hook
        require(!served[msg.sender]);
        _safeMint(msg.sender, id);
        served[msg.sender] = true;
    }
}
