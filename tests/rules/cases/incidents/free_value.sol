pragma solidity ^0.8.20;

interface IToken {
    function transfer(address to, uint256 amount) external returns (bool);
    function quote(uint256 shares) external view returns (uint256);
}

contract Stock {
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;
    mapping(address => uint256) private parked;
    mapping(address => bool) private served;
    address private immutable helper = msg.sender;
    IToken private immutable backing = IToken(msg.sender);

    function transfer(address to, uint256 amount) external { // quiet: access_control
        balanceOf[msg.sender] -= amount;
        balanceOf[to] += amount;
    }

    function unpark(uint256 amount) external { // alert: access_control
        balanceOf[address(this)] -= amount;
        balanceOf[msg.sender] += amount;
    }

    function unparkOwn(uint256 amount) external { // quiet: access_control
        parked[msg.sender] -= amount;
        balanceOf[address(this)] -= amount;
        balanceOf[msg.sender] += amount;
    }

    function gift() external { // alert: access_control
        balanceOf[address(this)] -= 5;
        balanceOf[msg.sender] += 5;
    }

    function giftOnce() external { // quiet: access_control
        require(!served[msg.sender]);
        served[msg.sender] = true;
        balanceOf[address(this)] -= 5;
        balanceOf[msg.sender] += 5;
    }

    function unwrap(uint256 shares) external { // quiet: access_control
        balanceOf[msg.sender] -= shares;
        require(backing.transfer(msg.sender, backing.quote(shares)));
    }

    function help(address holder) external { // alert: access_control
        allowance[holder][helper] = type(uint256).max;
    }

    function helpMe() external { // quiet: access_control
        allowance[msg.sender][helper] = type(uint256).max;
    }
}

contract Lockers {
    struct Locker {
        address holder;
        uint256 amount;
        bool emptied;
    }

    mapping(uint256 => Locker) private lockers;
    uint256 private count;

    function fill() external payable {
        lockers[++count] = Locker(msg.sender, msg.value, false);
    }

    function emptyAny(uint256 id) external { // alert: access_control
        uint256 amount = lockers[id].amount;
        lockers[id].amount = 0;
        payable(msg.sender).transfer(amount);
    }

    function empty(uint256 id) external { // quiet: access_control
        require(lockers[id].holder == msg.sender && !lockers[id].emptied);
        lockers[id].emptied = true;
        payable(msg.sender).transfer(lockers[id].amount);
    }

    function split(uint256 id, uint256 part) external payable { // alert: reentrancy
        require(lockers[id].holder == msg.sender && !lockers[id].emptied);
        (bool ok,) = msg.sender.call{value: msg.value}("");
        require(ok);
        lockers[id].amount -= part;
        lockers[++count] = Locker(msg.sender, part, false);
    }

    function splitFirst(uint256 id, uint256 part) external payable { // quiet: reentrancy
        require(lockers[id].holder == msg.sender && !lockers[id].emptied);
        lockers[id].amount -= part;
        lockers[++count] = Locker(msg.sender, part, false);
        (bool ok,) = msg.sender.call{value: msg.value}("");
        require(ok);
    }
}

interface IHook {
    function run() external;
}

contract Curve {
    mapping(address => uint256) private shares;
    uint256 private total = 1;

    function buy(IHook hook) external payable { // alert: reentrancy
        hook.run();
        shares[msg.sender] += msg.value * total / (address(this).balance - msg.value);
    }

    function buyFirst(IHook hook) external payable { // quiet: reentrancy
        shares[msg.sender] += msg.value * total / (address(this).balance - msg.value);
        hook.run();
    }
}
