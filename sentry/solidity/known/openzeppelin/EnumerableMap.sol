import "./EnumerableSet.sol";

library EnumerableMap {
    struct UintToAddressMap {
        uint256[] _keys;
        mapping(uint256 => bool) _has;
        mapping(uint256 => address) _values;
    }

    struct AddressToUintMap {
        address[] _keys;
        mapping(address => bool) _has;
        mapping(address => uint256) _values;
    }

    struct UintToUintMap {
        uint256[] _keys;
        mapping(uint256 => bool) _has;
        mapping(uint256 => uint256) _values;
    }

    function set(UintToAddressMap storage map, uint256 key, address value) internal returns (bool added) {
        added = !map._has[key];
        map._has[key] = true;
        map._values[key] = value;
        map._keys.push(key);
    }

    function remove(UintToAddressMap storage map, uint256 key) internal returns (bool removed) {
        removed = map._has[key];
        map._has[key] = false;
        delete map._values[key];
        map._keys.pop();
    }

    function contains(UintToAddressMap storage map, uint256 key) internal view returns (bool) {
        return map._has[key];
    }

    function length(UintToAddressMap storage map) internal view returns (uint256) {
        return map._keys.length;
    }

    function at(UintToAddressMap storage map, uint256 index) internal view returns (uint256, address) {
        return (map._keys[index], map._values[map._keys[index]]);
    }

    function get(UintToAddressMap storage map, uint256 key) internal view returns (address) {
        return map._values[key];
    }

    function tryGet(UintToAddressMap storage map, uint256 key) internal view returns (bool, address) {
        return (map._has[key], map._values[key]);
    }

    function set(AddressToUintMap storage map, address key, uint256 value) internal returns (bool added) {
        added = !map._has[key];
        map._has[key] = true;
        map._values[key] = value;
        map._keys.push(key);
    }

    function remove(AddressToUintMap storage map, address key) internal returns (bool removed) {
        removed = map._has[key];
        map._has[key] = false;
        delete map._values[key];
        map._keys.pop();
    }

    function contains(AddressToUintMap storage map, address key) internal view returns (bool) {
        return map._has[key];
    }

    function length(AddressToUintMap storage map) internal view returns (uint256) {
        return map._keys.length;
    }

    function at(AddressToUintMap storage map, uint256 index) internal view returns (address, uint256) {
        return (map._keys[index], map._values[map._keys[index]]);
    }

    function get(AddressToUintMap storage map, address key) internal view returns (uint256) {
        return map._values[key];
    }

    function tryGet(AddressToUintMap storage map, address key) internal view returns (bool, uint256) {
        return (map._has[key], map._values[key]);
    }

    function set(UintToUintMap storage map, uint256 key, uint256 value) internal returns (bool added) {
        added = !map._has[key];
        map._has[key] = true;
        map._values[key] = value;
        map._keys.push(key);
    }

    function remove(UintToUintMap storage map, uint256 key) internal returns (bool removed) {
        removed = map._has[key];
        map._has[key] = false;
        delete map._values[key];
        map._keys.pop();
    }

    function contains(UintToUintMap storage map, uint256 key) internal view returns (bool) {
        return map._has[key];
    }

    function length(UintToUintMap storage map) internal view returns (uint256) {
        return map._keys.length;
    }

    function at(UintToUintMap storage map, uint256 index) internal view returns (uint256, uint256) {
        return (map._keys[index], map._values[map._keys[index]]);
    }

    function get(UintToUintMap storage map, uint256 key) internal view returns (uint256) {
        return map._values[key];
    }

    function tryGet(UintToUintMap storage map, uint256 key) internal view returns (bool, uint256) {
        return (map._has[key], map._values[key]);
    }
}
