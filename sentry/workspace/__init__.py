"""Where files come from, and which of them are the project's own."""
