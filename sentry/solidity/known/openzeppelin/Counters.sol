// A number in storage that moves by one.
library Counters {
    struct Counter {
        uint256 _value;
    }

    function current(Counter storage counter) internal view returns (uint256 count) {
        count = counter._value;
    }

    function increment(Counter storage counter) internal {
        counter._value++;
    }

    function decrement(Counter storage counter) internal {
        counter._value--;
    }

    function reset(Counter storage counter) internal {
        delete counter._value;
    }
}
