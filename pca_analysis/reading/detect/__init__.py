"""Cells -> ReadPlan: the guesses at what a table means, each with its evidence."""
