"""Figures, pages and exports, drawn from a study's tables."""
