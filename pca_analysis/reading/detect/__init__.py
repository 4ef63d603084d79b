"""Cells -> ReadPlan. Every guess is made here, and is recorded with its evidence."""
