"""Suites that other packages evaluate. They come with the extra `peers`, and all are sealed."""
