"""Questions about a function as it is written, for slips that lowering leaves no trace of."""
