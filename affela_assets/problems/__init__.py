"""Objective functions, their suites and sampling designs."""
