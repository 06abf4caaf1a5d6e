"""Formulas over the inputs of a call, and three ways to decide them: equal terms, sample inputs and a solver."""
