"""Which rows and columns are used, and what is done to their values before the fit."""
