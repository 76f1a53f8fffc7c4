"""The `tables` section: problems, samples, features and performance from the user's files."""
