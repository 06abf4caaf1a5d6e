// A typed name for a slot of transient storage.
library TransientSlot {
    type AddressSlot is bytes32;
    type BooleanSlot is bytes32;
    type Bytes32Slot is bytes32;
    type Uint256Slot is bytes32;
    type Int256Slot is bytes32;

    function asAddress(bytes32 slot) internal pure returns (AddressSlot named) {
        assembly { named := slot }
    }

    function tload(AddressSlot slot) internal view returns (address held) {
        assembly { held := tload(slot) }
    }

    function tstore(AddressSlot slot, address value) internal {
        assembly { tstore(slot, value) }
    }

    function asBoolean(bytes32 slot) internal pure returns (BooleanSlot named) {
        assembly { named := slot }
    }

    function tload(BooleanSlot slot) internal view returns (bool held) {
        assembly { held := tload(slot) }
    }

    function tstore(BooleanSlot slot, bool value) internal {
        assembly { tstore(slot, value) }
    }

    function asBytes32(bytes32 slot) internal pure returns (Bytes32Slot named) {
        assembly { named := slot }
    }

    function tload(Bytes32Slot slot) internal view returns (bytes32 held) {
        assembly { held := tload(slot) }
    }

    function tstore(Bytes32Slot slot, bytes32 value) internal {
        assembly { tstore(slot, value) }
    }

    function asUint256(bytes32 slot) internal pure returns (Uint256Slot named) {
        assembly { named := slot }
    }

    function tload(Uint256Slot slot) internal view returns (uint256 held) {
        assembly { held := tload(slot) }
    }

    function tstore(Uint256Slot slot, uint256 value) internal {
        assembly { tstore(slot, value) }
    }

    function asInt256(bytes32 slot) internal pure returns (Int256Slot named) {
        assembly { named := slot }
    }

    function tload(Int256Slot slot) internal view returns (int256 held) {
        assembly { held := tload(slot) }
    }

    function tstore(Int256Slot slot, int256 value) internal {
        assembly { tstore(slot, value) }
    }
}
