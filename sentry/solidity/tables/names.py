"""What well-known library functions and protocol calls do. Base contracts have models in known/ instead.

A library function listed here is not expanded, on disk or not, so installing dependencies changes no result. The
exception is a function of the project's own that plainly lacks the check which its name promises.
"""

from sentry.support.lazy import pattern
from sentry.support.records import Record

# Wrappers that revert on failure: (name, arguments with the receiver) to the call that they make.
TOKEN_WRAPPERS = {
    ("safeTransfer", 3): "transfer",
    ("safeTransferFrom", 4): "transferFrom",
    ("safeTransferFrom2", 4): "transferFrom",
    ("safePermit", 8): "permit",
    ("safeApprove", 3): "approve",
    ("forceApprove", 3): "forceApprove",
    ("safeApproveWithRetry", 3): "forceApprove",
    ("safeIncreaseAllowance", 3): "increaseAllowance",
    ("safeDecreaseAllowance", 3): "decreaseAllowance",
}
ETHER_WRAPPERS = {"sendValue", "safeTransferETH", "forceSafeTransferETH", "safeTransferEth"}
CALL_WRAPPERS = {
    "functionCall": "call",
    "functionCallWithValue": "call",
    "functionDelegateCall": "delegatecall",
    "functionStaticCall": "staticcall",
}

# Plain checked arithmetic. Fixed-point libraries reuse these names, so the library must be one of the safe kind.
SAFE_MATH_LIBRARY = pattern(r"(?i)safe_?math|boringmath")
SAFE_MATH = {"add": "+", "sub": "-", "mul": "*", "div": "/", "mod": "%"}
SAFE_CAST = pattern(r"(?:to|safeCastTo)(Uint|Int)?(\d+)$")
MUL_DIV = pattern(r"(?:full)?[mM]ulDiv(Down|Up|RoundingUp)?$")
SCALED_PRODUCT = pattern(r"(?:mulWad(Down|Up)?|wadMul|rayMul|wmul|rmul|percentMul)$")
SCALED_QUOTIENT = pattern(r"(?:divWad(Down|Up)?|wadDiv|rayDiv|wdiv|rdiv|percentDiv)$")

ROUNDING_DOWN = pattern(r"(?i)(?:round_?)?(?:floor|down|trunc|zero)$")  # members of a Rounding enum

SIGNATURE_LIBRARY = pattern(r"ECDSA|SignatureChecker|MerkleProof")
RECOVERERS = {"recover", "tryRecover", "recoverCalldata", "tryRecoverCalldata"}
VERIFIERS = pattern(r"verify|verifyCalldata|multiProofVerify\w*|isValid\w*Signature\w*")
VERIFIER_NAME = pattern(r"verify")
ASSERTION_NAME = pattern(r"_*(?:require|check|only|assert|validate)")
CLONERS = {"clone", "cloneDeterministic"}

SELECTORS = {0xA9059CBB: "transfer", 0x23B872DD: "transferFrom", 0x095EA7B3: "approve", 0x70A08231: "balanceOf"}

TOKEN_AMOUNT_CALLS = {"balanceOf", "allowance", "transfer", "transferFrom"}  # their answers vouch for nobody
PAYING_CALLS = {"transfer", "mint", "approve"}  # their first argument gains
PULLING_CALLS = {"transferFrom", "safeTransferFrom", "burnFrom"}  # their first argument pays
# A standard's interface stands for anyone's contract, even when the project has one of its own.
STANDARD_INTERFACE = pattern(r"(?i)[eb]rc\d|[eb][ei]p\d|^i?token$|weth|aggregator")

# The order of named arguments, where the declaration is missing.
TOKEN_PARAMETERS = {"token": 0, "from": 1, "sender": 1, "to": 2, "recipient": 2, "spender": 2, "value": 3, "amount": 3}
# A standard makes these views, though a home-made interface may leave the word off.
STANDARD_VIEWS = {
    "balanceOf", "allowance", "totalSupply", "decimals", "symbol", "name", "ownerOf", "getApproved", "isApprovedForAll",
    "supportsInterface", "getReserves", "token0", "token1", "latestAnswer", "latestRoundData",
}  # fmt: skip
# For calls whose interface is missing.
VIEW_NAME = pattern(
    r"(?:get(?!Reward$)|is|has|can|preview|convertTo|quote|calc|latest|total|max|min(?!t))(?:[A-Z_\d].*)?$"
    r"|(?:balanceOf|allowance|decimals|symbol|name|owner|ownerOf|token[01]?|slot0|observe|asset|underlying|factory"
    r"|WETH9?|coins|balances|pricePerShare|supportsInterface)$"
)
LOCK_NAME = pattern(r"(?i)reentr|mutex|^lock(ed)?$")
NOT_A_GUARD_NAME = pattern(r"(?i)reentr|mutex|^lock$|^when(not)?paused$|^notpaused$")
INITIALIZER_NAME = pattern(r"(?i)^(?:(?:re)?initializer|onlyInitializing)$")
SENDER_FUNCTIONS = {"_msgSender", "msgSender"}
PROMISING_HELPERS = {*SENDER_FUNCTIONS, *SAFE_MATH, *ETHER_WRAPPERS, *(name for name, _ in TOKEN_WRAPPERS)}


class Trade(Record):
    """Argument positions of a call that trades at the market's price."""

    minimums: tuple[int, ...]
    deadline: int | None = None


# By name and argument count. Calls whose interface is on disk are also read by their parameters' names.
TRADES = {
    # Uniswap V2 and its forks
    ("swapExactTokensForTokens", 5): Trade((1,), 4),
    ("swapExactTokensForETH", 5): Trade((1,), 4),
    ("swapExactETHForTokens", 4): Trade((0,), 3),
    ("swapExactTokensForTokensSupportingFeeOnTransferTokens", 5): Trade((1,), 4),
    ("swapExactTokensForETHSupportingFeeOnTransferTokens", 5): Trade((1,), 4),
    ("swapExactETHForTokensSupportingFeeOnTransferTokens", 4): Trade((0,), 3),
    ("swapTokensForExactTokens", 5): Trade((), 4),
    ("swapTokensForExactETH", 5): Trade((), 4),
    ("swapETHForExactTokens", 4): Trade((), 3),
    ("addLiquidity", 8): Trade((4, 5), 7),
    ("addLiquidityETH", 6): Trade((2, 3), 5),
    ("removeLiquidity", 7): Trade((3, 4), 6),
    ("removeLiquidityETH", 6): Trade((2, 3), 5),
    # Kyber
    ("trade", 7): Trade((5,)),
    # Curve
    ("exchange", 4): Trade((3,)),
    ("exchange", 5): Trade((3,)),
    ("exchange_underlying", 4): Trade((3,)),
    ("exchange_underlying", 5): Trade((3,)),
    ("add_liquidity", 2): Trade((1,)),
    ("add_liquidity", 3): Trade((1,)),
    ("remove_liquidity", 2): Trade((1,)),
    ("remove_liquidity_one_coin", 3): Trade((2,)),
    ("remove_liquidity_one_coin", 4): Trade((2,)),
    # Balancer V1
    ("swapExactAmountIn", 5): Trade((3,)),
    ("joinswapExternAmountIn", 3): Trade((2,)),
    ("exitswapPoolAmountIn", 3): Trade((2,)),
}
MINIMUM_NAME = pattern(
    r"^_?(?:min(?:imum)?(?:[A-Z_]\w*)?|\w*[A-Za-z\d]Min(?:imum|Out)?_?|\w*_min\w*|\w*[sS]lippage\w*|_?limit|(?:expected|estimated)\w*(?:Out|Output|Return))$"
)
NOT_AN_AMOUNT_NAME = pattern(r"(?i)time|delay|duration|period|tick|block|lock|rate|stake|deposit|bid|fee|epoch")
DEADLINE_NAME = pattern(r"(?i)^_?(?:deadline|expiry|expiration|validUntil)_?$")
TRADE_NAME = pattern(r"(?i)swap|exchange|liquidity|convert|trade|buy|sell|zap|exactIn|exactOut|(join|exit)Pool")

# Prices that one transaction can move.
SPOT_PRICES = {
    "getReserves", "slot0", "getSlot0", "globalState", "getAmountsOut", "getAmountsIn", "get_dy", "get_dy_underlying",
    "calc_withdraw_one_coin", "calc_token_amount", "getPoolTokens", "getSpotPrice", "getSpotPriceSansFee", "get_p",
    "last_prices", "quoteExactInput", "quoteExactInputSingle", "quoteExactOutput", "quoteExactOutputSingle",
    "getUnderlyingBalances", "getExpectedRate",
}  # fmt: skip
LIQUIDITY_REMOVALS = {"removeLiquidity", "removeLiquidityETH", "removeLiquidityETHSupportingFeeOnTransferTokens"}
ROUTER_QUOTES = {"getAmountsOut", "getAmountsIn"}
PAIR_SYNC = "sync"
PAIR_CALLS = {PAIR_SYNC, "skim", "getReserves", "token0", "token1"}
PAIR_LOOKUPS = {"createPair", "getPair"}
DEBITING_CALLS = {"burn", "burnFrom", "transferFrom"}
PRICE_NAME = pattern(r"(?i)price|exchangeRate|quote|valueIn|getRate|amountOut|^peek|^getLatest")
FEED_ROUNDS = {"latestRoundData"}
DEPRECATED_FEED_CALLS = {"latestAnswer", "getAnswer"}
UNCHECKED_AGE_CALLS = {"getPriceUnsafe", "getEmaPriceUnsafe"}  # Pyth
AVERAGED_PRICES = {"observe", "consult", "price_oracle", "getTimeWeightedAverage", "price0CumulativeLast"}
INDEPENDENT_PRICES = FEED_ROUNDS | DEPRECATED_FEED_CALLS | AVERAGED_PRICES
# Views that are out of step while the pool pays Ether out.
READ_ONLY_REENTRANT = {"get_virtual_price", "getPoolTokens"}

# Compound's markets return an error code where others revert.
ERROR_CODE_CALLS = {
    ("mint", 1), ("redeem", 1), ("redeemUnderlying", 1), ("borrow", 1), ("repayBorrow", 1), ("repayBorrowBehalf", 2),
    ("liquidateBorrow", 3), ("exitMarket", 1),
}  # fmt: skip
ERROR_CODE_TYPE = pattern(r"(?i)^i?c(?:token|erc20|eth|dai|usd)|comptroller|compound|^i?[vf](?:token|bep20)")

# Callbacks that a protocol makes, and the position of the argument that names who started the operation.
CALLBACKS: dict[str, int | None] = {
    "executeOperation": 3,
    "onFlashLoan": 0,
    "uniswapV2Call": 0,
    "pancakeCall": 0,
    "callFunction": 0,
    "DVMFlashLoanCall": 0,
    "DPPFlashLoanCall": 0,
    "DSPFlashLoanCall": 0,
    "onMorphoFlashLoan": None,
    "receiveFlashLoan": None,
    "uniswapV3SwapCallback": None,
    "uniswapV3MintCallback": None,
    "uniswapV3FlashCallback": None,
    "pancakeV3SwapCallback": None,
    "algebraSwapCallback": None,
    "unlockCallback": None,
    "lzReceive": None,
    "sgReceive": None,
    "ccipReceive": None,
    "xReceive": None,
    "rawFulfillRandomness": None,
    "rawFulfillRandomWords": None,
    "tokensReceived": None,
}
RECEIVER_HOOKS = {"onERC721Received", "onERC1155Received", "onERC1155BatchReceived", "tokensReceived", "tokensToSend"}
TOKEN_TYPE = pattern(r"^I[A-Z]|(?i:token|coin|pair)")
NFT_TYPE = pattern(r"(?i)721|1155|nft|nonfungible|punk")
# Tokens whose behaviour is known: they revert on failure, take no fee and call no hook.
PLAIN_TOKEN_NAME = pattern(r"(?i)^_*i?(?:w(?:rapped)?_?(?:eth|avax|matic|bnb|ftm|native)\w*|dai|usdc|crv|cvx)_?$")
GENERIC_TOKEN_NAME = pattern(
    r"(?i)^_*(?:token|erc20|want|(?:underlying|asset|collateral|base|quote|deposit|payment|currency)(?:token|asset)?)(?:address)?_?$"
)
REBASING_TOKEN_NAME = pattern(r"(?i)^_*i?(?:steth|atoken|ampl|sohm)")
ROLLUP_MARKS = pattern(rb"(?i)\b(?:arbitrum|optimism|arbsys|zksync|linea|scroll|base[-_]mainnet)\b")

# For the `chains` setting, with their ids. A rollup has a sequencer that can stop.
ROLLUPS = {
    "arbitrum": 42161, "optimism": 10, "base": 8453, "zksync": 324, "linea": 59144, "scroll": 534352, "blast": 81457,
    "mantle": 5000, "metis": 1088, "unichain": 130,
}  # fmt: skip
CHAINS = {"ethereum": 1, "mainnet": 1, "bsc": 56, "polygon": 137, "avalanche": 43114, "gnosis": 100, **ROLLUPS}

# Storage layouts and proxies.
INTERFACE_NAME = pattern(r"I[A-Z]|\w+Interface$")
STORAGE_GAP = pattern(r"(?i)^_*gap|gaps?[_\d]*$|_gap_|^_+reserved")
RETIRED_VARIABLE = pattern(r"(?i:deprecated|obsolete|retired|legacy)|(?:^|_)old(?![a-z])|Old$")  # it once held a value
PLACEHOLDER = pattern(r"(?i)unused|spacer|placeholder")
OPENZEPPELIN_4 = pattern(r"upgradeable/(?:contracts/)?security/|/IERC\w+Upgradeable\.sol|__Ownable_init\(\s*\)")
OPENZEPPELIN_5 = pattern(r"/utils/(?:Pausable|ReentrancyGuard\w*|Nonces)Upgradeable\.sol|__Ownable_init\(\s*\w")
UUPS_FUNCTIONS = ("_authorizeUpgrade", "proxiableUUID")
UPGRADE_FUNCTIONS = ("upgradeTo", "upgradeToAndCall")
UUPS_BASE = pattern(r"UUPS")
INITIALIZABLE_BASE = pattern(r"Initiali[sz]able|Upgrad(?:e)?able(?:V\d+)?$")
SET_UP_FUNCTION = pattern(r"_*init(?:iali[sz]e\w*)?$")
CLONE_CALL = pattern(
    r"\b(?:[cC]lone(?:Deterministic|WithImmutableArgs|DeterministicWithImmutableArgs|2|3)?|createClone)\s*\("
)
PROXY_CREATION = pattern(
    r"\bnew\s+\w*(?:Proxy|Beacon)\s*[({]|\b(?:deploy|create)\w*(?:Proxy|Beacon|ERC1967\w*)\s*\(|\bupgrade(?:To|AndCall|Proxy)\w*\s*\("
)
PROXY_BASE = pattern(r"(?:ERC1967|Upgrade\w+|Beacon)Proxy$")
DIAMOND_FUNCTION = "diamondCut"
FACET_NAME = pattern(r"Facet(?:V\d+)?$")

# Functions and calls whose names a standard or a convention fixes.
SET_UP_NAME = pattern(r"(?i)_*(?:init|setup|construct)")
CALLBACK_SUFFIXES = ("Callback", "CallBack")
VAULT_DEPOSITS = ("deposit", "mint")  # ERC-4626
MUST_ROUND_UP = {"previewMint", "previewWithdraw"}  # ERC-4626
TICK_PRICES = ("slot0", "getSlot0", "globalState")
VALUATION_NAME = pattern(
    r"(?i)price|value|assets|worth|power|votes|tvl|nav$|totalAmounts|underlyingBalances|^balanceOf$|^latest|^peek$"
)
SUPPLY_CHANGES = ("mint", "burn")
ACCUMULATOR_NAME = pattern(r"feeGrowth\w*X128|feeGrowth(?:Global|Outside|Inside)|price[01]Cumulative")  # meant to wrap
UPGRADEABLE_MARKS = "upgradeTo", "upgradeToAndCall", "initialize"
FEED_TIME_CALLS = ("latestTimestamp", "getTimestamp")
BATCH_FUNCTIONS = "multicall", "batch"
NFT_TRANSFERS = ("transferFrom", "safeTransferFrom")
UNSAFE_NFT_MOVES = ("_mint", "_transfer")
ERC20_CALLS = ("transfer", "transferFrom", "approve")
GRANTING_CALLS = ("approve", "forceApprove", "increaseAllowance")
GIVING_CALLS = ("transfer", "mint")
TOKEN_CALLS = {"transfer", "transferFrom", "approve", "forceApprove", "increaseAllowance", "decreaseAllowance"}
STRUCT_MINIMUMS = ("amountOutMinimum", "amount0Min", "amount1Min", "minAmountsOut")
MINTER_CALLS = ("mint", "burn", "burnFrom")
SAFE_NFT_TRANSFERS = ("safeTransferFrom", "safeBatchTransferFrom")
NFT_FUNCTIONS = "ownerOf", "setApprovalForAll"
TOTAL_CALLS = ("totalSupply", "balanceOf")
