"""The formats of other tools and of users' own files."""
