"""How well algorithms did: measures, anytime curves, paired tests and portfolios."""
