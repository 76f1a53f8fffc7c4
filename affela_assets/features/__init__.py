"""Classical exploratory landscape analysis."""
