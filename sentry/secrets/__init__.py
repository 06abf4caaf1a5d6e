"""Find leaked keys in any text, and keep them out of every output."""
