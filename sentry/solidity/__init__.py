"""Text to a typed syntax tree."""
