"""The `comparison` section: how feature sets compare with each other."""
