"""How the algorithms compare, and what each adds to the others."""
