pragma solidity ^0.8.20;

interface IBorrower {
    function onLoan() external payable;
}

interface IPair {
    function token0() external view returns (address);
}

contract Lender {
    mapping(address => uint256) private held;
    bool private busy;

    function put() external payable {
        require(!busy);
        held[msg.sender] += msg.value;
    }

    function take(uint256 amount) external {
        held[msg.sender] -= amount;
        payable(msg.sender).transfer(amount);
    }

    function lend(uint256 amount) external { // alert: reentrancy
        uint256 before = address(this).balance;
        IBorrower(msg.sender).onLoan{value: amount}();
        require(address(this).balance >= before);
    }

    function lendLocked(uint256 amount) external { // quiet: reentrancy
        require(!busy);
        busy = true;
        uint256 before = address(this).balance;
        IBorrower(msg.sender).onLoan{value: amount}();
        require(address(this).balance >= before);
        busy = false;
    }
}

contract Listed {
    mapping(address => uint256) public balanceOf;
    IPair private immutable pair = IPair(msg.sender);
    address private immutable other = pair.token0();
    uint256 private rate = 5;

    function transfer(address to, uint256 amount) external { // alert: token_accounting
        if (msg.sender == address(pair)) balanceOf[address(this)] += amount;
        balanceOf[msg.sender] -= amount;
        balanceOf[to] += amount;
    }

    function transferFrom(address from, address to, uint256 amount) external { // quiet: token_accounting
        require(from == msg.sender);
        balanceOf[from] -= amount;
        balanceOf[address(this)] += amount;
        balanceOf[address(this)] -= amount;
        balanceOf[to] += amount;
    }

    function sell(uint256 amount) external { // alert: flashloan_manipulation
        balanceOf[msg.sender] -= amount;
        payable(msg.sender).transfer(amount * 1 ether / balanceOf[address(pair)]);
    }

    function sellAtRate(uint256 amount) external { // quiet: flashloan_manipulation
        balanceOf[msg.sender] -= amount;
        payable(msg.sender).transfer(amount * 1 ether / rate);
    }
}
