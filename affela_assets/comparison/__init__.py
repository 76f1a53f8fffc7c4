"""Comparing feature sets: signal to noise, correlation and linear SVRs."""
