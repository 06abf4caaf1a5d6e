library EnumerableSet {
    struct AddressSet {
        address[] _values;
        mapping(address => bool) _has;
    }

    struct UintSet {
        uint256[] _values;
        mapping(uint256 => bool) _has;
    }

    struct Bytes32Set {
        bytes32[] _values;
        mapping(bytes32 => bool) _has;
    }

    function add(AddressSet storage set, address value) internal returns (bool added) {
        added = !set._has[value];
        set._has[value] = true;
        set._values.push(value);
    }

    function remove(AddressSet storage set, address value) internal returns (bool removed) {
        removed = set._has[value];
        set._has[value] = false;
        set._values.pop();
    }

    function contains(AddressSet storage set, address value) internal view returns (bool) {
        return set._has[value];
    }

    function length(AddressSet storage set) internal view returns (uint256) {
        return set._values.length;
    }

    function at(AddressSet storage set, uint256 index) internal view returns (address) {
        return set._values[index];
    }

    function values(AddressSet storage set) internal view returns (address[] memory) {
        return set._values;
    }

    function add(UintSet storage set, uint256 value) internal returns (bool added) {
        added = !set._has[value];
        set._has[value] = true;
        set._values.push(value);
    }

    function remove(UintSet storage set, uint256 value) internal returns (bool removed) {
        removed = set._has[value];
        set._has[value] = false;
        set._values.pop();
    }

    function contains(UintSet storage set, uint256 value) internal view returns (bool) {
        return set._has[value];
    }

    function length(UintSet storage set) internal view returns (uint256) {
        return set._values.length;
    }

    function at(UintSet storage set, uint256 index) internal view returns (uint256) {
        return set._values[index];
    }

    function values(UintSet storage set) internal view returns (uint256[] memory) {
        return set._values;
    }

    function add(Bytes32Set storage set, bytes32 value) internal returns (bool added) {
        added = !set._has[value];
        set._has[value] = true;
        set._values.push(value);
    }

    function remove(Bytes32Set storage set, bytes32 value) internal returns (bool removed) {
        removed = set._has[value];
        set._has[value] = false;
        set._values.pop();
    }

    function contains(Bytes32Set storage set, bytes32 value) internal view returns (bool) {
        return set._has[value];
    }

    function length(Bytes32Set storage set) internal view returns (uint256) {
        return set._values.length;
    }

    function at(Bytes32Set storage set, uint256 index) internal view returns (bytes32) {
        return set._values[index];
    }

    function values(Bytes32Set storage set) internal view returns (bytes32[] memory) {
        return set._values;
    }
}
