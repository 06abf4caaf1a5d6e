"""Slither's detectors, by the class that covers the same fault.

`reentrancy-events` and `reentrancy-benign` are left out: silencing those says nothing about a theft.
"""

_DETECTORS = {
    "reentrancy": "reentrancy-eth reentrancy-no-eth reentrancy-unlimited-gas reentrancy-balance",
    "access_control": "arbitrary-send arbitrary-send-eth arbitrary-send-erc20 arbitrary-send-erc20-permit "
    "protected-vars unprotected-upgrade",
    "unchecked_external_call": "unchecked-lowlevel unchecked-send unchecked-transfer unused-return",
    "arithmetic_rounding": "divide-before-multiply",
    "denial_of_service": "calls-loop costly-loop locked-ether incorrect-equality controlled-array-length return-bomb",
    "oracle_integrity": "chronicle-unchecked-price pyth-unchecked-confidence pyth-unchecked-publishtime "
    "pyth-deprecated-functions chainlink-feed-registry",
    "insecure_randomness": "weak-prng gelato-unprotected-randomness",
    "tx_origin": "tx-origin",
    "selfdestruct": "suicidal",
    "delegatecall": "controlled-delegatecall delegatecall-loop msg-value-loop",
    "timestamp_dependence": "timestamp",
    "uninitialized_storage": "uninitialized-state uninitialized-storage array-by-reference",
    "signature_replay": "encode-packed-collision",
}

CLASS_OF = {detector: name for name, detectors in _DETECTORS.items() for detector in detectors.split()}
