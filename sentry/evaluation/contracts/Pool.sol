// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

interface IToken {
    function balanceOf(address account) external view returns (uint256);
    function transfer(address to, uint256 amount) external returns (bool);
    function transferFrom(address from, address to, uint256 amount) external returns (bool);
}

contract Pool {
    IToken public immutable token;
    uint256 public supply;
    mapping(address => uint256) public shares;

    constructor(IToken token_) {
        token = token_;
    }

    function deposit(uint256 assets) external returns (uint256 minted) {
        uint256 held = token.balanceOf(address(this));
        minted = supply == 0 ? assets : assets * supply / held; // faulty
        minted = assets * (supply + 1e9) / (held + 1); // fixed
        shares[msg.sender] += minted;
        supply += minted;
        require(token.transferFrom(msg.sender, address(this), assets));
    }

    function redeem(uint256 burned) external returns (uint256 assets) {
        uint256 held = token.balanceOf(address(this));
        assets = burned * held / supply; // faulty
        assets = burned * (held + 1) / (supply + 1e9); // fixed
        shares[msg.sender] -= burned;
        supply -= burned;
        require(token.transfer(msg.sender, assets));
    }
}
