"""What a study computes: one file or folder per concept, with its keys, tables and figures."""
