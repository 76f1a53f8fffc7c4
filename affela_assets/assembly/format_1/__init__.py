"""Taking over the partitions of a data folder that was written in format 1.

Format 1 hashed other settings, so its fingerprints are worked out again here, by its own rules.
A partition is taken over if it is what today's job would compute. Its files stay where they are.
"""
