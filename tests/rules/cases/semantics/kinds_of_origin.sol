pragma solidity ^0.8.28;
interface IERC20 { function balanceOf(address) external view returns (uint256); function transferFrom(address, address, uint256) external returns (bool); }
library Fill {
    struct Job { address target; uint256 size; }
    function aim(Job memory job, address to) internal pure { job.target = to; }
    function aimDeep(Job memory job, address to) internal pure { aim(job, to); }
    function resize(Job memory job, address to) internal pure { job.size = uint160(to); }
    function replace(Job memory job, address to) internal pure { job = Job(to, 0); job.size = 1; }
}
contract Targets {
    using Fill for Fill.Job;
    address immutable impl = msg.sender;
    function _first(address[] memory list, address to) private pure { list[0] = to; }
    function deep(address n) external { Fill.Job memory j = Fill.Job(impl, 0); j.aimDeep(n); (bool ok,) = j.target.delegatecall(""); require(ok); } // alert: delegatecall
    function otherField(address n) external { Fill.Job memory j = Fill.Job(impl, 0); j.resize(n); (bool ok,) = j.target.delegatecall(""); require(ok); } // quiet: delegatecall
    function repointed(address n) external { Fill.Job memory j = Fill.Job(impl, 0); j.replace(n); (bool ok,) = j.target.delegatecall(""); require(ok); } // quiet: delegatecall
    function overwritten(address n) external { Fill.Job memory j = Fill.Job(n, 0); j.aim(impl); (bool ok,) = j.target.delegatecall(""); require(ok); } // quiet: delegatecall
    function aliased(address n) external { Fill.Job memory j = Fill.Job(impl, 0); Fill.Job memory k = j; k.target = n; (bool ok,) = j.target.delegatecall(""); require(ok); } // alert: delegatecall
    function element(address n) external { address[] memory l = new address[](1); _first(l, n); (bool ok,) = l[0].delegatecall(""); require(ok); } // alert: delegatecall
    function nextRound(address[] calldata n) external { address t = impl; uint256 i; while (i < n.length) { (bool ok,) = t.delegatecall(""); require(ok); t = n[i++]; } } // alert: delegatecall
    function afterLoop(address n) external { address t = impl; for (uint256 i; i < 2; i++) { (bool ok,) = t.delegatecall(""); require(ok); } t = n; } // quiet: delegatecall
    function otherSlice(bytes calldata d) external { require(address(bytes20(d[:20])) == impl); (bool ok,) = address(bytes20(d[20:40])).delegatecall(""); require(ok); } // alert: delegatecall
    function sameSlice(bytes calldata d) external { require(address(bytes20(d[:20])) == impl); (bool ok,) = address(bytes20(d[:20])).delegatecall(""); require(ok); } // quiet: delegatecall
    function encoded(uint256 n) external { (address t,) = abi.decode(abi.encode(impl, n), (address, uint256)); (bool ok,) = t.delegatecall(""); require(ok); } // quiet: delegatecall
}
contract Pulls {
    IERC20 immutable token = IERC20(msg.sender);
    function _head(bytes calldata d) private pure returns (address a) { assembly { a := shr(96, calldataload(d.offset)) } }
    function _pull(address t, address from, uint256 a) private { assembly {
        mstore(0x60, a) mstore(0x40, caller()) mstore(0x2c, shl(96, from)) mstore(0x0c, 0x23b872dd000000000000000000000000)
        if iszero(call(gas(), t, 0, 0x1c, 0x64, 0, 32)) { revert(0, 0) } } }
    function decoded(bytes calldata d) external { (address f, uint256 a) = abi.decode(d, (address, uint256)); require(token.transferFrom(f, msg.sender, a)); } // alert: access_control
    function shifted(uint256 w) external { if (!token.transferFrom(address(uint160(w >> 96)), msg.sender, w & 0xffff)) revert(); } // alert: access_control
    function sliced(uint256 a) external { bool ok = token.transferFrom(address(bytes20(msg.data[36:56])), msg.sender, a); require(ok); } // alert: access_control
    function loaded(bytes calldata d) external { require(token.transferFrom(_head(d), msg.sender, 1)); } // alert: access_control
    function scratch(address f, uint256 a) external { _pull(address(token), f, a); } // alert: access_control
    function ownTokens(uint256 a) external { _pull(address(token), msg.sender, a); } // quiet: access_control
    function named(address f, uint256 a) external { token.safeTransferFrom({value: a, to: msg.sender, from: f}); } // alert: access_control
    function namedOwn(address t, uint256 a) external { token.safeTransferFrom({to: t, value: a, from: msg.sender}); } // quiet: access_control
}
contract Deposits {
    mapping(address => bool) hasFee;
    mapping(address => mapping(address => uint256)) held;
    function flagged(address t, uint256 a) external { // quiet: token_handling
        uint256 got = a;
        if (hasFee[t]) {
            uint256 before = IERC20(t).balanceOf(address(this));
            SafeERC20.safeTransferFrom(t, msg.sender, address(this), a);
            got = IERC20(t).balanceOf(address(this)) - before;
        } else {
            SafeERC20.safeTransferFrom(t, msg.sender, address(this), a);
        }
        held[t][msg.sender] += got;
    }
    function plain(address t, uint256 a) external { // alert: token_handling
        if (!hasFee[t]) SafeERC20.safeTransferFrom(t, msg.sender, address(this), a);
        held[t][msg.sender] += a;
    }
}
contract Relay {
    function handle(address to, bytes calldata data, uint256 v) external { this.attempt(to, data, v); } // quiet: access_control
    function attempt(address to, bytes calldata data, uint256 v) external { // quiet: access_control
        require(msg.sender == address(this));
        (bool ok,) = to.call{value: v}(data);
        require(ok);
    }
}
