library BitMaps {
    struct BitMap {
        mapping(uint256 => bool) _bits;
    }

    function get(BitMap storage bitmap, uint256 index) internal view returns (bool) {
        return bitmap._bits[index];
    }

    function set(BitMap storage bitmap, uint256 index) internal {
        bitmap._bits[index] = true;
    }

    function unset(BitMap storage bitmap, uint256 index) internal {
        bitmap._bits[index] = false;
    }

    function setTo(BitMap storage bitmap, uint256 index, bool value) internal {
        bitmap._bits[index] = value;
    }
}
