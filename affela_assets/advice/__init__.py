"""Recommending an algorithm for a user's own sample."""
