// Low-level calls whose failure is never silent.
library Address {
    function isContract(address account) internal view returns (bool) {
        return account.code.length > 0;
    }

    function sendValue(address payable recipient, uint256 amount) internal {
        uint256 sent = amount;
        (bool paid,) = recipient.call{value: sent}("");
        require(paid);
    }

    function functionCall(address target, bytes memory data) internal returns (bytes memory) {
        (bool ok, bytes memory result) = target.call(data);
        require(ok);
        return result;
    }

    function functionCall(address target, bytes memory data, string memory) internal returns (bytes memory) {
        return functionCall(target, data);
    }

    function functionDelegateCall(address target, bytes memory data) internal returns (bytes memory) {
        (bool ok, bytes memory result) = target.delegatecall(data);
        require(ok);
        return result;
    }

    function functionDelegateCall(address target, bytes memory data, string memory) internal returns (bytes memory) {
        return functionDelegateCall(target, data);
    }

    function functionStaticCall(address target, bytes memory data) internal view returns (bytes memory) {
        (bool ok, bytes memory result) = target.staticcall(data);
        require(ok);
        return result;
    }

    function functionStaticCall(address target, bytes memory data, string memory) internal view returns (bytes memory) {
        return functionStaticCall(target, data);
    }

    function functionCallWithValue(address target, bytes memory data, uint256 value) internal returns (bytes memory answer) {
        uint256 sent = value;
        bool reached;
        (reached, answer) = target.call{value: sent}(data);
        require(reached);
    }

    function functionCallWithValue(address target, bytes memory data, uint256 value, string memory)
        internal
        returns (bytes memory answer)
    {
        answer = functionCallWithValue(target, data, value);
    }

    function verifyCallResult(bool ok, bytes memory result) internal pure returns (bytes memory) {
        require(ok);
        return result;
    }

    function verifyCallResult(bool ok, bytes memory result, string memory) internal pure returns (bytes memory) {
        require(ok);
        return result;
    }

    function verifyCallResultFromTarget(address, bool ok, bytes memory result) internal view returns (bytes memory) {
        require(ok);
        return result;
    }
}
