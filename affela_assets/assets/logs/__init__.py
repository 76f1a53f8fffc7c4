"""Runs that other programs logged, as the problems and runs of a study."""
