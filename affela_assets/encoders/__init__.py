"""Learned features. The only package that imports torch."""
