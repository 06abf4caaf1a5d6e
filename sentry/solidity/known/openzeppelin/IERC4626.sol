import "./IERC20.sol";
import "./IERC20Metadata.sol";

interface IERC4626 is IERC20, IERC20Metadata {
    function asset() external view returns (address);
    function totalAssets() external view returns (uint256);
    function convertToShares(uint256 amount) external view returns (uint256);
    function convertToAssets(uint256 amount) external view returns (uint256);
    function previewDeposit(uint256 amount) external view returns (uint256);
    function previewMint(uint256 amount) external view returns (uint256);
    function previewWithdraw(uint256 amount) external view returns (uint256);
    function previewRedeem(uint256 amount) external view returns (uint256);
    function maxDeposit(address account) external view returns (uint256);
    function maxMint(address account) external view returns (uint256);
    function maxWithdraw(address account) external view returns (uint256);
    function maxRedeem(address account) external view returns (uint256);
    function deposit(uint256 assets, address receiver) external returns (uint256 shares);
    function mint(uint256 shares, address receiver) external returns (uint256 assets);
    function withdraw(uint256 assets, address receiver, address owner) external returns (uint256 shares);
    function redeem(uint256 shares, address receiver, address owner) external returns (uint256 assets);
}
