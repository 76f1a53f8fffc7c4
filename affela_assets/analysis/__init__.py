"""Performance scores, splits, selectors and comparisons, on plain arrays."""
