"""Control flow, effects in order, guards and where values come from."""
