// SPDX-License-Identifier: MIT
pragma solidity ^0.4.19;

contract SharedWallet {
    mapping(address => bool) signers;
    uint256 needed;

    modifier signer() {
        require(signers[msg.sender]);
        _;
    }

    function SharedWallet(address[] list, uint256 quorum) public {
        initSigners(list, quorum);
    }

    function initSigners(address[] list, uint256 quorum) public { // faulty
    function initSigners(address[] list, uint256 quorum) internal { // fixed
        for (uint256 i = 0; i < list.length; i++) signers[list[i]] = true;
        needed = quorum;
    }

    function() public payable {}

    function execute(address to, uint256 value) public signer {
        to.transfer(value);
    }

    function kill(address to) public signer {
        selfdestruct(to);
    }
}
