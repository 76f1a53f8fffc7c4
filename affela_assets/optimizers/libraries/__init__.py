"""Other people's optimisers, run through their own libraries."""
