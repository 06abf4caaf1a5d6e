"""Questions that several rules ask of a trace or a deployment."""
