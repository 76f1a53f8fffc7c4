"""Study files, and each stage of a study as a plain function."""
