library StorageSlot {
    struct AddressSlot {
        address value;
    }

    struct BooleanSlot {
        bool value;
    }

    struct Bytes32Slot {
        bytes32 value;
    }

    struct Uint256Slot {
        uint256 value;
    }

    function getAddressSlot(bytes32 slot) internal pure returns (AddressSlot storage pointer) {
        assembly { pointer.slot := slot }
    }

    function getBooleanSlot(bytes32 slot) internal pure returns (BooleanSlot storage pointer) {
        assembly { pointer.slot := slot }
    }

    function getBytes32Slot(bytes32 slot) internal pure returns (Bytes32Slot storage pointer) {
        assembly { pointer.slot := slot }
    }

    function getUint256Slot(bytes32 slot) internal pure returns (Uint256Slot storage pointer) {
        assembly { pointer.slot := slot }
    }
}
