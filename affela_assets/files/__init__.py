"""Reading researchers' own tables."""
