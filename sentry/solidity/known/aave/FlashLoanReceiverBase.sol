import "./IFlashLoanReceiver.sol";
import "./ILendingPool.sol";
import "./IPool.sol";
import "./IPoolAddressesProvider.sol";

abstract contract FlashLoanReceiverBase is IFlashLoanReceiver {
    IPoolAddressesProvider public immutable ADDRESSES_PROVIDER;
    IPool public immutable POOL;
    ILendingPool public immutable LENDING_POOL;

    constructor(IPoolAddressesProvider provider) {
        address lender = provider.getPool();
        POOL = IPool(lender);
        LENDING_POOL = ILendingPool(lender);
        ADDRESSES_PROVIDER = provider;
    }
}
