"""Models that predict each algorithm's loss from a problem's features."""
