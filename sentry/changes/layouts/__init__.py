"""What a new version does to the storage that a proxy already holds."""
