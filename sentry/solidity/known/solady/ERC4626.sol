import "./ERC20.sol";
import "./FixedPointMathLib.sol";
import "./SafeTransferLib.sol";

// Shares at the ratio of supply to holdings, each with a virtual part. Every rounding favours the vault.
abstract contract ERC4626 is ERC20 {
    function asset() public view virtual returns (address);

    function totalAssets() public view virtual returns (uint256 held) {
        address token = asset();
        held = SafeTransferLib.balanceOf(token, address(this));
    }

    function convertToShares(uint256 assets) public view virtual returns (uint256 out) {
        out = FixedPointMathLib.fullMulDiv(assets, _allShares(), _allAssets());
    }

    function previewWithdraw(uint256 assets) public view virtual returns (uint256 cost) {
        cost = FixedPointMathLib.fullMulDivUp(assets, _allShares(), _allAssets());
    }

    function convertToAssets(uint256 shares) public view virtual returns (uint256 out) {
        out = FixedPointMathLib.fullMulDiv(shares, _allAssets(), _allShares());
    }

    function previewMint(uint256 shares) public view virtual returns (uint256 cost) {
        cost = FixedPointMathLib.fullMulDivUp(shares, _allAssets(), _allShares());
    }

    function previewDeposit(uint256 assets) public view virtual returns (uint256 out) {
        out = convertToShares(assets);
    }

    function previewRedeem(uint256 shares) public view virtual returns (uint256 out) {
        out = convertToAssets(shares);
    }

    function deposit(uint256 assets, address to) public virtual returns (uint256 out) {
        out = previewDeposit(assets);
        _enter(assets, out, to);
    }

    function mint(uint256 shares, address to) public virtual returns (uint256 cost) {
        cost = previewMint(shares);
        _enter(cost, shares, to);
    }

    function withdraw(uint256 assets, address to, address owner) public virtual returns (uint256 cost) {
        cost = previewWithdraw(assets);
        _leave(cost, assets, owner, to);
    }

    function redeem(uint256 shares, address to, address owner) public virtual returns (uint256 out) {
        out = previewRedeem(shares);
        _leave(shares, out, owner, to);
    }

    function _deposit(address by, address to, uint256 assets, uint256 shares) internal virtual {
        (address token, address vault, uint256 minted) = (asset(), address(this), shares);
        SafeTransferLib.safeTransferFrom(token, by, vault, assets);
        _mint(to, minted);
        _afterDeposit(assets, minted);
    }

    function _withdraw(address by, address to, address owner, uint256 assets, uint256 shares) internal virtual {
        (address token, uint256 burnt) = (asset(), shares);
        if (owner != by) _spendAllowance(owner, by, burnt);
        _beforeWithdraw(assets, burnt);
        _burn(owner, burnt);
        SafeTransferLib.safeTransfer(token, to, assets);
    }

    function _decimalsOffset() internal view virtual returns (uint8 places) {
        places = 0;
    }
    function _beforeWithdraw(uint256 assets, uint256 shares) internal virtual {}
    function _afterDeposit(uint256 assets, uint256 shares) internal virtual {}

    function _allShares() private view returns (uint256) {
        uint256 unowned = 10 ** _decimalsOffset();
        return totalSupply() + unowned;
    }

    function _allAssets() private view returns (uint256) {
        return totalAssets() + 1;
    }

    function _enter(uint256 paid, uint256 minted, address holder) private {
        _deposit(msg.sender, holder, paid, minted);
    }

    function _leave(uint256 burnt, uint256 paid, address holder, address payee) private {
        _withdraw(msg.sender, payee, holder, paid, burnt);
    }
}
