"""Jobs, their fingerprints, and running and planning them. It knows no science."""
