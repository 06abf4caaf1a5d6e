import "./ERC20.sol";
import "./FixedPointMathLib.sol";
import "./SafeTransferLib.sol";

abstract contract ERC4626 is ERC20 {
    function asset() public view virtual returns (address);

    function totalAssets() public view virtual returns (uint256) {
        return SafeTransferLib.balanceOf(asset(), address(this));
    }

    function convertToShares(uint256 assets) public view virtual returns (uint256) {
        return FixedPointMathLib.fullMulDiv(assets, totalSupply() + 10 ** _decimalsOffset(), totalAssets() + 1);
    }

    function previewWithdraw(uint256 assets) public view virtual returns (uint256) {
        return FixedPointMathLib.fullMulDivUp(assets, totalSupply() + 10 ** _decimalsOffset(), totalAssets() + 1);
    }

    function convertToAssets(uint256 shares) public view virtual returns (uint256) {
        return FixedPointMathLib.fullMulDiv(shares, totalAssets() + 1, totalSupply() + 10 ** _decimalsOffset());
    }

    function previewMint(uint256 shares) public view virtual returns (uint256) {
        return FixedPointMathLib.fullMulDivUp(shares, totalAssets() + 1, totalSupply() + 10 ** _decimalsOffset());
    }

    function previewDeposit(uint256 assets) public view virtual returns (uint256) {
        return convertToShares(assets);
    }

    function previewRedeem(uint256 shares) public view virtual returns (uint256) {
        return convertToAssets(shares);
    }

    function deposit(uint256 assets, address to) public virtual returns (uint256 shares) {
        shares = previewDeposit(assets);
        _deposit(msg.sender, to, assets, shares);
    }

    function mint(uint256 shares, address to) public virtual returns (uint256 assets) {
        assets = previewMint(shares);
        _deposit(msg.sender, to, assets, shares);
    }

    function withdraw(uint256 assets, address to, address owner) public virtual returns (uint256 shares) {
        shares = previewWithdraw(assets);
        _withdraw(msg.sender, to, owner, assets, shares);
    }

    function redeem(uint256 shares, address to, address owner) public virtual returns (uint256 assets) {
        assets = previewRedeem(shares);
        _withdraw(msg.sender, to, owner, assets, shares);
    }

    function _deposit(address by, address to, uint256 assets, uint256 shares) internal virtual {
        SafeTransferLib.safeTransferFrom(asset(), by, address(this), assets);
        _mint(to, shares);
        _afterDeposit(assets, shares);
    }

    function _withdraw(address by, address to, address owner, uint256 assets, uint256 shares) internal virtual {
        if (by != owner) _spendAllowance(owner, by, shares);
        _beforeWithdraw(assets, shares);
        _burn(owner, shares);
        SafeTransferLib.safeTransfer(asset(), to, assets);
    }

    function _decimalsOffset() internal view virtual returns (uint8) {
        return 0;
    }
    function _beforeWithdraw(uint256 assets, uint256 shares) internal virtual {}
    function _afterDeposit(uint256 assets, uint256 shares) internal virtual {}
}
