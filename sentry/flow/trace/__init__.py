"""What happens during one call of a function, and indexes over that."""
