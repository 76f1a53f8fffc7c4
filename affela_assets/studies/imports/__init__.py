"""The `tables` section: samples, features and performance from the user's own files."""
