"""Solidity and Yul, lowered to one instruction form."""
