"""Choosing an algorithm from features: splits, selectors, feature search and ranking."""
