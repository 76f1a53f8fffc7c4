"""Families of applied problems, a file per field. `family.py` says how to write one."""
