"""The code and the facts that a model is shown."""
