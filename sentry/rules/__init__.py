"""One module or folder for each class, with the helpers that only it uses."""
