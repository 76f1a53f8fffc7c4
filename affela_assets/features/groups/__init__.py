"""One module per feature group, each with `compute(sample)` in the order of `names.NAMES`."""
