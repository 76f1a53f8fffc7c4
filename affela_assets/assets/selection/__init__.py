"""The `selection` section: selectors, validated on held-out problems."""
