"""Questions that these kinds ask of traces."""
