pragma solidity ^0.8.24;

interface IERC20 { function transferFrom(address from, address to, uint256 amount) external returns (bool); }
contract Till {
    IERC20 immutable coin;
    address immutable router;
    mapping(address => uint256) public credit;
    mapping(address => mapping(address => bool)) public mayCharge;
    constructor(IERC20 c, address r) { coin = c; router = r; }
    function allow(address who, bool yes) external { mayCharge[msg.sender][who] = yes; }
    function topUp(address payer, uint256 n) external { // alert: access_control
        address from = payer == address(0) ? msg.sender : payer;
        require(coin.transferFrom(from, address(this), n));
        credit[msg.sender] += n;
    }
    function topUpByBranch(address payer, uint256 n) external { // alert: access_control
        if (payer == address(0)) payer = msg.sender;
        require(coin.transferFrom(payer, address(this), n));
        credit[msg.sender] += n;
    }
    function topUpWithLeave(address payer, uint256 n) external { // quiet: access_control
        address from = payer == address(0) ? msg.sender : payer;
        require(from == msg.sender || mayCharge[from][msg.sender]);
        require(coin.transferFrom(from, address(this), n));
        credit[msg.sender] += n;
    }
    function topUpWithLeaveOnItsBranch(address payer, uint256 n) external { // quiet: access_control
        address from = msg.sender;
        if (payer != address(0)) { require(mayCharge[payer][msg.sender]); from = payer; }
        require(coin.transferFrom(from, address(this), n));
        credit[msg.sender] += n;
    }
    function topUpByRouter(address payer, uint256 n) external { // quiet: access_control
        require(coin.transferFrom(msg.sender == router ? payer : msg.sender, address(this), n));
        credit[msg.sender] += n;
    }
}
