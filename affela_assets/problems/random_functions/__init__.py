"""Random expression trees as problems: the training data of the learned features."""
