"""Rows of cells -> one block of numbers with text beside it, a block of rows at a time."""
