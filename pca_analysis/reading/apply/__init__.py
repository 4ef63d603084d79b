"""A table and its ReadPlan -> Dataset. Nothing here guesses."""
