"""A file for each thing that can be proved, with its bars, its proof and its plan."""
