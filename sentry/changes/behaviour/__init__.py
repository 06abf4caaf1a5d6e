"""What a change does to each entry point: the same, different on this input, or unknown."""
