"""Every operator that a term or a value can have. The type checker refuses a test for any other."""

from typing import Literal

Arithmetic = Literal["+", "-", "*", "/", "%", "**", "negate", "cast", "min", "max"]
Bitwise = Literal["<<", ">>", "&", "|", "^", "~"]
Logic = Literal["==", "!=", "<", "<=", ">", ">=", "&&", "||", "!"]
Environment = Literal[
    "sender", "origin", "this", "callvalue", "calldata", "timestamp", "number", "chainid", "entropy", "environment"
]
Leaf = Literal["constant", "input", "symbol", "selector", "function", "unknown", "blank", "calling_contract"]
Outcome = Literal["load", "result", "succeeded", "balance", "signer", "verified"]
Derived = Literal["hash", "encode", "decode", "code", "pure", "method"]
# `with` is a changed copy, and `carried` a local that a loop changes.
Shape = Literal["field", "index", "item", "with", "struct", "tuple", "select", "either", "carried"]
StorageRoot = Literal["variable", "slot", "slot_of"]
OnlyInTerms = Literal["parameter", "named", "same", "selector_in"]  # expansion replaces these

Operator = Literal[Arithmetic, Bitwise, Logic, Environment, Leaf, Outcome, Derived, Shape, StorageRoot, OnlyInTerms]
