import "./ERC20.sol";
import "./IERC20.sol";
import "./IERC4626.sol";
import "./Math.sol";
import "./SafeERC20.sol";

// Shares at the ratio of supply to holdings, each with a virtual part. Every rounding favours the vault.
abstract contract ERC4626 is ERC20, IERC4626 {
    IERC20 private immutable _asset;

    constructor(IERC20 asset_) {
        _asset = asset_;
    }

    function asset() public view virtual returns (address token) {
        token = address(_asset);
    }

    function totalAssets() public view virtual returns (uint256 held) {
        address vault = address(this);
        held = _asset.balanceOf(vault);
    }

    function convertToShares(uint256 assets) public view virtual returns (uint256 out) {
        out = _sharesAtMost(assets);
    }

    function previewDeposit(uint256 assets) public view virtual returns (uint256 out) {
        out = _sharesAtMost(assets);
    }

    function convertToAssets(uint256 shares) public view virtual returns (uint256 out) {
        out = _assetsAtMost(shares);
    }

    function previewRedeem(uint256 shares) public view virtual returns (uint256 out) {
        out = _assetsAtMost(shares);
    }

    function previewMint(uint256 shares) public view virtual returns (uint256 cost) {
        uint256 wanted = shares;
        cost = _convertToAssets(wanted, Math.Rounding.Ceil);
    }

    function previewWithdraw(uint256 assets) public view virtual returns (uint256 cost) {
        uint256 wanted = assets;
        cost = _convertToShares(wanted, Math.Rounding.Ceil);
    }

    function maxDeposit(address) public view virtual returns (uint256 most) {
        most = 2 ** 256 - 1;
    }

    function maxMint(address) public view virtual returns (uint256 most) {
        most = 2 ** 256 - 1;
    }

    function maxWithdraw(address owner) public view virtual returns (uint256 most) {
        uint256 held = balanceOf(owner);
        most = previewRedeem(held);
    }

    function maxRedeem(address owner) public view virtual returns (uint256 most) {
        most = balanceOf(owner);
    }

    function deposit(uint256 assets, address receiver) public virtual returns (uint256 out) {
        out = previewDeposit(assets);
        _enter(assets, out, receiver);
    }

    function mint(uint256 shares, address receiver) public virtual returns (uint256 cost) {
        cost = previewMint(shares);
        _enter(cost, shares, receiver);
    }

    function withdraw(uint256 assets, address receiver, address owner) public virtual returns (uint256 cost) {
        cost = previewWithdraw(assets);
        _leave(cost, assets, owner, receiver);
    }

    function redeem(uint256 shares, address receiver, address owner) public virtual returns (uint256 out) {
        out = previewRedeem(shares);
        _leave(shares, out, owner, receiver);
    }

    function _convertToShares(uint256 assets, Math.Rounding rounding) internal view virtual returns (uint256 out) {
        out = Math.mulDiv(assets, _allShares(), _allAssets(), rounding);
    }

    function _convertToAssets(uint256 shares, Math.Rounding rounding) internal view virtual returns (uint256 out) {
        out = Math.mulDiv(shares, _allAssets(), _allShares(), rounding);
    }

    function _deposit(address caller, address receiver, uint256 assets, uint256 shares) internal virtual {
        address vault = address(this);
        SafeERC20.safeTransferFrom(_asset, caller, vault, assets);
        _mint(receiver, shares);
    }

    function _withdraw(address caller, address receiver, address owner, uint256 assets, uint256 shares)
        internal
        virtual
    {
        if (owner != caller) _spendAllowance(owner, caller, shares);
        IERC20 token = _asset;
        _burn(owner, shares);
        SafeERC20.safeTransfer(token, receiver, assets);
    }

    function _decimalsOffset() internal view virtual returns (uint8 places) {
        places = 0;
    }

    function _sharesAtMost(uint256 paid) private view returns (uint256) {
        return _convertToShares(paid, Math.Rounding.Floor);
    }

    function _assetsAtMost(uint256 burnt) private view returns (uint256) {
        return _convertToAssets(burnt, Math.Rounding.Floor);
    }

    function _allShares() private view returns (uint256) {
        uint256 unowned = 10 ** _decimalsOffset();
        return totalSupply() + unowned;
    }

    function _allAssets() private view returns (uint256) {
        return totalAssets() + 1;
    }

    function _enter(uint256 paid, uint256 minted, address holder) private {
        _deposit(_msgSender(), holder, paid, minted);
    }

    function _leave(uint256 burnt, uint256 paid, address holder, address payee) private {
        _withdraw(_msgSender(), payee, holder, paid, burnt);
    }
}
