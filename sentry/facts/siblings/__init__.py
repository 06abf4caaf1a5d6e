"""What a contract's writers of some state have in common, and which of them leaves it out."""
