"""The `encoders` section: training the networks behind learned features."""
