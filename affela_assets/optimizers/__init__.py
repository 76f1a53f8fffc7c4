"""The algorithm portfolio and the engines that run it."""
