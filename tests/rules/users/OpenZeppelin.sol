pragma solidity ^0.8.24;

import {Ownable} from "@openzeppelin/contracts/access/Ownable.sol";
import {AccessControl} from "@openzeppelin/contracts/access/AccessControl.sol";
import {ERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";
import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {ERC4626} from "@openzeppelin/contracts/token/ERC20/extensions/ERC4626.sol";
import {ERC721} from "@openzeppelin/contracts/token/ERC721/ERC721.sol";
import {ERC1155} from "@openzeppelin/contracts/token/ERC1155/ERC1155.sol";
import {Address} from "@openzeppelin/contracts/utils/Address.sol";
import {ReentrancyGuard} from "@openzeppelin/contracts/utils/ReentrancyGuard.sol";
import {ECDSA} from "@openzeppelin/contracts/utils/cryptography/ECDSA.sol";
import {EnumerableSet} from "@openzeppelin/contracts/utils/structs/EnumerableSet.sol";
import {OwnableUpgradeable} from "@openzeppelin/contracts-upgradeable/access/OwnableUpgradeable.sol";
import {UUPSUpgradeable} from "@openzeppelin/contracts-upgradeable/proxy/utils/UUPSUpgradeable.sol";
import {MessageHashUtils} from "@openzeppelin/contracts/utils/cryptography/MessageHashUtils.sol";

contract OpenUpgrade is UUPSUpgradeable {
    function _authorizeUpgrade(address) internal override {} // access_control/missing_check
}

contract OwnedUpgrade is UUPSUpgradeable, OwnableUpgradeable {
    function initialize() external initializer { __Ownable_init(msg.sender); }
    function _authorizeUpgrade(address) internal override onlyOwner {}
}

contract Coupon {
    address signer = msg.sender;
    mapping(address => uint256) nonces;

    function redeem(bytes calldata signature) external { // signature_replay/no_domain
        bytes32 digest = MessageHashUtils.toEthSignedMessageHash(keccak256(abi.encode(msg.sender, nonces[msg.sender]++)));
        require(ECDSA.recover(digest, signature) == signer);
    }
}

contract Coin is ERC20("Coin", "C"), AccessControl {
    function mint(address to, uint256 amount) external { _mint(to, amount); } // access_control/missing_check
    function mintAsAdmin(address to, uint256 amount) external onlyRole(DEFAULT_ADMIN_ROLE) { _mint(to, amount); }
    function burn(uint256 amount) external { _burn(msg.sender, amount); }
    function appoint(address to) external { _grantRole(DEFAULT_ADMIN_ROLE, to); } // access_control/missing_check
}

contract Badge is ERC721("Badge", "B"), ReentrancyGuard {
    mapping(address => bool) served;
    mapping(address => bool) servedAgain;

    function claim(uint256 id) external { // reentrancy/token_hook
        require(!served[msg.sender]);
        _safeMint(msg.sender, id);
        served[msg.sender] = true;
    }

    function scrap(uint256 id) external { _burn(id); } // access_control/missing_check
    function scrapOwn(uint256 id) external { require(ownerOf(id) == msg.sender); _burn(id); }

    function claimLocked(uint256 id) external nonReentrant {
        require(!servedAgain[msg.sender]);
        _safeMint(msg.sender, id);
        servedAgain[msg.sender] = true;
    }
}

contract Pack is ERC1155("") {
    mapping(address => bool) served;

    function open() external { // reentrancy/token_hook
        require(!served[msg.sender]);
        _mint(msg.sender, 1, 1, "");
        served[msg.sender] = true;
    }
}

contract Shares is ERC4626 {
    constructor(IERC20 asset_) ERC20("Shares", "S") ERC4626(asset_) {}
}

contract Office is Ownable(msg.sender) {
    using SafeERC20 for IERC20;
    using EnumerableSet for EnumerableSet.AddressSet;

    EnumerableSet.AddressSet members;
    mapping(address => uint256) credit;

    function seize() external { _transferOwnership(msg.sender); } // access_control/missing_check
    function sweep(IERC20 token) external onlyOwner { token.safeTransfer(owner(), 1); }
    function sweepLoosely(IERC20 token) external onlyOwner { credit[owner()] = 0; token.transfer(owner(), 1); } // unchecked_external_call/erc20_return
    function pull(IERC20 token, address from) external { token.safeTransferFrom(from, msg.sender, 1); } // access_control/arbitrary_from
    function join() external payable { members.add(msg.sender); credit[msg.sender] += msg.value; }

    function reward() external onlyOwner { // denial_of_service/unbounded_loop
        for (uint256 i; i < members.length(); ++i) credit[members.at(i)] += 1;
    }

    function leave() external { // reentrancy/state_after_call
        Address.sendValue(payable(msg.sender), credit[msg.sender]);
        credit[msg.sender] = 0;
    }

    function cash(uint256 amount, bytes calldata signature) external { // signature_replay/no_nonce
        require(ECDSA.recover(keccak256(abi.encode(block.chainid, address(this), msg.sender, amount)), signature) == owner());
        Address.sendValue(payable(msg.sender), amount);
    }
}

contract Ownerless is OwnableUpgradeable {
    uint256 fee;

    function initialize() external initializer { fee = 1; } // uninitialized_storage/never_written
    function setFee(uint256 next) external onlyOwner { fee = next; }
}

contract Proxied is OwnableUpgradeable {
    uint256 fee;
    uint256 rate = 5; // uninitialized_storage/constructor_in_proxy

    function initialize() external initializer { __Ownable_init(msg.sender); }
    function setFee(uint256 next) external onlyOwner { fee = next * rate; }
}
