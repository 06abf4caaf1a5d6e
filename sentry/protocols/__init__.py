"""What is known of tokens, markets, vaults and signatures."""
