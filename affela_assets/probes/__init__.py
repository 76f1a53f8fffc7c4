"""Feature sets that spend evaluations of their own, and so cannot be computed from a sample."""
