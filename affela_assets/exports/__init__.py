"""A study's results in the formats that other tools read."""
