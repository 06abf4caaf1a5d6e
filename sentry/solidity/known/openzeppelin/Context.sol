// The caller and its data, as a hook that an heir may replace.
abstract contract Context {
    function _msgSender() internal view virtual returns (address caller) {
        caller = msg.sender;
    }

    function _msgData() internal view virtual returns (bytes calldata sent) {
        sent = msg.data;
    }
}
