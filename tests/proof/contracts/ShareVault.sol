// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

interface IAsset {
    function balanceOf(address account) external view returns (uint256);
    function transfer(address to, uint256 amount) external returns (bool);
    function transferFrom(address from, address to, uint256 amount) external returns (bool);
}

contract ShareVault {
    IAsset public immutable asset;
    uint256 public totalShares;
    mapping(address => uint256) public sharesOf;

    constructor(IAsset asset_) {
        asset = asset_;
    }

    function deposit(uint256 amount) external {
        uint256 shares = totalShares == 0 ? amount : amount * totalShares / asset.balanceOf(address(this)); // faulty
        uint256 shares = amount * (totalShares + 1e6) / (asset.balanceOf(address(this)) + 1); // fixed
        require(asset.transferFrom(msg.sender, address(this), amount));
        sharesOf[msg.sender] += shares;
        totalShares += shares;
    }

    function redeem(uint256 shares) external {
        uint256 amount = shares * asset.balanceOf(address(this)) / totalShares; // faulty
        uint256 amount = shares * (asset.balanceOf(address(this)) + 1) / (totalShares + 1e6); // fixed
        sharesOf[msg.sender] -= shares;
        totalShares -= shares;
        require(asset.transfer(msg.sender, amount));
    }
}
