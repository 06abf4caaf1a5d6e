// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

interface IAsset {
    function balanceOf(address account) external view returns (uint256);
    function transfer(address to, uint256 amount) external returns (bool);
    function transferFrom(address from, address to, uint256 amount) external returns (bool);
}

contract Toolbox {
    address owner = msg.sender;
    IAsset immutable coin;
    mapping(address => uint256) owed;

    constructor(IAsset coin_) {
        coin = coin_;
    }

    function retire() external {
        selfdestruct(payable(msg.sender));
    }

    function run(address module, bytes calldata data) external {
        (bool ok,) = module.delegatecall(data);
        require(ok);
    }

    function move(address payer, address to, uint256 amount) external {
        require(coin.transferFrom(payer, to, amount));
    }

    function tip(address to, uint256 amount) external {
        require(msg.sender == owner);
        to.call{value: amount}("");
    }

    function stake(uint256 amount) external {
        owed[msg.sender] += amount;
        coin.transferFrom(msg.sender, address(this), amount);
    }
}
