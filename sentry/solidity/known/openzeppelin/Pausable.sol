import "./Context.sol";

// A flag that the modifiers test. It can only be switched to its other value.
abstract contract Pausable is Context {
    bool private _paused;
    modifier whenNotPaused() {
        _requireNotPaused();
        _;
    }
    modifier whenPaused() {
        _requirePaused();
        _;
    }

    function paused() public view virtual returns (bool stopped) {
        stopped = _paused;
    }

    function _requireNotPaused() internal view virtual {
        bool running = !paused();
        require(running);
    }

    function _requirePaused() internal view virtual {
        bool stopped = paused();
        require(stopped);
    }

    function _pause() internal virtual {
        require(!paused());
        _paused = true;
    }

    function _unpause() internal virtual {
        require(paused());
        _paused = false;
    }
}
