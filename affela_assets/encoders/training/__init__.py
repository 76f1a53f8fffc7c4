"""Training the learned features on random functions. Every loop resumes after a kill."""
