import "./IFlashLoanSimpleReceiver.sol";
import "./IPool.sol";
import "./IPoolAddressesProvider.sol";

abstract contract FlashLoanSimpleReceiverBase is IFlashLoanSimpleReceiver {
    IPoolAddressesProvider public immutable ADDRESSES_PROVIDER;
    IPool public immutable POOL;

    constructor(IPoolAddressesProvider provider) {
        address lender = provider.getPool();
        POOL = IPool(lender);
        ADDRESSES_PROVIDER = provider;
    }
}
