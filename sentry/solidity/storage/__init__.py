"""Where a contract keeps its state, and whether that state outlives its code."""
