import "./Counters.sol";
import "./ERC20.sol";

abstract contract ERC20Snapshot is ERC20 {
    uint256 private _currentSnapshotId;
    mapping(uint256 => mapping(address => uint256)) private _balancesAt;
    mapping(uint256 => uint256) private _supplyAt;

    function balanceOfAt(address account, uint256 snapshotId) public view virtual returns (uint256) {
        return _balancesAt[snapshotId][account];
    }

    function totalSupplyAt(uint256 snapshotId) public view virtual returns (uint256) {
        return _supplyAt[snapshotId];
    }

    function _snapshot() internal virtual returns (uint256) {
        return ++_currentSnapshotId;
    }

    function _getCurrentSnapshotId() internal view virtual returns (uint256) {
        return _currentSnapshotId;
    }
}
