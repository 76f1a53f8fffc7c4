"""`minimize`: a search that shares its budget among the compiled optimisers."""
