"""This package's bundled components, for the registry."""

CATALOG: dict[str, dict[str, str]] = {}
