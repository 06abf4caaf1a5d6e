import "./ERC20.sol";
import "./FixedPointMathLib.sol";
import "./SafeTransferLib.sol";

// Shares at the ratio of supply to holdings, and one for one while there are none.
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

    function deposit(uint256 assets, address receiver) public virtual returns (uint256 out) {
        out = previewDeposit(assets);
        require(out != 0);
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
        require(out != 0);
        _leave(shares, out, owner, receiver);
    }
    function beforeWithdraw(uint256 assets, uint256 shares) internal virtual {}
    function afterDeposit(uint256 assets, uint256 shares) internal virtual {}

    function _enter(uint256 paid, uint256 minted, address holder) private {
        address vault = address(this);
        SafeTransferLib.safeTransferFrom(asset, msg.sender, vault, paid);
        _mint(holder, minted);
        afterDeposit(paid, minted);
    }

    function _leave(uint256 burnt, uint256 paid, address holder, address payee) private {
        if (msg.sender != holder) {
            require(allowance[holder][msg.sender] >= burnt);
            allowance[holder][msg.sender] -= burnt;
        }
        beforeWithdraw(paid, burnt);
        _burn(holder, burnt);
        SafeTransferLib.safeTransfer(asset, payee, paid);
    }
}
