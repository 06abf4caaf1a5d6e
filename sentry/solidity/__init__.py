"""From text to a resolved, typed program."""
