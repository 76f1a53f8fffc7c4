"""Optimisers as state machines, which a caller can pause, resume and interleave."""
