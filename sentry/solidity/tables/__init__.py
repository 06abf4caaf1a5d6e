"""Names that stand in for code that is not on disk, and those of well-known interfaces."""
