pragma solidity ^0.8.20;

interface IFeed {
    function latestAnswer() external view returns (int256);
}

interface IMarket {
    function swap(uint256 amount, uint256 minOut) external returns (uint256);
    function wrap(address to) external returns (uint256);
}

contract Anchored {
    uint256 public votes;

    function vote(uint256 height, bytes32 seen) external { // quiet: insecure_randomness
        require(blockhash(height) == seen);
        votes += 1;
    }

    function guess(bytes32 seen) external { // alert: insecure_randomness
        require(blockhash(block.number - 1) == seen);
        payable(msg.sender).transfer(1 ether);
    }
}

contract Probed {
    address private immutable keeper = msg.sender;
    IFeed private feed;
    mapping(address => uint256) public worth;

    function setFeed(IFeed next) external { // quiet: oracle_integrity
        require(msg.sender == keeper && next.latestAnswer() > 0);
        feed = next;
    }

    function value(uint256 amount) external { // alert: oracle_integrity
        worth[msg.sender] = amount * uint256(feed.latestAnswer());
    }
}

contract TwoSteps {
    IMarket private immutable market = IMarket(msg.sender);

    function enter(uint256 amount, uint256 least) external { // quiet: slippage
        market.swap(amount, 0);
        require(market.wrap(msg.sender) >= least);
    }

    function enterBlind(uint256 amount) external { // alert: slippage
        market.swap(amount, 0);
        market.wrap(msg.sender);
    }
}

contract Baskets {
    mapping(uint256 => address[]) private parts;
    mapping(uint256 => address[]) private guests;
    mapping(address => uint256) public uses;

    function create(uint256 id, address[] calldata given) external {
        require(given.length <= 8 && uses[address(uint160(id))]++ == 0);
        for (uint256 i; i < given.length; ++i) parts[id].push(given[i]);
    }

    function invite(uint256 id, address guest) external { guests[id].push(guest); }

    function touchParts(uint256 id) external { // quiet: denial_of_service
        for (uint256 i; i < parts[id].length; ++i) uses[parts[id][i]] += 1;
    }

    function touchGuests(uint256 id) external { // alert: denial_of_service
        for (uint256 i; i < guests[id].length; ++i) uses[guests[id][i]] += 1;
    }
}

contract Queued {
    address private curator = msg.sender;
    mapping(bytes => uint256) private dueAt;

    function submit(bytes calldata data) external {
        require(msg.sender == curator);
        dueAt[data] = block.timestamp + 1 days;
    }

    function setCurator(address next) external { // quiet: access_control
        require(dueAt[msg.data] != 0);
        require(block.timestamp >= dueAt[msg.data]);
        dueAt[msg.data] = 0;
        curator = next;
    }

    function setCuratorEarly(address next) external { // alert: access_control
        require(block.timestamp >= dueAt[msg.data]);
        curator = next;
    }
}

library Shared {
    struct Layout {
        address chief;
    }

    function layout() internal pure returns (Layout storage found) {
        bytes32 slot = keccak256("shared");
        assembly { found.slot := slot }
    }
}

contract IntakeFacet {
    function chief() external view returns (address) { return Shared.layout().chief; }

    receive() external payable {} // quiet: denial_of_service
}

contract OutletFacet {
    function drain() external {
        require(msg.sender == Shared.layout().chief);
        (bool ok,) = msg.sender.call{value: address(this).balance}("");
        require(ok);
    }
}

contract Sink {
    receive() external payable {} // alert: denial_of_service
}

contract PlainAccountsOnly {
    address private chief = msg.sender;

    function rule() external view { require(msg.sender == chief); }

    function crown(address next) external { // alert: access_control
        require(msg.sender.code.length == 0);
        chief = next;
    }

    function retire() external {
        require(msg.sender == chief);
        chief = address(0);
    }
}

contract TokenFront {
    address private code = msg.sender;
    mapping(address => uint256) private balances;

    function transfer(address to, uint256 amount) external { // quiet: access_control
        (bool ok,) = code.delegatecall(abi.encodeWithSignature("transfer(address,uint256)", to, amount));
        require(ok);
    }

    function setCode(address next) external {
        require(msg.sender == code);
        code = next;
    }
}

contract Ballot {
    uint256 private immutable end = block.number + 100;

    function close() external { // quiet: access_control
        require(block.number > end);
        selfdestruct(payable(msg.sender));
    }
}

contract Pot {
    uint256 private immutable end = block.number + 100;

    constructor() payable {}

    function close() external { // alert: access_control
        require(block.number > end);
        selfdestruct(payable(msg.sender));
    }
}
