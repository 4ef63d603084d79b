"""A table and its ReadPlan -> Dataset. The same file and plan always give the same result."""
