"""Partition files and the DuckDB file published from them."""
