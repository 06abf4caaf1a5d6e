"""Questions about a trace that hold for any contract: guards, origins, bounds and locks."""
