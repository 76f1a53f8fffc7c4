"""The study file: finding it, reading it, and building the components that it names."""
