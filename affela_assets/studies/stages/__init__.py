"""The stages that are computed problem by problem."""
