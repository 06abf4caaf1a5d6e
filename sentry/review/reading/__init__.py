"""Review mode: a model reads the code, and a second call tries to refute what it claims."""
