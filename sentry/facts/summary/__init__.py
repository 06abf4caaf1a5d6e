"""What each entry point does, as a plain value: who may call it, what must hold, and its effects."""
