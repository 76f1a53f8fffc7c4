"""Records, protocols, seeds, the registry and vector maths."""
