"""From a typed tree to instructions, and from those to the trace of one entry point."""
