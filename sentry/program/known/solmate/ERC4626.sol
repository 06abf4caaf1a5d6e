import "./ERC20.sol";
import "./FixedPointMathLib.sol";
import "./SafeTransferLib.sol";

abstract contract ERC4626 is ERC20 {
    ERC20 public immutable asset;

    constructor(ERC20 _asset, string memory _name, string memory _symbol) {
        asset = _asset;
    }
    function totalAssets() public view virtual returns (uint256);

    function convertToShares(uint256 assets) public view virtual returns (uint256) {
        return totalSupply == 0 ? assets : FixedPointMathLib.mulDivDown(assets, totalSupply, totalAssets());
    }

    function previewWithdraw(uint256 assets) public view virtual returns (uint256) {
        return totalSupply == 0 ? assets : FixedPointMathLib.mulDivUp(assets, totalSupply, totalAssets());
    }

    function convertToAssets(uint256 shares) public view virtual returns (uint256) {
        return totalSupply == 0 ? shares : FixedPointMathLib.mulDivDown(shares, totalAssets(), totalSupply);
    }

    function previewMint(uint256 shares) public view virtual returns (uint256) {
        return totalSupply == 0 ? shares : FixedPointMathLib.mulDivUp(shares, totalAssets(), totalSupply);
    }

    function previewDeposit(uint256 assets) public view virtual returns (uint256) {
        return convertToShares(assets);
    }

    function previewRedeem(uint256 shares) public view virtual returns (uint256) {
        return convertToAssets(shares);
    }

    function maxDeposit(address) public view virtual returns (uint256) {
        return type(uint256).max;
    }

    function maxMint(address) public view virtual returns (uint256) {
        return type(uint256).max;
    }

    function maxWithdraw(address owner) public view virtual returns (uint256) {
        return convertToAssets(balanceOf[owner]);
    }

    function maxRedeem(address owner) public view virtual returns (uint256) {
        return balanceOf[owner];
    }

    function deposit(uint256 assets, address receiver) public virtual returns (uint256 shares) {
        shares = previewDeposit(assets);
        require(shares != 0);
        _enter(receiver, assets, shares);
    }

    function mint(uint256 shares, address receiver) public virtual returns (uint256 assets) {
        assets = previewMint(shares);
        _enter(receiver, assets, shares);
    }

    function withdraw(uint256 assets, address receiver, address owner) public virtual returns (uint256 shares) {
        shares = previewWithdraw(assets);
        _leave(receiver, owner, assets, shares);
    }

    function redeem(uint256 shares, address receiver, address owner) public virtual returns (uint256 assets) {
        assets = previewRedeem(shares);
        require(assets != 0);
        _leave(receiver, owner, assets, shares);
    }
    function beforeWithdraw(uint256 assets, uint256 shares) internal virtual {}
    function afterDeposit(uint256 assets, uint256 shares) internal virtual {}

    function _enter(address receiver, uint256 assets, uint256 shares) private {
        SafeTransferLib.safeTransferFrom(asset, msg.sender, address(this), assets);
        _mint(receiver, shares);
        afterDeposit(assets, shares);
    }

    function _leave(address receiver, address owner, uint256 assets, uint256 shares) private {
        if (msg.sender != owner) {
            require(allowance[owner][msg.sender] >= shares);
            allowance[owner][msg.sender] -= shares;
        }
        beforeWithdraw(assets, shares);
        _burn(owner, shares);
        SafeTransferLib.safeTransfer(asset, receiver, assets);
    }
}
