"""Selectors on an ASlib scenario, scored as ASlib scores them."""
