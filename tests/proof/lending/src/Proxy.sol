pragma solidity ^0.8.20;

contract Proxy {
    address immutable code;

    constructor(address code_) {
        code = code_;
    }

    fallback(bytes calldata data) external payable returns (bytes memory) {
        (bool ok, bytes memory answer) = code.delegatecall(data);
        require(ok, "refused");
        return answer;
    }
}
