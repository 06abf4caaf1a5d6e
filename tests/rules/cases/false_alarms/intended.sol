pragma solidity ^0.8.20;

import {Money} from "absent/Money.sol";

interface IToken {
    function balanceOf(address who) external view returns (uint256);
    function transfer(address to, uint256 amount) external returns (bool);
    function transferFrom(address from, address to, uint256 amount) external returns (bool);
    function approve(address spender, uint256 amount) external returns (bool);
}

interface IWrapped {
    function withdraw(uint256 amount) external;
}

interface IRouter {
    function swapExactTokensForTokens(uint256 amountIn, uint256 amountOutMin, address[] calldata path, address to, uint256 deadline)
        external returns (uint256[] memory);
}

contract Tally {
    address private owner = msg.sender;
    uint256 public limit;
    uint256 public total;

    function setLimit(uint256 next) external {
        require(msg.sender == owner);
        limit = next;
    }

    function put(uint256 n) external { // quiet: access_control
        total += n;
    }
}

contract Overwritten {
    address private owner = msg.sender;
    uint256 public limit;
    uint256 public total;

    function setLimit(uint256 next) external {
        require(msg.sender == owner);
        limit = next;
    }

    function put(uint256 n) external { // alert: access_control
        total = n;
    }
}

contract Unwrapper {
    IWrapped private immutable wrapped = IWrapped(msg.sender);

    function send(address payable to, uint256 amount) external { // quiet: access_control
        wrapped.withdraw(amount);
        (bool ok,) = to.call{value: amount}("");
        require(ok);
    }

    receive() external payable {}
}

contract Motions {
    address[] private targets;
    bytes[] private payloads;
    uint256[] private values;

    function add(address target, bytes calldata payload, uint256 value) external {
        targets.push(target);
        payloads.push(payload);
        values.push(value);
    }

    function carryOut() external payable { // quiet: denial_of_service
        for (uint256 i; i < 10; ++i) {
            (bool ok,) = targets[i].call{value: values[i]}(payloads[i]);
            require(ok);
        }
    }

    function payAll() external payable { // alert: denial_of_service
        for (uint256 i; i < 10; ++i) {
            (bool ok,) = targets[i].call{value: values[i]}("");
            require(ok);
        }
    }
}

contract RefusesEther {
    uint256 public count;

    function note() external payable { // quiet: denial_of_service
        if (msg.value > 0) revert();
        count += msg.value + 1;
    }
}

contract Batches {
    mapping(IToken => mapping(address => uint256)) private held;

    function take(IToken token, uint256 amount) external { // alert: unchecked_external_call
        held[token][msg.sender] -= amount;
        token.transfer(msg.sender, amount);
    }

    function each(bytes[] calldata calls) external { // quiet: unchecked_external_call
        for (uint256 i; i < calls.length; ++i) address(this).call(calls[i]);
    }
}

contract Adapter {
    address private immutable vault = msg.sender;
    IToken private immutable token = IToken(msg.sender);
    IRouter private immutable router = IRouter(msg.sender);

    function convert(uint256 amount, address[] calldata path) external returns (uint256) { // quiet: slippage
        require(msg.sender == vault);
        require(token.transferFrom(msg.sender, address(this), amount));
        return router.swapExactTokensForTokens(amount, 0, path, msg.sender, block.timestamp)[1];
    }

    function dump(uint256 amount, address[] calldata path) external { // alert: slippage
        require(msg.sender == vault);
        router.swapExactTokensForTokens(amount, 0, path, msg.sender, block.timestamp);
    }
}

contract UnreadType {
    mapping(address => uint256) private held;

    function take(Money money, uint256 amount) external { // quiet: unchecked_external_call
        held[msg.sender] -= amount;
        money.transfer(msg.sender, amount);
    }
}

contract Deputies {
    mapping(address => address) private chief;
    mapping(address => mapping(address => bool)) private deputy;
    mapping(address => uint256) private seen;

    function appoint(address team, address who) external {
        require(msg.sender == chief[team]);
        deputy[team][who] = true;
    }

    function dismiss(address team, address who) external { // alert: access_control
        require(deputy[team][who]);
        deputy[team][who] = false;
    }

    function note(address team, uint256 count) external { // quiet: access_control
        seen[team] = count;
    }
}

contract Orders {
    address private immutable owner = msg.sender;
    IToken private immutable token = IToken(msg.sender);
    uint256 private open;
    mapping(address => uint256) private owed;

    function place(uint256 amount) external {
        require(msg.sender == owner);
        open = amount;
    }

    function grant(address to, uint256 amount) external {
        require(msg.sender == owner);
        owed[to] = amount;
    }

    function raise(uint256 amount) external {
        require(msg.sender == owner);
        open += amount;
    }

    function cancel(address to) external { // alert: access_control
        uint256 amount = open;
        open = 0;
        require(token.transfer(to, amount));
    }

    function deliver(address to) external { // quiet: access_control
        uint256 amount = owed[to];
        owed[to] = 0;
        require(token.transfer(to, amount));
    }
}

contract Treasury {
    IRouter private immutable router = IRouter(msg.sender);
    IToken private immutable token = IToken(msg.sender);
    mapping(address => uint256) private held;
    address[] private path;

    function put(uint256 amount) external {
        require(token.transferFrom(msg.sender, address(this), amount));
        held[msg.sender] += amount;
    }

    function sell(uint256 least, uint256 by) external { // alert: slippage
        router.swapExactTokensForTokens(1e18, least, path, address(this), by);
    }

    function sellOwn(uint256 amount, uint256 least, uint256 by) external { // quiet: slippage
        held[msg.sender] -= amount;
        router.swapExactTokensForTokens(amount, least, path, msg.sender, by);
    }

    function putThrough(address farm, uint256 amount) external { // alert: access_control
        require(token.transferFrom(msg.sender, address(this), amount));
        require(token.approve(farm, type(uint256).max));
        held[farm] += 1;
    }
}

contract Nesting {
    address private starter;

    function run(IToken token, address target, bytes calldata data) external { // alert: access_control
        if (starter == address(0)) starter = msg.sender;
        else require(msg.sender == address(this));
        require(token.transferFrom(starter, address(this), 1));
        (bool ok,) = target.call(data);
        require(ok);
        starter = address(0);
    }
}

contract Deeds {
    mapping(uint256 => address) private holder;
    mapping(uint256 => address) private agent;
    mapping(address => uint256) private due;
    IToken private immutable token = IToken(msg.sender);

    function claim(uint256 id) external { // quiet: access_control
        require(holder[id] == address(0));
        holder[id] = msg.sender;
    }

    function move(uint256 id, address to) external { // quiet: access_control
        require(msg.sender == holder[id] || msg.sender == agent[id]);
        holder[id] = to;
    }

    function appoint(uint256 id, address who) external { // alert: access_control
        require(holder[id] != address(0));
        agent[id] = who;
    }

    function skimInto(address pool, address to) external { // quiet: access_control
        uint256 amount = token.balanceOf(address(this)) - due[pool];
        due[pool] += amount / 100;
        require(token.transfer(to, amount - amount / 100));
    }

    function collectFor(address account, address to) external { // alert: access_control
        uint256 amount = due[account];
        if (amount > token.balanceOf(address(this))) amount = token.balanceOf(address(this));
        due[account] = 0;
        require(token.transfer(to, amount));
    }
}
