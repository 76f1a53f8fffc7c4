"""What is left of a study, and what it will cost."""
